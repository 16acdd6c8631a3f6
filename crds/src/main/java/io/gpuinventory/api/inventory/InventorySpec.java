package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;

@ApiObject
public record InventorySpec(
        @Required @JsonPropertyDescription("The Node that is described.")
        String nodeName) {}
