package io.gpuinventory.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Rdma;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The fields that no view looks at, by the class that has them: the bulky ones, and those where anyone may put any JSON. Lists and watches skip them. */
public final class SkippedFields {
    public static final Map<Class<?>, Set<String>> FIELDS = Map.ofEntries(
            Map.entry(ObjectMeta.class, Set.of("managedFields", "annotations", "ownerReferences")),
            Map.entry(OpaqueDeviceConfiguration.class, Set.of("parameters")),
            Map.entry(ResourceClaimStatus.class, Set.of("devices")),
            Map.entry(CustomResourceDefinition.class, Set.of("spec")),
            Map.entry(NodeStatus.class, Set.of("images", "addresses", "volumesAttached", "volumesInUse")),
            Map.entry(PodSpec.class, Set.of("volumes", "tolerations", "ephemeralContainers")),
            Map.entry(
                    Container.class,
                    Set.of(
                            "env",
                            "envFrom",
                            "command",
                            "args",
                            "volumeMounts",
                            "ports",
                            "livenessProbe",
                            "readinessProbe",
                            "startupProbe")),
            Map.entry(PodStatus.class, Set.of("containerStatuses", "initContainerStatuses")),
            Map.entry(Rdma.class, Set.of("ports")),
            Map.entry(Gpu.class, Set.of("capabilities")),
            Map.entry(InventoryStatus.class, Set.of("history")));

    /** For the kinds whose owners and annotations matter. */
    public static final Map<Class<?>, Set<String>> MANAGED_FIELDS =
            Map.of(ObjectMeta.class, Set.of("managedFields"), OpaqueDeviceConfiguration.class, Set.of("parameters"));

    private SkippedFields() {}

    /** The usual fields, but for some of a container's. */
    public static Map<Class<?>, Set<String>> keeping(String... containerFields) {
        var fields = new HashMap<>(FIELDS);
        fields.put(
                Container.class,
                requireNonNull(FIELDS.get(Container.class)).stream()
                        .filter(field -> !List.of(containerFields).contains(field))
                        .collect(toSet()));
        return fields;
    }
}
