package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.api.ApiObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Advertised(
        @Required @JsonPropertyDescription("An extended resource, such as amd.com/gpu.")
        String resourceName,

        @Required @JsonPropertyDescription("How many are allocatable.")
        long count,

        @JsonPropertyDescription("While the device plugin is down: how many there were before.") @Nullable
        Long lastCount,

        @JsonPropertyDescription("The Node's capacity, where the device plugin holds some of it back as unhealthy.")
        @Nullable
        Long capacity,

        @JsonPropertyDescription(
                "While a GPU is not usable: the Node's capacity when all last were. It tells how many times each device is offered.")
        @Nullable
        Long healthyCapacity) {

    /** More than any node has, and small enough that no sum of them overflows. */
    private static final BigDecimal MAX_COUNT = BigDecimal.valueOf(Integer.MAX_VALUE);

    public Advertised(String resourceName, long count, @Nullable Long lastCount, @Nullable Long capacity) {
        this(resourceName, count, lastCount, capacity, null);
    }

    public Advertised(String resourceName, long count, @Nullable Long lastCount) {
        this(resourceName, count, lastCount, null);
    }

    public Advertised(String resourceName, long count) {
        this(resourceName, count, null);
    }

    /** The GPU resources in a Node's allocatable, by name. */
    public static List<Advertised> among(Map<String, Quantity> allocatable) {
        return new TreeMap<>(allocatable)
                .entrySet().stream()
                        .filter(entry -> Vendor.ofResource(entry.getKey()).isPresent())
                        .map(entry -> new Advertised(entry.getKey(), count(entry.getValue())))
                        .toList();
    }

    /** As above, each with its capacity where that is larger. */
    public static List<Advertised> among(Map<String, Quantity> allocatable, Map<String, Quantity> capacity) {
        return among(allocatable).stream()
                .map(resource -> Optional.ofNullable(capacity.get(resource.resourceName()))
                        .map(Advertised::count)
                        .filter(whole -> whole > resource.count())
                        .map(whole -> new Advertised(resource.resourceName(), resource.count(), null, whole))
                        .orElse(resource))
                .toList();
    }

    public static List<Advertised> of(Vendor vendor, List<Advertised> all) {
        return all.stream()
                .filter(resource -> vendor.owns(resource.resourceName()))
                .toList();
    }

    /** A Node keeps a resource at 0 long after it stops offering it, so only all at 0 mean that the plugin is down. */
    public static boolean pluginDown(Vendor vendor, List<Advertised> all) {
        List<Advertised> own = of(vendor, all);
        return !own.isEmpty() && own.stream().allMatch(resource -> resource.count() == 0);
    }

    public long usualCount() {
        return lastCount != null ? lastCount : count;
    }

    /** An exponent of three digits would take long to work out. */
    private static long count(Quantity quantity) {
        BigDecimal amount =
                quantity.toString().matches(".*[eE]\\+?[0-9]{3,}") ? MAX_COUNT : quantity.getNumericalAmount();
        return amount.max(BigDecimal.ZERO).min(MAX_COUNT).longValue();
    }
}
