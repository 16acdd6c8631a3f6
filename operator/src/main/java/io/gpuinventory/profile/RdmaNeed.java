package io.gpuinventory.profile;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.RdmaSpec;
import io.gpuinventory.api.inventory.RdmaFabric;
import io.gpuinventory.api.labels.LabelKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A profile's spec.rdma, parsed.
 *
 * @param kinds empty for any
 * @param minGbps 0 for any
 */
record RdmaNeed(List<String> kinds, int minPorts, int minGbps) {
    private static final String REASON = "NotEnoughRdma";

    static RdmaNeed of(RdmaSpec spec) {
        return new RdmaNeed(
                spec.kinds().stream()
                        .map(kind -> kind.strip().toLowerCase(Locale.ROOT))
                        .distinct()
                        .toList(),
                Math.max(1, requireNonNullElse(spec.minPorts(), 1)),
                requireNonNullElse(spec.minGbps(), 0));
    }

    /** It is certain also while a node boots: a job that starts before the ports are up would fall back to TCP, or hang. */
    Optional<Rejection> rejection(@Nullable RdmaFabric fabric) {
        if (fabric == null) {
            return Rejection.because(REASON, "no RDMA port has been seen active on the node");
        }
        if (!kinds.isEmpty() && !kinds.contains(String.valueOf(fabric.kind()))) {
            return Rejection.because(
                    REASON, "the node's fabric is " + fabric.kind() + ", not " + String.join(" or ", kinds));
        }
        return fabric.activePorts() >= minPorts && fabric.gbps() >= minGbps
                ? Optional.empty()
                : Rejection.because(
                        REASON,
                        "the node has " + fabric.describe() + ", and the profile needs " + minPorts
                                + (minGbps > 0 ? " at " + minGbps + " Gb/s or more" : ""));
    }

    /** The same in the labeller's labels, for a pod with a claim, which does not select the profile's label. */
    List<PodHint.Requirement> requirements() {
        List<PodHint.Requirement> all = new ArrayList<>();
        if (!kinds.isEmpty()) {
            all.add(new PodHint.Requirement(LabelKeys.RDMA, "In", kinds));
        }
        all.add(new PodHint.Requirement(LabelKeys.RDMA_PORTS, "Gt", List.of(Integer.toString(minPorts - 1))));
        if (minGbps > 0) {
            all.add(new PodHint.Requirement(LabelKeys.RDMA_GBPS, "Gt", List.of(Integer.toString(minGbps - 1))));
        }
        return all;
    }
}
