package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicy;
import io.fabric8.kubernetes.api.model.resource.v1.Counter;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.dra.GpuIdentity;
import io.gpuinventory.dra.Slices;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a GPU driver's ResourceSlice. The API server bounds its lists and names.
 *
 * @param counters what its devices, or those of its pool's other slices, draw on; by set and name
 */
public record SliceView(String nodeName, Slices.Pool pool, List<Published> devices, Map<String, Long> counters) {
    private static final Interner<Map<String, Long>> COUNTERS = new Interner<>();

    /** Under dynamic MIG dozens of devices name one GPU. */
    private static final Interner<GpuIdentity> GPUS = new Interner<>();

    /**
     * One device.
     *
     * @param consumes the counters that it takes once it is allocated
     * @param shares null unless several claims can have it at once
     */
    public record Published(
            String name,
            DeviceKind kind,
            GpuIdentity gpu,
            List<Taint> taints,
            Map<String, Long> consumes,
            @Nullable Map<String, Capacity> shares) {}

    /** @param usual what a claim that names no amount takes */
    public record Capacity(long amount, long usual) {}

    /** Null for one that is not a GPU driver's, or is not one node's. */
    public static @Nullable SliceView of(ResourceSlice slice) {
        String node = slice.getSpec().getNodeName();
        return Slices.Pool.of(slice)
                .filter(pool -> node != null && !node.isEmpty())
                .map(pool -> {
                    var counters = new HashMap<String, Long>();
                    slice.getSpec().getSharedCounters().forEach(set -> put(counters, set.getName(), set.getCounters()));
                    return new SliceView(
                            node.intern(),
                            pool,
                            slice.getSpec().getDevices().stream()
                                    .map(device -> published(pool.driver(), device))
                                    .toList(),
                            COUNTERS.of(Map.copyOf(counters)));
                })
                .orElse(null);
    }

    /** Only these effects keep a claim off a device. */
    static boolean repels(@Nullable String effect) {
        return "NoSchedule".equals(effect) || "NoExecute".equals(effect);
    }

    private static Published published(DraDriver driver, Device device) {
        var consumes = new HashMap<String, Long>();
        device.getConsumesCounters().forEach(set -> put(consumes, set.getCounterSet(), set.getCounters()));
        return new Published(
                device.getName().intern(),
                DeviceKind.of(driver, device),
                GPUS.of(GpuIdentity.of(driver, device)),
                device.getTaints().stream()
                        .filter(taint -> repels(taint.getEffect()))
                        .map(taint -> new Taint(taint.getEffect(), taint.getKey(), null, taint.getValue()))
                        .toList(),
                COUNTERS.of(Map.copyOf(consumes)),
                Boolean.TRUE.equals(device.getAllowMultipleAllocations()) ? shares(driver, device) : null);
    }

    private static Map<String, Capacity> shares(DraDriver driver, Device device) {
        var shares = new HashMap<String, Capacity>();
        device.getCapacity()
                .forEach((name, capacity) -> shares.put(
                        driver.unqualified(name),
                        new Capacity(Amounts.of(capacity.getValue()), Amounts.of(usual(capacity)))));
        return Map.copyOf(shares);
    }

    private static Quantity usual(DeviceCapacity capacity) {
        return Optional.ofNullable(capacity.getRequestPolicy())
                .map(CapacityRequestPolicy::getDefault)
                .orElse(capacity.getValue());
    }

    private static void put(Map<String, Long> all, String set, Map<String, Counter> counters) {
        counters.forEach((name, counter) -> all.put((set + "/" + name).intern(), Amounts.of(counter.getValue())));
    }
}
