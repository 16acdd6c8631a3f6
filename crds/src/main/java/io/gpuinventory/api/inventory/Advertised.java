package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

@ApiObject
public record Advertised(
        @Required @JsonPropertyDescription("An extended resource, such as amd.com/gpu.")
        String resourceName,

        @Required @JsonPropertyDescription("How many are allocatable.")
        long count) {

    /** The GPU resources in a Node's allocatable, by name. */
    public static List<Advertised> among(Map<String, Quantity> allocatable) {
        return new TreeMap<>(allocatable)
                .entrySet().stream()
                        .filter(entry -> Vendor.ofResource(entry.getKey()).isPresent())
                        .map(entry -> new Advertised(
                                entry.getKey(),
                                entry.getValue().getNumericalAmount().longValue()))
                        .toList();
    }
}
