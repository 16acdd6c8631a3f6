package io.gpuinventory.api.image;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record GpuImageStatus(
        @JsonPropertyDescription("What the name resolved to. Absent until the image has been read.") @Nullable
        String digest,

        @JsonPropertyDescription(
                "HasCode; NoGpuCode; or Unknown, where it may run on more GPUs than builtFor says. Only HasCode steers pods.")
        @Nullable
        String verdict,

        @JsonPropertyDescription("The targets of the files that decide.")
        List<String> builtFor,

        @JsonPropertyDescription("The CUDA that they were built with.") @Nullable
        String cudaVersion,

        @JsonPropertyDescription("True if it carries cuda-compat, with which it may run on an older driver.") @Nullable
        Boolean cudaCompat,

        @JsonPropertyDescription("Which files decide, or why none does.") @Nullable
        String message,

        @JsonPropertyDescription("The version of the rules by which it was read.") @Nullable
        String scanner,

        @JsonPropertyDescription("When the name last resolved to the digest.") @Nullable
        String readAt,

        @JsonPropertyDescription("The scan that is running now.") @Nullable
        RunningScan scan,

        @JsonPropertyDescription("Why the last scan failed. An earlier answer still holds.") @Nullable
        ScanFailure failure,

        @JsonPropertyDescription("GPU pods that use it and have not finished. Absent without discovery.") @Nullable
        Integer podCount,

        @JsonPropertyDescription(
                "Nodes whose GPUs and driver can run it, healthy or not. Absent unless the verdict is HasCode.")
        @Nullable
        Integer nodeCount,

        @JsonPropertyDescription("Since when no pod or profile has used it. It is deleted seven days later.") @Nullable
        String unusedSince,

        @JsonPropertyDescription("Ready: the image has been read.")
        List<Condition> conditions) {
    public static final GpuImageStatus UNREAD = new GpuImageStatus(
            null, null, List.of(), null, null, null, null, null, null, null, null, null, null, List.of());

    public GpuImageStatus {
        builtFor = Api.orEmpty(builtFor);
        conditions = Api.orEmpty(conditions);
    }

    @ApiObject
    public record RunningScan(
            @Required @JsonPropertyDescription("Its Job, in the operator's namespace.")
            String job,

            @Required @JsonPropertyDescription("When it began.")
            String startedAt) {}

    @ApiObject
    public record ScanFailure(
            @Required @JsonPropertyDescription("In one word, such as RegistryRefused.")
            String reason,

            @Required @JsonPropertyDescription("What went wrong.")
            String message,

            @Required @JsonPropertyDescription("When that scan began.")
            String startedAt,

            @Required @JsonPropertyDescription("When it is tried again, if something still waits for the image.")
            String retryAt,

            @JsonPropertyDescription("How many scans in a row have failed.")
            int count) {}

    public boolean hasAnswer() {
        return digest != null;
    }

    public GpuImageStatus withScan(
            @Nullable String newReadAt, @Nullable RunningScan newScan, @Nullable ScanFailure newFailure) {
        return new GpuImageStatus(
                digest,
                verdict,
                builtFor,
                cudaVersion,
                cudaCompat,
                message,
                scanner,
                newReadAt,
                newScan,
                newFailure,
                podCount,
                nodeCount,
                unusedSince,
                conditions);
    }

    public GpuImageStatus withUsage(
            @Nullable Integer pods, @Nullable Integer nodes, @Nullable String newUnusedSince, Condition ready) {
        return new GpuImageStatus(
                digest,
                verdict,
                builtFor,
                cudaVersion,
                cudaCompat,
                message,
                scanner,
                readAt,
                scan,
                failure,
                pods,
                nodes,
                newUnusedSince,
                List.of(ready));
    }
}
