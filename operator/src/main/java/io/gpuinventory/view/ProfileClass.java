package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.gpuinventory.api.Api;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a profile's DeviceClass.
 *
 * @param owners their uids
 */
public record ProfileClass(List<String> owners, List<String> expressions) {
    private static final String SUFFIX = ".profile." + Api.GROUP;

    /** Null for anyone else's class. */
    public static @Nullable ProfileClass of(DeviceClass stored) {
        return profileOf(stored.getMetadata().getName()).isEmpty()
                ? null
                : new ProfileClass(
                        stored.getMetadata().getOwnerReferences().stream()
                                .map(OwnerReference::getUid)
                                .toList(),
                        expressions(stored));
    }

    public static List<String> expressions(DeviceClass stored) {
        return stored.getSpec().getSelectors().stream()
                .filter(selector -> selector.getCel() != null)
                .map(selector -> selector.getCel().getExpression())
                .toList();
    }

    public static String nameFor(String profile) {
        return profile + SUFFIX;
    }

    public static Optional<String> profileOf(String className) {
        return Optional.of(className)
                .filter(name -> name.endsWith(SUFFIX))
                .map(name -> name.substring(0, name.length() - SUFFIX.length()).intern());
    }
}
