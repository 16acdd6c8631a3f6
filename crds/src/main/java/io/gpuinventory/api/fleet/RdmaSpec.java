package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.ValidationRule;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record RdmaSpec(
        @JsonPropertyDescription("Kinds of fabric, of which any will do: infiniband, roce, efa, other. Default: any.")
        @ValidationRule(
                value = "self.trim().lowerAscii() in ['infiniband', 'roce', 'efa', 'other']",
                message = "write infiniband, roce, efa or other")
        List<String> kinds,

        @JsonPropertyDescription("How many of the fabric's ports must be active at its rate. Default: 1.")
        @ValidationRule(value = "self >= 1 && self <= 128", message = "write a number of ports from 1 to 128")
        @Nullable
        Integer minPorts,

        @JsonPropertyDescription("The least rate of each port, in Gb/s.")
        @ValidationRule(
                value = "self >= 1 && self <= 100000",
                message = "write the rate of one port in Gb/s, such as 400")
        @Nullable
        Integer minGbps) {
    public RdmaSpec {
        kinds = Api.orEmpty(kinds);
    }
}
