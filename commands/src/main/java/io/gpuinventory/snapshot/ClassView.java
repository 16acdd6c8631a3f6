package io.gpuinventory.snapshot;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.gpuinventory.view.ProfileClass;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A DeviceClass, of anyone's.
 *
 * @param extendedResource the resource that it serves limits of, where the cluster has that feature
 */
public record ClassView(List<String> expressions, @Nullable String extendedResource) {
    public static ClassView of(DeviceClass stored) {
        return new ClassView(ProfileClass.expressions(stored), stored.getSpec().getExtendedResourceName());
    }
}
