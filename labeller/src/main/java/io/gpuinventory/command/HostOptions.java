package io.gpuinventory.command;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.assess.WorkloadUser;
import io.gpuinventory.capture.CaptureFile;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.probe.nvidia.child.ChildDriver;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Durations;
import io.gpuinventory.time.Ticker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say which host to probe, and how to judge it. */
public final class HostOptions {
    private static final Pattern PROCESS_IDS =
            Pattern.compile("\nUid:\\s+\\d+\\s+(\\d+).*\nGid:\\s+\\d+\\s+(\\d+)(?s:.*)\nGroups:(.*)");

    @Option(
            names = "--host-root",
            paramLabel = "DIR",
            description = "Where the host's files are. Every path and link resolves inside it. Default: /.")
    private Path hostRoot = Path.of("/");

    @Option(
            names = "--nvidia-driver-root",
            paramLabel = "DIR",
            description = "A folder on the host to search first for NVIDIA's libraries.")
    private @Nullable Path nvidiaDriverRoot;

    @Option(
            names = "--workload-user",
            paramLabel = "UID:GID[,GID...]",
            converter = Converters.ToUser.class,
            description =
                    "Check that this user can open AMD's devices. By default probe checks for you, and the labeller for no one.")
    private @Nullable WorkloadUser workloadUser;

    @Option(names = "--require-host-rocm", description = "Count an AMD GPU as unusable unless the host has ROCm.")
    private boolean requireHostRocm;

    @Mixin
    private AllowArchOption allowArch = new AllowArchOption();

    @Option(
            names = "--probe-timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long a driver may take to answer. Default: 60s.")
    private Duration probeTimeout = Timing.DEFAULT.timeout();

    @Option(
            names = "--kernel-log",
            paramLabel = "PATH",
            description =
                    "The kernel log on the host, or a file of its records; none turns it off. Default: /dev/kmsg.")
    private String kernelLog = KernelLog.DEVICE;

    @Option(
            names = "--xid",
            paramLabel = "CODE=fault|warn|ignore",
            description = "Your own rule for one of NVIDIA's Xids, which wins over our table. May be repeated.")
    private List<String> xids = new ArrayList<>();

    @Option(
            names = "--from-capture",
            paramLabel = "FILE",
            description = "Replay a capture file instead of probing this machine.")
    private @Nullable Path capture;

    /** Those of this machine, with every flag at its default. */
    public static Probes defaultProbes() {
        return new HostOptions().probed().probes();
    }

    ProbedHost probed() {
        if (capture == null && !Files.isDirectory(hostRoot)) {
            throw new CommandFailure(
                    "the host root " + hostRoot + (Files.exists(hostRoot) ? " is not a folder" : " does not exist"));
        }
        var machine = new Machine(
                () -> new RootedFiles(hostRoot),
                System.getenv(),
                new ChildDriver(hostRoot, probeTimeout, ProcessBuilder::start));
        var host = new ProbedHost(
                machine,
                nvidiaDriverRoot == null ? null : onHost(nvidiaDriverRoot),
                workloadUser,
                caller(),
                requireHostRocm,
                allowArch.archs(),
                new Timing(Ticker.SYSTEM, probeTimeout),
                kernelLog.strip().equalsIgnoreCase("none") ? null : onHost(Path.of(kernelLog.strip())),
                ProbedHost.xidRules("--xid", String.join(",", xids)));
        return capture == null ? host : host.replaying(CaptureFile.read(capture));
    }

    /** People give a path as the host sees it, with the host root in front, or from where they stand. */
    String onHost(Path given) {
        Path root = hostRoot.toAbsolutePath().normalize();
        Path path = given.toAbsolutePath().normalize();
        return Path.of("/")
                .resolve(path.startsWith(root) ? root.relativize(path) : given)
                .normalize()
                .toString();
    }

    /** The user who runs this process; null where there is no /proc to tell. */
    private static @Nullable WorkloadUser caller() {
        Matcher ids = PROCESS_IDS.matcher(
                new RootedFiles(Path.of("/")).text("/proc/self/status").orElse(""));
        if (!ids.find()) {
            return null;
        }
        return new WorkloadUser(
                Long.parseLong(ids.group(1)),
                PlainText.entries(ids.group(2) + " " + ids.group(3)).stream()
                        .map(Long::valueOf)
                        .distinct()
                        .toList());
    }
}
