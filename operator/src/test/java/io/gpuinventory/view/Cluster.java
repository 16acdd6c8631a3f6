package io.gpuinventory.view;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.GpuInventory;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds nodes from inventories in YAML, as any labeller might have written them. */
public final class Cluster {
    public static final Condition.Stamp STAMP = new Condition.Stamp(List.of(), Instant.EPOCH);
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private Cluster() {}

    public static <T> T parse(String yaml, Class<T> type) {
        return YAML.unmarshal("---\n" + yaml, type);
    }

    /** {@code more} is further fields of each GPU. */
    public static String gpus(String arch, int count, long mib, String more) {
        return IntStream.range(0, count)
                .mapToObj(i ->
                        "{id: '%s-%d', vendor: %s, product: Card, arch: %s, usable: 'True', features: %s, memory: {totalBytes: %d}%s}"
                                .formatted(
                                        arch,
                                        i,
                                        arch.startsWith("gfx") ? "amd" : "nvidia",
                                        arch,
                                        GpuArch.parse(arch).orElseThrow().features(),
                                        mib << 20,
                                        more.isEmpty() ? "" : ", " + more))
                .collect(joining(", "));
    }

    public static InventoryView inventory(String status) {
        return InventoryView.of(parse("{metadata: {name: a}, status: {" + status + "}}", GpuInventory.class));
    }

    public static NodeBuilder node(String name) {
        return new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                .withUid("uid-" + name)
                .withCreationTimestamp(Instant.EPOCH.toString())
                .addToLabels("kubernetes.io/hostname", name)
                .endMetadata()
                .withNewSpec()
                .endSpec()
                .withNewStatus()
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus();
    }

    public static NodeBuilder node(String name, String resource, int count) {
        return node(name)
                .editStatus()
                .addToAllocatable(resource, new Quantity(Integer.toString(count)))
                .endStatus();
    }

    public static GpuNode join(NodeBuilder node, String status, PodView... pods) {
        return new GpuNode(NodeView.of(node.build()), inventory(status), List.of(pods));
    }

    /** GPUs that a finding makes False, to put among those of {@link #gpus}. */
    public static String sick(String arch, String reason) {
        return gpus(arch, 1, 81559, "").replace("-0'", "-sick'").replace("'True'", "'False'")
                + "], findings: [{reason: " + reason + ", severity: Error, gpuIds: ['" + arch
                + "-sick'], remedy: mend it}";
    }

    public static PodView pod(String node, String resource, long count, String... profiles) {
        return new PodView("", node, Map.of(resource, count), Set.of(profiles), null, List.of(), List.of(), null);
    }

    public static PodView labeller(String node, boolean ready) {
        return new PodView("", node, Map.of(), Set.of(), ready, List.of(), List.of(), null);
    }

    /** A node's one slice, with a whole NVIDIA device for each address. */
    public static SliceView slice(String node, int generation, int slices, String... addresses) {
        String devices = IntStream.range(0, addresses.length)
                .mapToObj(i ->
                        "{name: gpu-%d, attributes: {type: {string: gpu}, cudaComputeCapability: {version: 9.0.0}, resource.kubernetes.io/pciBusID: {string: '%s'}}}"
                                .formatted(i, addresses[i]))
                .collect(joining(", "));
        return SliceView.of(parse(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: gpu.nvidia.com, nodeName: %s, pool: {name: %s, generation: %d, resourceSliceCount: %d}, devices: [%s]}}"
                        .formatted(node, node, generation, slices, devices),
                ResourceSlice.class));
    }
}
