package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What NVML said of one GPU's NVLinks, and of the fabric that they join. */
record NvLinks(NvmlDevice device) {
    private static final long NO_FABRIC = 0;
    private static final long COMPLETED = 3;
    private static final long STATUS_NOT_SUPPORTED = 3;
    private static final long SUMMARY_HEALTHY = 1;

    /** The words of the fabric's reply. Older drivers and captures end after the cluster. */
    private enum Fabric {
        STATE,
        STATUS,
        CLIQUE,
        CLUSTER,
        HEALTH_MASK,
        HEALTH_SUMMARY
    }

    @Nullable
    Interconnect interconnect() {
        return up() > 0 ? new Interconnect("nvlink", clique(), up()) : allAnswered() ? Interconnect.PCIE : null;
    }

    /** Whether the fabric is still coming up, and its links with it. */
    boolean training() {
        return device.replies().code("cuInit").orElse(0) == 802
                || fabric(Fabric.STATE)
                        .filter(state -> state != NO_FABRIC && state != COMPLETED)
                        .isPresent();
    }

    boolean switched() {
        return fabric(Fabric.STATE).orElse(NO_FABRIC) == COMPLETED;
    }

    /** MIG turns a GPU's links off. */
    boolean comparable() {
        return allAnswered() && !device.migEnabled();
    }

    /** On a switched fabric all GPUs of a model are wired alike. In a mesh or with bridges they are not. */
    Optional<Symptom> fewerThan(List<NvLinks> peers) {
        int most = peers.stream().mapToInt(NvLinks::up).max().orElse(0);
        return Symptom.when(
                switched() && up() < most,
                Reason.LINK_DEGRADED,
                "The GPU has " + PlainText.count(up(), "NVLink") + " up, and another of its model has " + most + ".");
    }

    void describeFabric(GpuDraft gpu) {
        long state = fabric(Fabric.STATE).orElse(-1L);
        long status = fabric(Fabric.STATUS).orElse(STATUS_NOT_SUPPORTED);
        if (state == NO_FABRIC) {
            gpu.heard(Source.FABRIC, Optional.empty());
        } else if (state == COMPLETED && status != STATUS_NOT_SUPPORTED) {
            gpu.heard(
                    Source.FABRIC,
                    Symptom.when(
                                    status != 0,
                                    Reason.FABRIC_NOT_READY,
                                    "The GPU failed to join the NVLink fabric, with status " + status + ".")
                            .or(
                                    () -> Symptom.when(
                                            degraded(),
                                            Reason.LINK_DEGRADED,
                                            "The NVLink fabric says that the GPU's links are unhealthy, or have limited bandwidth.")));
        }
    }

    /** In each two-bit field of the mask 1 is the fault, and 2 is healthy. The summary, where there is one, decides. */
    private boolean degraded() {
        long summary = fabric(Fabric.HEALTH_SUMMARY).orElse(0L);
        long mask = fabric(Fabric.HEALTH_MASK).orElse(0L);
        return summary == 2
                || summary == 3
                || (summary != SUMMARY_HEALTHY && IntStream.of(0, 2, 4, 6).anyMatch(shift -> (mask >> shift & 3) == 1));
    }

    /** A cluster id of zeros means a fabric of one node. */
    private @Nullable String clique() {
        if (fabric(Fabric.STATE).orElse(NO_FABRIC) != COMPLETED
                || fabric(Fabric.STATUS).orElse(1L) != 0) {
            return null;
        }
        return device.replies()
                .word(fabricCall() + device.at(), Fabric.CLUSTER.ordinal())
                .flatMap(DriverText::uuid)
                .flatMap(cluster -> fabric(Fabric.CLIQUE).map(clique -> cluster + "." + clique))
                .orElse(null);
    }

    private Optional<Long> fabric(Fabric word) {
        return device.number(fabricCall(), word.ordinal());
    }

    private String fabricCall() {
        return Stream.of("nvmlDeviceGetGpuFabricInfoV_v3", "nvmlDeviceGetGpuFabricInfoV")
                .filter(call -> device.replies().succeeded(call + device.at()))
                .findFirst()
                .orElse("nvmlDeviceGetGpuFabricInfo");
    }

    int up() {
        return (int) calls().filter(call -> device.replies().number(call).orElse(0L) == 1)
                .count();
    }

    private boolean allAnswered() {
        DriverReplies replies = device.replies();
        return calls().findAny().isPresent()
                && calls().allMatch(call -> replies.succeeded(call) || DriverErrors.unsupported(replies.code(call)));
    }

    private Stream<String> calls() {
        String link = "nvmlDeviceGetNvLinkState" + device.at() + "/";
        return device.replies().calls().keySet().stream().filter(call -> call.startsWith(link));
    }
}
