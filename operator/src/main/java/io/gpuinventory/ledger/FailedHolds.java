package io.gpuinventory.ledger;

import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.FailedHold;
import io.gpuinventory.supply.Filing;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.PodView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pods that hold a failed GPU, by namespace/name. */
final class FailedHolds {
    private final Map<String, FailedHold> holds = new HashMap<>();
    private final Filing podsByNode = new Filing();

    /** Only of nodes where claims hold devices. */
    private final Map<String, Map<DeviceRef, String>> heldGpus = new HashMap<>();

    /** Returns the pods whose hold is new, or has changed. */
    Set<String> settle(
            GpuNode node, DraSupply dra, Map<String, PodView> pods, Function<String, @Nullable ClaimView> claims) {
        Map<DeviceRef, String> gpus = FailedHold.heldGpus(node, dra, heldGpus.getOrDefault(node.name(), Map.of()));
        Map<String, FailedHold> before = forget(node.name());
        if (!gpus.isEmpty()
                && pods.values().stream().anyMatch(pod -> !pod.claims().isEmpty())) {
            heldGpus.put(node.name(), gpus);
        }
        Set<String> changed = new HashSet<>();
        if (node.inventory() != null && node.inventory().each().stream().anyMatch(gpu -> gpu.fault() != null)) {
            pods.forEach((key, pod) -> FailedHold.of(pod, node, claims, gpus).ifPresent(hold -> {
                holds.put(key, hold);
                podsByNode.file(node.name(), key, true);
                if (!hold.equals(before.get(key))) {
                    changed.add(key);
                }
            }));
        }
        return changed;
    }

    /** Returns the holds that the node had. */
    Map<String, FailedHold> forget(String node) {
        heldGpus.remove(node);
        var had = new HashMap<String, FailedHold>();
        for (String pod : List.copyOf(podsByNode.of(node))) {
            podsByNode.file(node, pod, false);
            // A pod of this name may be on another node by now.
            of(pod).filter(hold -> hold.node().equals(node)).ifPresent(hold -> had.put(pod, holds.remove(pod)));
        }
        return had;
    }

    Optional<FailedHold> of(String pod) {
        return Optional.ofNullable(holds.get(pod));
    }
}
