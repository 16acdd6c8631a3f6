package io.gpuinventory.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.probe.log.LogRecord;
import io.gpuinventory.probe.nvidia.XidRule;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * All that the probes read on one machine. Its fields, and those of the records in it, are a file format: add to
 * them, and never rename one.
 *
 * @param settings the flags that it was taken with, by name, and the user who took it
 * @param nvidiaInterruption empty if the driver answered to the end
 */
public record Capture(
        String format,
        int version,
        Map<String, String> settings,
        Map<String, String> environment,
        FileTable files,
        Map<String, DriverReplies.Reply> nvidiaReplies,
        String nvidiaInterruption) {

    static final String FORMAT = "gpu-inventory-capture";
    static final int VERSION = 1;

    public static Capture take(Machine machine, @Nullable String nvidiaDriverRoot, Map<String, String> settings) {
        return take(machine, nvidiaDriverRoot, settings, Timing.DEFAULT, KernelLog.DEVICE);
    }

    /** Runs the probes, and masks what identifies the machine. */
    public static Capture take(
            Machine machine,
            @Nullable String nvidiaDriverRoot,
            Map<String, String> settings,
            Timing timing,
            @Nullable String logPath) {
        FileTable files = FileTable.empty();
        var replies = new AtomicReference<>(DriverReplies.NONE);
        var environment = new TreeMap<>(machine.environment());
        environment
                .keySet()
                .removeIf(name -> !Machine.CUDA_VARIABLES.contains(name) && !Machine.ROCM_VARIABLES.contains(name));
        NvidiaDriver driver = request -> {
            DriverReplies answer = machine.nvidiaDriver().ask(request);
            replies.set(answer);
            return answer;
        };
        Facts facts = Probes.of(
                        new Machine(() -> new RecordingFiles(machine.files().get(), files), environment, driver),
                        nvidiaDriverRoot,
                        timing,
                        logPath,
                        XidRule.parse(settings.getOrDefault("xid", "")))
                .all();

        var masks = new SerialMasks();
        files.texts().replaceAll(masks::file);
        if (logPath != null && facts.log().unread() == null) {
            files.texts()
                    .put(
                            logPath,
                            facts.log().events().stream()
                                    .map(event -> new LogRecord(
                                                    event.sequence(),
                                                    event.micros(),
                                                    event.line().excerpt())
                                            .line())
                                    .collect(joining()));
        }
        DriverReplies answered = requireNonNull(replies.get());
        var calls = new TreeMap<>(answered.calls());
        calls.replaceAll((call, reply) -> new DriverReplies.Reply(reply.code(), masks.reply(call, reply.value())));
        return new Capture(
                FORMAT,
                VERSION,
                new TreeMap<>(settings),
                environment,
                files,
                calls,
                requireNonNullElse(answered.interruption(), ""));
    }

    public Machine machine() {
        return new Machine(
                () -> files,
                environment,
                request -> new DriverReplies(nvidiaReplies, nvidiaInterruption.isEmpty() ? null : nvidiaInterruption));
    }
}
