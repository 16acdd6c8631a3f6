package io.gpuinventory.e2e;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.view.ClaimView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What the vendors' DRA drivers would publish, and pods with claims. No driver runs. */
record Dra(ControlPlane cluster) {
    static final String NVIDIA = "gpu.nvidia.com";
    static final String AMD = "gpu.amd.com";

    void installVendorsClasses() {
        cluster.apply(deviceClass(
                        NVIDIA, "device.driver == 'gpu.nvidia.com' && device.attributes[device.driver].type == 'gpu'")
                + "  extendedResourceName: nvidia.com/gpu\n---\n"
                + deviceClass(
                        "mig.nvidia.com",
                        "device.driver == 'gpu.nvidia.com' && device.attributes[device.driver].type == 'mig'")
                + "---\n"
                + deviceClass(AMD, "device.driver == 'gpu.amd.com'"));
    }

    static String deviceClass(String name, String expression) {
        return "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: %s}\nspec:\n  selectors: [{cel: {expression: \"%s\"}}]\n"
                .formatted(name, expression);
    }

    /** A node that has no device plugin. Returns its GPUs in the order of their addresses. */
    List<Gpu> add(String node, Sketch machine) {
        var nodes = new Nodes(cluster);
        nodes.add(node);
        return nodes.label(node, machine).gpus();
    }

    /** With one whole device for each GPU. */
    List<Gpu> addPublished(String node, Sketch machine) {
        List<Gpu> gpus = add(node, machine);
        publish(node, gpus.get(0).madeBy(Vendor.AMD) ? AMD : NVIDIA, wholes(gpus));
        return gpus;
    }

    static List<String> wholes(List<Gpu> gpus) {
        return IntStream.range(0, gpus.size())
                .mapToObj(index -> whole("gpu-" + index, gpus.get(index), ""))
                .toList();
    }

    /** @param more further fields, each after a comma */
    static String whole(String name, Gpu gpu, String more) {
        String own = gpu.parsedArch().orElseThrow() instanceof Sm sm
                ? "type: {string: gpu}, cudaComputeCapability: {version: %s.0}, cudaDriverVersion: {version: 13.0.0}"
                        .formatted(sm.dotted())
                : "type: {string: amdgpu}, deviceID: {string: '0x%s'}".formatted(gpu.deviceId());
        return "{name: %s, attributes: {%s, resource.kubernetes.io/pciBusID: {string: '%s'}}%s%s}"
                .formatted(
                        name,
                        own,
                        gpu.pciAddress(),
                        more.contains("capacity:")
                                ? ""
                                : ", capacity: {memory: {value: '"
                                        + gpu.memory().totalBytes() + "'}}",
                        more);
    }

    static String mig(String name, Gpu parent, String more) {
        return whole(name, parent, ", capacity: {memory: {value: 9984Mi}}" + more)
                .replace("{string: gpu}", "{string: mig}");
    }

    void publish(String node, String driver, List<String> devices) {
        slice(node, node, driver, "generation: 1, resourceSliceCount: 1", "devices: " + devices);
    }

    void slice(String name, String node, String driver, String pool, String content) {
        cluster.apply(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: %s}, spec: {driver: %s, nodeName: %s, pool: {name: %s, %s}, %s}}"
                        .formatted(name, driver, node, node, pool, content)
                        .replaceFirst("^", "---\n"));
    }

    /** @param exactly the fields of its one request */
    void template(String name, String exactly) {
        cluster.apply(
                "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: %s}, spec: {spec: {devices: {requests: [{name: gpu, exactly: {%s}}]}}}}"
                        .formatted(name, exactly));
    }

    /** @param node null for any */
    static Pod pod(String name, String node, String template) {
        return Nodes.pod(name, null, 0)
                .editSpec()
                .withNodeSelector(node == null ? Map.of() : Map.of("kubernetes.io/hostname", node))
                .addNewResourceClaim()
                .withName("gpu")
                .withResourceClaimTemplateName(template)
                .endResourceClaim()
                .endSpec()
                .build();
    }

    /** The devices that the scheduler gives a new pod; none if it finds no node. */
    List<String> tryPod(Pod pod) {
        cluster.client.resource(pod).create();
        await().pollInterval(Duration.ofMillis(50)).until(() -> {
            Pod live = cluster.client.resource(pod).get();
            return live.getSpec().getNodeName() != null
                    || live.getStatus().getConditions().stream()
                            .anyMatch(condition ->
                                    String.valueOf(condition.getMessage()).contains("cannot allocate all claims"));
        });
        return devicesOf(pod.getMetadata().getName());
    }

    List<String> devicesOf(String pod) {
        return cluster.client.resources(ResourceClaim.class).inNamespace("default").list().getItems().stream()
                .filter(claim -> claim.getStatus() != null
                        && claim.getStatus().getReservedFor().stream()
                                .anyMatch(user -> user.getName().equals(pod)))
                .flatMap(ClaimView::results)
                .map(result -> result.getDevice())
                .toList();
    }

    /** Makes pods until one is left waiting, and returns how many were placed. */
    int fill(String node, String template) {
        int placed = 0;
        while (!tryPod(pod(node + "-" + template + "-" + placed, node, template))
                .isEmpty()) {
            placed++;
        }
        return placed;
    }
}
