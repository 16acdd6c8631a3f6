package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.ApiObject;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Interconnect(
        @Required @JsonPropertyDescription("pcie, nvlink or xgmi.")
        String type,

        @JsonPropertyDescription("The XGMI hive, or the NVLink clique where it spans nodes.") @Nullable
        String group,

        @JsonPropertyDescription("The most NVLinks that this GPU was seen to have up.") @Nullable
        Integer links) {

    public static final Interconnect PCIE = new Interconnect("pcie", null);

    public Interconnect(String type, @Nullable String group) {
        this(type, group, null);
    }
}
