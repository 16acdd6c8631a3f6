package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record ProfileStatus(
        @JsonPropertyDescription(
                "Nodes that have the profile's label, and those where its DeviceClass selects enough usable devices.")
        int matchingNodeCount,

        @JsonPropertyDescription(
                "Devices that are offered, usable and not held, on those that are available. Absent where nothing is advertised.")
        @Nullable
        Long freeDevices,

        @JsonPropertyDescription("The most that one pod could get now.") @Nullable
        Long largestFreeOnOneNode,

        @JsonPropertyDescription(
                "How to get a pod onto them, for each resource that they advertise, and last under DRA.")
        List<Hint> hints,

        @JsonPropertyDescription(
                "Why the other GPU nodes do not match: commonest first, and last those of a vendor that it is not for.")
        List<Rejected> rejected,

        @JsonPropertyDescription(
                "Ready: some node matches, and its image has been read. Steering, with steerPods: whether this profile steers the pods of its image.")
        List<Condition> conditions,

        @JsonPropertyDescription(
                "How many pods of minCount devices could start now. Absent where nothing is advertised.")
        @Nullable
        Long podsThatFit,

        @JsonPropertyDescription(
                "GPU pods that select the profile or claim its class, and have not finished, Pending ones too.")
        @Nullable
        Integer podCount,

        @JsonPropertyDescription("What was last read of spec.image.") @Nullable
        ImageStatus image) {

    public ProfileStatus {
        hints = Api.orEmpty(hints);
        rejected = Api.orEmpty(rejected);
        conditions = Api.orEmpty(conditions);
    }

    public ProfileStatus(
            int matchingNodeCount,
            @Nullable Long freeDevices,
            @Nullable Long largestFreeOnOneNode,
            List<Hint> hints,
            List<Rejected> rejected,
            List<Condition> conditions) {
        this(matchingNodeCount, freeDevices, largestFreeOnOneNode, hints, rejected, conditions, null, null);
    }

    public ProfileStatus(
            int matchingNodeCount,
            @Nullable Long freeDevices,
            @Nullable Long largestFreeOnOneNode,
            List<Hint> hints,
            List<Rejected> rejected,
            List<Condition> conditions,
            @Nullable Long podsThatFit,
            @Nullable Integer podCount) {
        this(
                matchingNodeCount,
                freeDevices,
                largestFreeOnOneNode,
                hints,
                rejected,
                conditions,
                podsThatFit,
                podCount,
                null);
    }

    public ProfileStatus withImage(@Nullable ImageStatus newImage, List<Condition> newConditions) {
        return new ProfileStatus(
                matchingNodeCount,
                freeDevices,
                largestFreeOnOneNode,
                hints,
                rejected,
                newConditions,
                podsThatFit,
                podCount,
                newImage);
    }

    @ApiObject
    public record Rejected(
            @Required @JsonPropertyDescription("In one word, such as ArchNotInBuild.")
            String reason,

            @JsonPropertyDescription("How many nodes.") int nodeCount,

            @JsonPropertyDescription("The first few of them.")
            List<String> examples,

            @JsonPropertyDescription("The specifics.") @Nullable
            String message) {

        public Rejected {
            examples = Api.orEmpty(examples);
        }
    }
}
