package io.gpuinventory.supply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.FaultView;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.GpuView;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.TaintRule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A pod's hold on GPUs that have a fault with an action.
 *
 * @param faults by the GPU's id
 */
public record FailedHold(String podUid, String node, SortedMap<String, FaultView> faults) {
    public static final String REASON = "GpuFailed";

    /**
     * An inventory of an earlier boot names no pod's GPU, since the pods have started again.
     *
     * @param gpus the id of the GPU behind each held device
     */
    public static Optional<FailedHold> of(
            PodView pod, GpuNode node, Function<String, @Nullable ClaimView> claims, Map<DeviceRef, String> gpus) {
        InventoryView inventory = node.inventory();
        if (inventory == null || !node.probedInThisBoot()) {
            return Optional.empty();
        }
        Set<String> claimed = pod.claims().stream()
                .map(claims)
                .filter(Objects::nonNull)
                .flatMap(claim -> claim.uses().stream())
                .map(use -> gpus.get(use.device()))
                .filter(Objects::nonNull)
                .collect(toSet());
        var faults = new TreeMap<String, FaultView>();
        for (GpuView gpu : inventory.each()) {
            if (gpu.fault() != null && (gpu.heldBy().contains(pod.uid()) || claimed.contains(gpu.id()))) {
                faults.put(gpu.id(), gpu.fault());
            }
        }
        return faults.isEmpty() ? Optional.empty() : Optional.of(new FailedHold(pod.uid(), node.name(), faults));
    }

    /**
     * The id of the GPU behind each device that a claim holds. A driver may stop publishing a GPU that has failed, and then our taint rules and what was known before still tell.
     */
    public static Map<DeviceRef, String> heldGpus(GpuNode node, DraSupply dra, Map<DeviceRef, String> before) {
        var gpus = new HashMap<>(before);
        for (TaintRule rule : node.dra().rules()) {
            TaintRule.Origin origin = rule.origin();
            String pool = rule.pool();
            String device = rule.device();
            if (origin != null && pool != null && device != null) {
                DraDriver.named(rule.driver())
                        .ifPresent(driver -> gpus.put(new DeviceRef(driver, pool, device), origin.gpuId()));
            }
        }
        dra.deviceStates().stream()
                .filter(DraSupply.DeviceState::held)
                .forEach(deviceState ->
                        Optional.ofNullable(deviceState.gpu()).ifPresent(gpu -> gpus.put(deviceState.ref(), gpu.id())));
        return Map.copyOf(gpus);
    }

    /** For the pod's owner. */
    public String message() {
        FaultView first = requireNonNull(faults.get(faults.firstKey()));
        return "The pod holds " + (faults.size() == 1 ? "a GPU that has" : faults.size() + " GPUs that have")
                + " failed on " + node + " (" + PlainText.firstFew(List.copyOf(faults.keySet())) + "), and may hang. "
                + first.reason() + ": " + first.message();
    }
}
