package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;

/** Makes the shells of resources. */
public final class Resources {
    private Resources() {}

    public static <T extends HasMetadata> T named(T resource, String name) {
        var metadata = new ObjectMeta();
        metadata.setName(name);
        resource.setMetadata(metadata);
        return resource;
    }

    /** An owner whose deletion takes the owned object with it. */
    public static OwnerReference owner(Class<? extends HasMetadata> kind, String name, String uid) {
        return new OwnerReference(HasMetadata.getApiVersion(kind), null, true, HasMetadata.getKind(kind), name, uid);
    }

    /** The versions of one kind are decimal numbers that grow. */
    static boolean isOlder(String version, String other) {
        return version.length() != other.length() ? version.length() < other.length() : version.compareTo(other) < 0;
    }
}
