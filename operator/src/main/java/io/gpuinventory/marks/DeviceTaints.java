package io.gpuinventory.marks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.GpuView;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.TaintRule;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Decides the DeviceTaintRules of one node: one for each published device of an unusable GPU. */
public final class DeviceTaints {
    private static final int LONGEST_READABLE_PART = 200;

    private DeviceTaints() {}

    /**
     * Returns them by name. A rule stays while nothing shows it to be wrong: without an inventory, and while its driver
     * rewrites the pool, after which the sick device would be free for a moment.
     *
     * @param stored our rules that name this node
     */
    public static Map<String, TaintRule> wanted(GpuNode node, DraSupply dra, Map<String, TaintRule> stored) {
        InventoryView inventory = node.inventory();
        if (inventory == null) {
            return stored;
        }
        var wanted = new HashMap<String, TaintRule>();
        stored.forEach((name, rule) -> {
            String gpuId = requireNonNull(rule.origin()).gpuId();
            if (inventory.each().stream().anyMatch(gpu -> gpu.id().equals(gpuId) && gpu.verdict() == Verdict.FALSE)
                    && inTheDark(rule, node, dra)) {
                wanted.put(name, rule);
            }
        });
        for (DraSupply.DeviceState deviceState : dra.deviceStates()) {
            GpuView gpu = deviceState.gpu();
            if (gpu != null && gpu.verdict() == Verdict.FALSE && !forAVirtualMachine(deviceState, gpu)) {
                DeviceRef ref = deviceState.ref();
                wanted.put(
                        nameOf(ref),
                        new TaintRule(
                                ref.driver().id(),
                                ref.pool(),
                                ref.device(),
                                null,
                                new Taint("NoSchedule", LabelKeys.UNUSABLE_TAINT, null, gpu.reason()),
                                new TaintRule.Origin(node.name(), node.node().uid(), gpu.id())));
            }
        }
        return wanted;
    }

    /** Whether its device is not published now, in a pool that is not whole. */
    private static boolean inTheDark(TaintRule rule, GpuNode node, DraSupply dra) {
        return dra.deviceStates().stream()
                        .noneMatch(deviceState -> rule.hits(
                                deviceState.ref(), deviceState.deviceType().kind()))
                && node.dra().pools().stream()
                        .filter(pool -> NodeDra.whole(pool)
                                && pool.stream()
                                        .anyMatch(slice -> !slice.devices().isEmpty()))
                        .map(pool -> pool.get(0).pool())
                        .noneMatch(pool -> pool.driver().id().equals(rule.driver())
                                && pool.name().equals(rule.pool()));
    }

    /** A card in passthrough is unusable to containers only. */
    private static boolean forAVirtualMachine(DraSupply.DeviceState deviceState, GpuView gpu) {
        return deviceState.deviceType().kind().form() == DraDriver.Form.OTHER
                && gpu.reason().equals(Reason.PASSTHROUGH_BOUND.id());
    }

    private static String nameOf(DeviceRef ref) {
        String words = (ref.pool() + "-" + ref.device()).replaceAll("[^a-z0-9]+", "-");
        String id = ref.driver().id() + "/" + ref.pool() + "/" + ref.device();
        return "gpu-inventory-" + words.substring(0, Math.min(words.length(), LONGEST_READABLE_PART)) + "-"
                + UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).toString().substring(24);
    }
}
