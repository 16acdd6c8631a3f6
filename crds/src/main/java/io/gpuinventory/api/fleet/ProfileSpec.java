package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.MemorySize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rule on a list is for each of its entries. */
@ApiObject
public record ProfileSpec(
        @JsonPropertyDescription("nvidia, amd or both. Default: any that the rest allows.")
        @ValidationRule(value = "self.trim().lowerAscii() in ['nvidia', 'amd']", message = "write nvidia or amd")
        List<String> vendors,

        @JsonPropertyDescription(
                "Memory of each device. 80G takes in the cards sold as 80 GB; 80Gi is more than some of them have.")
        @ValidationRule(
                value = "type(self) == string && self.matches('(?i)^ *" + MemorySize.SYNTAX + " *$')",
                message = "write an amount with its unit, such as 40G or 16Gi")
        @Nullable
        IntOrString minMemory,

        @JsonPropertyDescription("GPUs on one node. Above 1, only whole GPUs count.")
        @ValidationRule(value = "self >= 1 && self <= 1024", message = "write a number of GPUs from 1 to 1024")
        @Nullable
        Integer minCount,

        @JsonPropertyDescription(
                "What the image was compiled for: sm_80, sm_90a, compute_90, gfx942, gfx11-generic; or as PyTorch spells it, in quotes: \"8.0\", \"9.0+PTX\".")
        @ValidationRule(
                value = "self.lowerAscii().matches(r'^" + BuildTarget.LIST_SYNTAX + "$')",
                message = "write a target such as sm_90, sm_90a, compute_90, \"9.0+PTX\", gfx942 or gfx11-generic")
        List<String> builtFor,

        @JsonPropertyDescription(
                "The image's CUDA, in quotes. Cubins need a driver of that major version or newer, and PTX one of that version or newer.")
        @ValidationRule(
                value = "self.matches('(?i)^ *" + CudaVersion.SYNTAX + " *$')",
                message = "write a CUDA version in quotes, such as \"12.8\"")
        @Nullable
        String cudaVersion,

        @JsonPropertyDescription("Number formats that it needs: bf16, fp8, fp4.")
        @ValidationRule(
                value = "self.trim().lowerAscii() in ['bf16', 'fp8', 'fp4']",
                message = "write bf16, fp8 or fp4")
        List<String> features,

        @JsonPropertyDescription("Links between the GPUs, of which any will do: nvlink, xgmi, pcie.")
        @ValidationRule(
                value = "self.trim().lowerAscii() in ['nvlink', 'xgmi', 'pcie']",
                message = "write nvlink, xgmi or pcie")
        List<String> interconnects,

        @JsonPropertyDescription("Whether a share of a time-sliced GPU will do. Default: false.") @Nullable
        Boolean allowOversubscribed,

        @JsonPropertyDescription(
                "An image in a registry that the chart allows. A Job reads builtFor and cudaVersion from it, unless they are given.")
        @ValidationRule(
                value = "self.trim().matches('^[A-Za-z0-9\\\\[][!-~]*$')",
                message = "write the name of an image, such as registry.example/team/app:1.0")
        @Nullable
        String image,

        @JsonPropertyDescription(
                "Whether admission keeps GPU pods that run the image to the profile's nodes. Default: false.")
        @Nullable
        Boolean steerPods,

        @JsonPropertyDescription("The RDMA network that it needs between nodes.") @Nullable
        RdmaSpec rdma) {
    public static final ProfileSpec ANY =
            new ProfileSpec(List.of(), null, null, List.of(), null, List.of(), List.of(), null);

    public ProfileSpec {
        vendors = Api.orEmpty(vendors);
        builtFor = Api.orEmpty(builtFor);
        features = Api.orEmpty(features);
        interconnects = Api.orEmpty(interconnects);
    }

    public ProfileSpec(
            List<String> vendors,
            @Nullable IntOrString minMemory,
            @Nullable Integer minCount,
            List<String> builtFor,
            @Nullable String cudaVersion,
            List<String> features,
            List<String> interconnects,
            @Nullable Boolean allowOversubscribed) {
        this(
                vendors,
                minMemory,
                minCount,
                builtFor,
                cudaVersion,
                features,
                interconnects,
                allowOversubscribed,
                null,
                null);
    }

    public ProfileSpec(
            List<String> vendors,
            @Nullable IntOrString minMemory,
            @Nullable Integer minCount,
            List<String> builtFor,
            @Nullable String cudaVersion,
            List<String> features,
            List<String> interconnects,
            @Nullable Boolean allowOversubscribed,
            @Nullable String image,
            @Nullable Boolean steerPods) {
        this(
                vendors,
                minMemory,
                minCount,
                builtFor,
                cudaVersion,
                features,
                interconnects,
                allowOversubscribed,
                image,
                steerPods,
                null);
    }

    /** With these where it gives none itself. */
    public ProfileSpec orBuiltFor(List<String> targets, @Nullable String cuda) {
        return new ProfileSpec(
                vendors,
                minMemory,
                minCount,
                builtFor.isEmpty() ? targets : builtFor,
                cudaVersion == null ? cuda : cudaVersion,
                features,
                interconnects,
                allowOversubscribed,
                image,
                steerPods,
                rdma);
    }
}
