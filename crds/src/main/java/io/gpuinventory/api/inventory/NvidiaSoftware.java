package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.arch.CudaVersion;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@ApiObject
public record NvidiaSoftware(
        @JsonPropertyDescription("Version of the driver.") @Nullable
        String driverVersion,

        @JsonPropertyDescription("The newest CUDA that the driver fully supports.") @Nullable
        String cudaVersion,

        @JsonPropertyDescription("CUDA toolkits on the host. None is normal: images bring their own.")
        List<CudaToolkit> toolkits) {

    public NvidiaSoftware {
        toolkits = Api.orEmpty(toolkits);
    }

    public Optional<CudaVersion> cuda() {
        return Optional.ofNullable(cudaVersion).flatMap(CudaVersion::parse);
    }
}
