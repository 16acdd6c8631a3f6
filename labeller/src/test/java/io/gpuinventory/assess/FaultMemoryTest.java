package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.NvidiaDriver;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.Timing;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A seeded property test: a fault stays until a call shows it gone. */
class FaultMemoryTest {
    private static final String ACTION = "nvmlDeviceGetFieldValues/0/230";
    private static final List<Integer> NVML_ERRORS = List.of(1, 4, 8, 9, 10, 15, 16, 17, 18, 27, 28, 999);
    private static final List<Integer> CUDA_ERRORS = List.of(2, 3, 34, 100, 304, 802, 803, 999);

    /** @param witness the calls that can show it gone */
    record Fault(String reason, UnaryOperator<Sketch> cause, String witness) {
        @Override
        public String toString() {
            return reason + " by " + witness;
        }
    }

    static Stream<Fault> faults() {
        return Stream.of(
                new Fault(
                        "MemoryFault",
                        sketch -> sketch.reply("nvmlDeviceGetRemappedRows/0", 0, "0 0 0 1"),
                        "nvmlDeviceGetRemappedRows/0"),
                new Fault(
                        "GpuLost",
                        sketch -> sketch.reply("nvmlDeviceGetRemappedRows/0", 15, ""),
                        "nvmlDeviceGetRemappedRows/0"),
                new Fault("GpuLost", sketch -> sketch.reply("nvmlDeviceGetName/0", 16, ""), "nvmlDeviceGetName/0"),
                new Fault(
                        "GpuNotStarted",
                        sketch -> sketch.withoutReplies("\\w+/0(/.*)?"),
                        "nvmlDeviceGetHandleByIndex/0"),
                new Fault(
                        "MigUnconfigured",
                        sketch -> sketch.reply("nvmlDeviceGetMigMode/0", 0, "1 1")
                                .reply("nvmlDeviceGetMigDeviceHandleByIndex/0/0", 6, ""),
                        "nvmlDeviceGetMigMode/0"),
                new Fault("FabricNotReady", sketch -> sketch.reply("cuInit", 802, ""), "cuInit"),
                new Fault("CudaInitFailed", sketch -> sketch.reply("cuInit", 3, ""), "cuInit"),
                new Fault("DriverVersionMismatch", sketch -> sketch.reply("cuInit", 803, ""), "cuInit"),
                new Fault(
                        "DriverVersionMismatch",
                        sketch -> sketch.withoutReplies("nvml.*").reply("nvmlInit", 18, ""),
                        "nvmlInit"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void noSequenceOfErrorsImprovesTheVerdict(Fault fault) {
        var random = new Random(11);
        for (int run = 0; run < 15; run++) {
            Probed probed = Probed.of(healthy())
                    .then(fault.cause().apply(healthy()))
                    .hasLabels("usable=false", "cuda.reason=" + fault.reason());
            for (int step = 0; step < 8; step++) {
                probed = probed.then(erring(fault.witness(), random), Probed.LENIENT);

                assertThat(probed.gpu().usable())
                        .as("run %d, step %d: %s", run, step, probed.status().findings())
                        .isEqualTo("False");
            }
            probed.then(healthy()).hasLabels("usable=true").hasFindings();
        }
    }

    /** The probes live on from look to look, so their caches are in play, and the recovery action always says "none". */
    @ParameterizedTest
    @ValueSource(strings = {"log", "action", "lost"})
    void noSequenceOfFailedHungOrCachedAnswersIsARecovery(String source) {
        var random = new Random(13);
        for (int run = 0; run < 25; run++) {
            var now = new AtomicLong(600);
            Sketch sketch = healthy().reply(ACTION, 0, 0).reply("nvmlDeviceGetTotalEccErrors/0", 0, 0);
            Map<String, DriverReplies.Reply> well =
                    sketch.machine().nvidiaDriver().ask(null).calls();
            var answer = new AtomicReference<>(new DriverReplies(well, null));
            // libcuda answers only when it is asked, and the probe then falls back on what it remembers.
            NvidiaDriver driver = request -> {
                var calls = new TreeMap<>(answer.get().calls());
                calls.keySet().removeIf(call -> call.startsWith("cu") && !request.withCuda());
                return new DriverReplies(calls, answer.get().interruption());
            };
            Probes probes = Probes.of(
                    new Machine(sketch::files, Map.of(), driver),
                    null,
                    new Timing(() -> Duration.ofSeconds(now.get()), Timing.DEFAULT.timeout()));
            BiFunction<Probed, Integer, Probed> look = (before, seconds) -> {
                sketch.file("/proc/uptime", now.addAndGet(seconds) + ".00 1.00");
                return before.then(probes.all(), Probed.LENIENT);
            };
            Probed probed = look.apply(new Probed(null), 0).hasFindings();
            switch (source) {
                case "log" -> sketch.file("/dev/kmsg", "4,1,601000000,-;" + Kmsg.XID + "119, Timeout\n");
                case "action" -> answer.set(with(well, ACTION, 0, "1"));
                default -> answer.set(with(well, "nvmlDeviceGetName/0", 15, ""));
            }
            probed = look.apply(probed, 1);

            for (int step = 0; step < 8; step++) {
                String call = pick(
                        List.copyOf(well.keySet()).stream()
                                .filter(
                                        name -> name.matches(
                                                "cuInit|nvmlInit|nvmlDeviceGet(Handle|Name|Mig|Remapped|TotalEcc|Memory|Field).*"))
                                .toList(),
                        random);
                answer.set(
                        random.nextInt(4) == 0
                                ? new DriverReplies(well, "hung")
                                : with(
                                        well,
                                        call,
                                        call.equals("cuInit")
                                                ? pick(List.of(2, 3, 100, 999), random)
                                                : pick(List.of(1, 10, 27, 999), random),
                                        ""));
                probed = look.apply(probed, pick(List.of(1, 6, 60, 200), random));
                assertThat(probed.gpu().usable())
                        .as(
                                "run %d, step %d, %s: %s",
                                run, step, call, probed.status().findings())
                        .isEqualTo("False");
            }

            answer.set(new DriverReplies(well, null));
            look.apply(probed, 200).hasLabels("usable=true");
        }
    }

    private static DriverReplies with(Map<String, DriverReplies.Reply> well, String call, int code, String value) {
        var calls = new TreeMap<>(well);
        calls.put(call, new DriverReplies.Reply(code, value));
        if (code != 0) {
            withoutWhatFollowsAFailure(calls);
        }
        return new DriverReplies(calls, null);
    }

    @ParameterizedTest
    @CsvSource({"/dev/kfd,KfdDeviceMissing", "/dev/dri,RenderNodeMissing", "/opt/rocm,RocmRuntimeMissing"})
    void noFailedReadImprovesAnAmdVerdict(String missing, String reason) {
        var random = new Random(12);
        Supplier<Sketch> sick = () -> Probed.sketch("raphael", 1).rocm("6.4.1").without(missing);
        List<String> reads = List.of(
                "names /sys/bus/pci/devices",
                "names /sys/class/kfd/kfd/topology/nodes",
                "info /dev/kfd",
                "info /dev/dri/renderD128",
                "names /opt/rocm/lib");
        Probed probed = Probed.of(sick.get()).hasLabels("rocm.reason=" + reason);
        for (int step = 0; step < 200; step++) {
            Sketch sketch = sick.get();
            reads.stream()
                    .filter(read -> random.nextBoolean())
                    .forEach(read -> sketch.files()
                            .faults()
                            .put(
                                    read,
                                    new FileTable.Fault(
                                            pick(List.of(UnreadableException.Kind.values()), random), read)));

            probed = probed.then(sketch).hasLabels("usable=false", "rocm.reason=" + reason);
        }
    }

    private static Sketch healthy() {
        return Probed.identified("h100", 1);
    }

    /** The witness and some other calls fail. */
    private static Facts erring(String witness, Random random) {
        if (random.nextInt(10) == 0) {
            return Probes.of(healthy().machine(), null)
                    .host()
                    .withVendors(List.of(VendorFacts.failed(Vendor.NVIDIA, "broke")));
        }
        Sketch sketch = healthy();
        var calls = new TreeMap<>(sketch.machine().nvidiaDriver().ask(null).calls());
        calls.replaceAll((call, reply) -> call.equals(witness)
                        || random.nextInt(8) == 0
                        || (call.equals("cuInit") && witness.matches("nvmlInit|.*Handle.*"))
                ? new DriverReplies.Reply(pick(call.startsWith("cu") ? CUDA_ERRORS : NVML_ERRORS, random), "")
                : reply);
        withoutWhatFollowsAFailure(calls);
        var replies = new DriverReplies(calls, random.nextInt(6) == 0 ? "crashed" : null);
        return Probes.of(new Machine(sketch::files, Map.of(), request -> replies), null)
                .all();
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** What follows a failed start or handle is never asked. */
    private static void withoutWhatFollowsAFailure(Map<String, DriverReplies.Reply> calls) {
        Map.of(
                        "nvmlInit",
                        "nvml(Device|System).*",
                        "nvmlDeviceGetHandleByIndex/0",
                        "nvmlDeviceGet(?!Handle).*",
                        "cuInit",
                        "cuDevice.*")
                .forEach((first, following) -> {
                    if (calls.containsKey(first) && calls.get(first).code() != 0) {
                        calls.keySet().removeIf(call -> call.matches(following));
                    }
                });
    }
}
