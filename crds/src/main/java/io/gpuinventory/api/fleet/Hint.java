package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Hint(
        @JsonPropertyDescription(
                "What to ask for in the container's resources.limits. Absent where the nodes advertise nothing.")
        @Nullable
        String resourceName,

        @JsonPropertyDescription("How many of this resource are free on available nodes.") @Nullable
        Long freeDevices,

        @Required @JsonPropertyDescription("Merge this into the pod's spec.")
        PodHint podSpec,

        @JsonPropertyDescription("Add this to the container's env.")
        List<Variable> env) {

    public Hint {
        env = Api.orEmpty(env);
    }

    @ApiObject
    public record Variable(
            @Required @JsonPropertyDescription("The variable's name.")
            String name,

            @Required @JsonPropertyDescription("Its value.") String value) {}
}
