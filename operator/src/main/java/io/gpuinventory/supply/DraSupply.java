package io.gpuinventory.supply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.GpuView;
import io.gpuinventory.view.Interner;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The supply of a node's DRA drivers. They name each device, so each is joined to its GPU and judged by itself. */
public final class DraSupply {
    private static final Interner<FreeDevices> FREE_DEVICES = new Interner<>();

    /**
     * One published device, with all that bears on it.
     *
     * @param gpu null where the inventory has none that it names
     * @param taints its own and those of rules
     * @param offer null while a claim has all of it, or its pool is being rewritten
     */
    public record DeviceState(
            DeviceRef ref,
            FreeDevices.DeviceType deviceType,
            @Nullable GpuView gpu,
            boolean usable,
            List<Taint> taints,
            boolean held,
            FreeDevices.@Nullable FreeDevice offer) {}

    private final GpuNode node;
    private final List<DeviceState> deviceStates = new ArrayList<>();
    private final Map<String, Long> counters = new HashMap<>();
    private @Nullable FreeDevices free;

    public DraSupply(GpuNode node) {
        this.node = node;
        Map<DeviceRef, List<ClaimView.Use>> uses =
                node.dra().uses().stream().collect(groupingBy(ClaimView.Use::device));
        int number = 0;
        for (List<SliceView> pool : node.dra().pools()) {
            // A pool's name is its node's, which would keep nodes from sharing one list of free devices.
            String scope = number == 0 ? "" : number + ":";
            number++;
            boolean open = NodeDra.whole(pool) || node.dra().partialPoolsServe();
            pool.forEach(slice -> counters.putAll(scoped(scope, slice.counters())));
            for (SliceView slice : pool) {
                for (SliceView.Published device : slice.devices()) {
                    var ref = new DeviceRef(slice.pool().driver(), slice.pool().name(), device.name());
                    deviceStates.add(deviceState(
                            ref, device, scoped(scope, device.consumes()), uses.getOrDefault(ref, List.of()), open));
                }
            }
        }
    }

    public List<DeviceState> deviceStates() {
        return deviceStates;
    }

    public boolean publishes(Vendor vendor) {
        return deviceStates.stream()
                .anyMatch(deviceState -> deviceState.ref().driver().vendor() == vendor && forContainers(deviceState));
    }

    /** Each type of device for containers, with how many of it are usable, which may be none. */
    public Map<FreeDevices.DeviceType, Integer> published() {
        return Map.copyOf(deviceStates.stream()
                .filter(DraSupply::forContainers)
                .collect(toMap(DeviceState::deviceType, deviceState -> deviceState.usable() ? 1 : 0, Integer::sum)));
    }

    /** What is offered, not held and usable. */
    public FreeDevices free() {
        if (free == null) {
            free = deviceStates.isEmpty()
                    ? FreeDevices.EMPTY
                    : FREE_DEVICES.of(freeDevices(deviceState ->
                            deviceState.usable() && deviceState.taints().isEmpty()));
        }
        return free;
    }

    /** What the scheduler would hand out of these devices. */
    public FreeDevices freeDevices(Predicate<DeviceState> among) {
        return new FreeDevices(
                deviceStates.stream()
                        .filter(among)
                        .flatMap(deviceState -> Stream.ofNullable(deviceState.offer()))
                        .toList(),
                Map.copyOf(counters));
    }

    private static boolean forContainers(DeviceState deviceState) {
        return deviceState.deviceType().kind().form() != DraDriver.Form.OTHER;
    }

    private DeviceState deviceState(
            DeviceRef ref,
            SliceView.Published device,
            Map<String, Long> consumes,
            List<ClaimView.Use> uses,
            boolean open) {
        List<GpuView> gpus = Stream.ofNullable(node.inventory())
                .flatMap(inventory -> inventory.each().stream())
                .filter(gpu -> gpu.vendor() == ref.driver().vendor())
                .toList();
        GpuView gpu = gpus.stream()
                .filter(each -> each.identity().sameAs(device.gpu()))
                .findFirst()
                .orElse(null);
        // A device that cannot be joined may be any of the vendor's GPUs.
        List<GpuView> possible = gpu == null ? gpus : List.of(gpu);
        var deviceType =
                new FreeDevices.DeviceType(device.kind(), possible.stream().anyMatch(GpuView::candidate));
        if (!uses.isEmpty()) {
            consumes.forEach((counter, amount) ->
                    counters.compute(counter, (same, left) -> left == null ? 0 : Math.max(0, left - amount)));
        }
        Map<String, SliceView.Capacity> shares = device.shares();
        boolean taken = !uses.isEmpty() && (shares == null || uses.stream().anyMatch(use -> use.share() == null));
        return new DeviceState(
                ref,
                deviceType,
                gpu,
                !possible.isEmpty() && possible.stream().allMatch(GpuView::usable),
                Stream.concat(
                                device.taints().stream(),
                                node.dra().rules().stream()
                                        .filter(rule -> rule.hits(ref, device.kind()))
                                        .map(TaintRule::taint))
                        .toList(),
                !uses.isEmpty(),
                taken || !open
                        ? null
                        : new FreeDevices.FreeDevice(
                                deviceType,
                                uses.isEmpty() ? consumes : Map.of(),
                                shares == null ? null : left(shares, uses)));
    }

    private static Map<String, SliceView.Capacity> left(
            Map<String, SliceView.Capacity> shares, List<ClaimView.Use> uses) {
        var left = new HashMap<>(shares);
        uses.forEach(use -> requireNonNull(use.share())
                .forEach((name, amount) -> left.computeIfPresent(
                        name,
                        (same, before) ->
                                new SliceView.Capacity(Math.max(0, before.amount() - amount), before.usual()))));
        return left;
    }

    private static Map<String, Long> scoped(String scope, Map<String, Long> counters) {
        return scope.isEmpty()
                ? counters
                : counters.entrySet().stream().collect(toMap(counter -> scope + counter.getKey(), Map.Entry::getValue));
    }
}
