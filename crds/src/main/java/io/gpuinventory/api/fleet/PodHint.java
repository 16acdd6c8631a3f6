package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a pod's spec that a hint fills in, under the same names. */
@ApiObject
public record PodHint(
        @JsonPropertyDescription("Selects the nodes.") Map<String, String> nodeSelector,

        @JsonPropertyDescription("What a nodeSelector cannot say, or a queue would ignore.") @Nullable
        Affinity affinity,

        @JsonPropertyDescription("What the nodes' GPU taints need.")
        List<Toleration> tolerations,

        @JsonPropertyDescription("NVIDIA's runtime class, where the cluster has it.") @Nullable
        String runtimeClassName,

        @JsonPropertyDescription("What a non-root pod needs to open AMD's devices.") @Nullable
        SecurityContext securityContext,

        @JsonPropertyDescription("Under DRA, the claim that is made from the hint's claimTemplate.")
        List<ResourceClaim> resourceClaims) {

    public PodHint {
        nodeSelector = Api.orEmpty(nodeSelector);
        tolerations = Api.orEmpty(tolerations);
        resourceClaims = Api.orEmpty(resourceClaims);
    }

    public PodHint(
            Map<String, String> nodeSelector,
            @Nullable Affinity affinity,
            List<Toleration> tolerations,
            @Nullable String runtimeClassName,
            @Nullable SecurityContext securityContext) {
        this(nodeSelector, affinity, tolerations, runtimeClassName, securityContext, List.of());
    }

    @ApiObject
    public record ResourceClaim(
            @JsonPropertyDescription("The name by which containers use it.")
            String name,

            @JsonPropertyDescription("The template that it is made from.")
            String resourceClaimTemplateName) {}

    @ApiObject
    public record Toleration(
            @JsonPropertyDescription("The taint's key.") String key,
            @JsonPropertyDescription("Equal or Exists.") String operator,

            @JsonPropertyDescription("The taint's value, for Equal.") @Nullable
            String value,

            @JsonPropertyDescription("The taint's effect.") String effect) {}

    @ApiObject
    public record SecurityContext(
            @JsonPropertyDescription("The render groups of the nodes.")
            List<Long> supplementalGroups) {}

    @ApiObject
    public record Affinity(
            @JsonPropertyDescription("Rules on node labels.")
            NodeAffinity nodeAffinity) {

        /** Null when nothing is required. */
        public static @Nullable Affinity requiring(List<Requirement> all) {
            return all.isEmpty() ? null : new Affinity(new NodeAffinity(new NodeSelector(List.of(new Term(all)))));
        }
    }

    @ApiObject
    public record NodeAffinity(
            @JsonPropertyDescription("What a node must meet.")
            NodeSelector requiredDuringSchedulingIgnoredDuringExecution) {}

    @ApiObject
    public record NodeSelector(
            @JsonPropertyDescription("A node must meet one of these.")
            List<Term> nodeSelectorTerms) {}

    @ApiObject
    public record Term(
            @JsonPropertyDescription("A node must meet all of these.")
            List<Requirement> matchExpressions) {}

    @ApiObject
    public record Requirement(
            @JsonPropertyDescription("The label's key.") String key,

            @JsonPropertyDescription("In, NotIn, Gt or DoesNotExist.")
            String operator,

            @JsonPropertyDescription("The values, for In, NotIn and Gt.")
            List<String> values) {

        public Requirement {
            values = Api.orEmpty(values);
        }
    }
}
