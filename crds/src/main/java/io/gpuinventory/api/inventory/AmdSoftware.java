package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ApiObject
public record AmdSoftware(
        @JsonPropertyDescription("Version of the amdgpu module. The kernel's own has none.") @Nullable
        String driverVersion,

        @JsonPropertyDescription("ROCm on the host. None is normal: images bring their own.") @Nullable
        HostRocm hostRocm,

        @JsonPropertyDescription("Who may open /dev/kfd and the render nodes: everyone, group or owner.") @Nullable
        String renderAccess,

        @JsonPropertyDescription("The groups that a non-root pod needs in supplementalGroups.")
        List<Long> renderGids) {

    public static final String EVERYONE = "everyone";
    public static final String GROUP = "group";
    public static final String OWNER = "owner";

    public AmdSoftware {
        renderGids = Api.orEmpty(renderGids);
    }
}
