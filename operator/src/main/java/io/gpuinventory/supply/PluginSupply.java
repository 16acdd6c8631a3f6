package io.gpuinventory.supply;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.hardware.PluginOffer;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.PluginDevices;
import io.gpuinventory.view.VendorView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The supply of a node's device plugins. They say how many devices they offer, never which, so sick ones are found by counting. */
public record PluginSupply(GpuNode node, DraSupply dra) {
    private static final Pattern PARTITION = Pattern.compile("/(?:mig-(.+?)(?:\\.shared)?|([dtqc]px)_.*)$");

    /** A resource at 0 counts only while the device plugin is down, and DRA has not taken its place. */
    public List<Offer> offers(VendorView gpus) {
        List<Advertised> own = Advertised.of(gpus.vendor(), node.node().advertised());
        boolean pluginDown = Advertised.pluginDown(gpus.vendor(), own);
        if ((own.isEmpty() || pluginDown) && dra.publishes(gpus.vendor())) {
            return List.of();
        }
        return own.isEmpty()
                ? List.of(new Offer(gpus, null, null))
                : own.stream()
                        .filter(resource -> resource.count() > 0 || pluginDown)
                        .map(resource -> new Offer(gpus, resource.resourceName(), null))
                        .toList();
    }

    /** How many devices the scheduler would hand out, sick ones too. */
    public long unheld(String resourceName) {
        long held = node.pods().stream()
                .mapToLong(pod -> pod.requests().getOrDefault(resourceName, 0L))
                .sum();
        return Math.max(0, node.node().allocatable(resourceName) - held);
    }

    /** How many are offered, not held and usable. Where DRA offers the same GPUs, its claims hold them too. */
    public long free(String resourceName) {
        long claimed = dra.deviceStates().stream()
                .filter(deviceState -> deviceState.held()
                        && deviceState.ref().driver().vendor().owns(resourceName))
                .count();
        return Math.max(0, unheld(resourceName) - claimed - offeredBeyond(resourceName, PluginDevices.Count::usable));
    }

    /** Whether a pod may be given a device that is not known to be usable. */
    public boolean offersSick(String resourceName) {
        return offeredBeyond(resourceName, PluginDevices.Count::usable) > 0;
    }

    /** Whether a pod may be given a device that is known to be unusable. */
    public boolean offersUnusable() {
        return node.node().advertised().stream()
                .anyMatch(resource ->
                        offeredBeyond(resource.resourceName(), count -> count.all() - count.unusable()) > 0);
    }

    /** Empty for a resource that does not name a kind of partition. */
    static Optional<String> profileOf(String resourceName) {
        Matcher name = PARTITION.matcher(resourceName);
        return name.find() ? Optional.of(requireNonNullElse(name.group(1), name.group(2))) : Optional.empty();
    }

    /** How many more the plugin offers than the good devices can account for. */
    private long offeredBeyond(String resourceName, ToLongFunction<PluginDevices.Count> good) {
        InventoryView inventory = node.inventory();
        if (inventory == null || inventory.sick().isEmpty()) {
            return 0;
        }
        return node.node().advertised().stream()
                .filter(resource -> resource.resourceName().equals(resourceName))
                .mapToLong(resource -> {
                    PluginDevices.Count count = behind(resourceName, inventory);
                    Long healthy = Vendor.ofResource(resourceName)
                            .map(inventory.sick()::get)
                            .map(devices -> devices.healthyCapacities().get(resourceName))
                            .orElse(null);
                    return new PluginOffer(
                                    resource.count(),
                                    requireNonNullElse(resource.capacity(), resource.count()),
                                    healthy)
                            .beyond(count.all(), good.applyAsLong(count));
                })
                .sum();
    }

    /** A resource that names no profile stands for all the devices that no other resource of the node names. */
    private PluginDevices.Count behind(String resourceName, InventoryView inventory) {
        Set<String> named = node.node().advertised().stream()
                .filter(other -> other.count() > 0)
                .flatMap(other -> profileOf(other.resourceName()).stream())
                .collect(toSet());
        Predicate<String> ours = profileOf(resourceName)
                .<Predicate<String>>map(own -> own::equals)
                .orElse(profile -> !named.contains(profile));
        return Vendor.ofResource(resourceName).map(inventory.sick()::get).stream()
                .flatMap(devices -> devices.byProfile().entrySet().stream())
                .filter(same -> ours.test(same.getKey().replace('+', '.')))
                .map(Map.Entry::getValue)
                .reduce(PluginDevices.Count.NONE, PluginDevices.Count::plus);
    }
}
