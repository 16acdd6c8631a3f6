package io.gpuinventory.hardware;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Advertised;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a device plugin offers of some devices. It says how many, never which, and under time-slicing it offers each
 * device several times.
 *
 * @param capacity with those that the plugin has marked unhealthy
 * @param healthyCapacity the capacity when every device was last usable; null if that is not known
 */
public record PluginOffer(
        long allocatable, long capacity, @Nullable Long healthyCapacity) {
    /** The sum of several resources. */
    public static PluginOffer of(List<Advertised> resources) {
        return new PluginOffer(
                resources.stream().mapToLong(Advertised::count).sum(),
                resources.stream()
                        .mapToLong(resource -> requireNonNullElse(resource.capacity(), resource.count()))
                        .sum(),
                resources.stream()
                        .map(Advertised::healthyCapacity)
                        .filter(Objects::nonNull)
                        .reduce(Long::sum)
                        .orElse(null));
    }

    /** How many more it offers than the good devices account for. With 4 GPUs, 3 of them good, 16 shares are 4 too many. */
    public long beyond(long devices, long good) {
        return good >= devices ? 0 : Math.max(0, allocatable - good * replicas(devices, good));
    }

    /** 12 shares may be 4 GPUs 3 times or the 3 good ones 4 times. Unless what was offered before tells, no one is accused. */
    private long replicas(long devices, long good) {
        if (healthyCapacity != null
                && healthyCapacity >= Math.max(devices, capacity)
                && healthyCapacity % devices == 0
                && capacity % (healthyCapacity / devices) == 0) {
            return healthyCapacity / devices;
        }
        return capacity > devices && good > 0 && capacity % good == 0
                ? capacity / good
                : (capacity + devices - 1) / devices;
    }
}
