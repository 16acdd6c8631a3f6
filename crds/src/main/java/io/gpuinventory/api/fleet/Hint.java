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
                "What to ask for in the container's resources.limits. Absent where the nodes advertise nothing, and under DRA.")
        @Nullable
        String resourceName,

        @JsonPropertyDescription("How many of this resource are free on available nodes.") @Nullable
        Long freeDevices,

        @Required @JsonPropertyDescription("Merge this into the pod's spec.")
        PodHint podSpec,

        @JsonPropertyDescription("Add this to the container's env.")
        List<Variable> env,

        @JsonPropertyDescription("Under DRA, the DeviceClass to claim in the place of a resource.") @Nullable
        String deviceClassName,

        @JsonPropertyDescription(
                "Under DRA, apply this in the pod's namespace, and give the container resources.claims: [{name: gpu}].")
        @Nullable
        ClaimTemplate claimTemplate) {
    public Hint {
        env = Api.orEmpty(env);
    }

    public Hint(@Nullable String resourceName, @Nullable Long freeDevices, PodHint podSpec, List<Variable> env) {
        this(resourceName, freeDevices, podSpec, env, null, null);
    }

    @ApiObject
    public record Variable(
            @Required @JsonPropertyDescription("The variable's name.")
            String name,

            @Required @JsonPropertyDescription("Its value.") String value) {}
}
