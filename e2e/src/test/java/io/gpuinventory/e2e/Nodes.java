package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.view.NodeView;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Hand-made Nodes, pods and profiles, and what the product made of them. */
record Nodes(ControlPlane cluster) {

    static Node node(String name, Map<String, Integer> gpus, Taint... taints) {
        var resources = new HashMap<>(
                Map.of("cpu", new Quantity("64"), "memory", new Quantity("256Gi"), "pods", new Quantity("110")));
        gpus.forEach((resource, count) -> resources.put(resource, new Quantity(count.toString())));
        return new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels("kubernetes.io/hostname", name)
                .addToLabels("kubernetes.io/os", "linux")
                .endMetadata()
                .withNewSpec()
                .withTaints(taints)
                .endSpec()
                .withNewStatus()
                .withCapacity(resources)
                .withAllocatable(resources)
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build();
    }

    Node add(String name) {
        return cluster.client.resource(node(name, Map.of())).create();
    }

    /** A Node that the real labeller code has probed and labelled, in this process. */
    void add(String name, Sketch machine, Map<String, Integer> gpus, Taint... taints) {
        cluster.client.resource(node(name, gpus, taints)).create();
        label(name, machine);
    }

    InventoryStatus label(String name, Sketch machine) {
        return label(name, machine, Clock.systemUTC());
    }

    InventoryStatus label(String name, Sketch machine, Clock clock) {
        return Labeller.find(cluster.client, Probes.of(machine.machine(), null), name, clock)
                .once();
    }

    Node get(String name) {
        return cluster.client.nodes().withName(name).get();
    }

    Map<String, String> labels(String name) {
        return get(name).getMetadata().getLabels();
    }

    /** The key is under our prefix. */
    void awaitLabel(String name, String key, String value) {
        await().untilAsserted(() ->
                assertThat(labels(name).get(LabelKeys.PREFIX + key)).as(key).isEqualTo(value));
    }

    List<String> taints(String name) {
        return get(name).getSpec().getTaints().stream().map(Taint::getKey).toList();
    }

    /** The status of its GpuUsable condition; null if it has none. */
    String condition(String name) {
        return NodeView.of(get(name))
                .condition("GpuUsable")
                .map(NodeCondition::getStatus)
                .orElse(null);
    }

    /** A pool gets its status in a second write, and is left out until then. */
    List<GpuPool> pools() {
        return cluster.client.resources(GpuPool.class).list().getItems().stream()
                .filter(pool -> pool.getStatus() != null)
                .toList();
    }

    int usableGpusInPools() {
        return pools().stream()
                .mapToInt(pool -> pool.getStatus().usableGpuCount())
                .sum();
    }

    GpuInventory inventory(String name) {
        return cluster.client.resources(GpuInventory.class).withName(name).get();
    }

    FleetStatus fleet() {
        return await().until(
                        () -> Optional.ofNullable(cluster.client
                                        .resources(GpuFleet.class)
                                        .withName(GpuFleet.NAME)
                                        .get())
                                .map(GpuFleet::getStatus)
                                .orElse(null),
                        Objects::nonNull);
    }

    static PodBuilder pod(String name, String resource, int count) {
        var container = new ContainerBuilder().withName("main").withImage("none");
        if (resource != null) {
            container
                    .withNewResources()
                    .addToLimits(resource, new Quantity(Integer.toString(count)))
                    .endResources();
        }
        return new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace("default")
                .endMetadata()
                .withNewSpec()
                .withTerminationGracePeriodSeconds(0L)
                .withContainers(container.build())
                .endSpec();
    }

    /** The node that the scheduler gives it. */
    String schedule(Pod pod) {
        cluster.client.resource(pod).create();
        return await().until(() -> cluster.client.resource(pod).get().getSpec().getNodeName(), Objects::nonNull);
    }

    static String profileYaml(String name, String spec) {
        return "apiVersion: gpuinventory.io/v1alpha1\nkind: GpuProfile\nmetadata: {name: " + name + "}\nspec: " + spec
                + "\n";
    }

    void profile(String name, String spec) {
        cluster.apply(profileYaml(name, spec));
    }

    ProfileStatus profileStatus(String name) {
        return await().until(
                        () -> cluster.client
                                .resources(GpuProfile.class)
                                .withName(name)
                                .get()
                                .getStatus(),
                        Objects::nonNull);
    }

    /** The nodes that have a profile's label. */
    List<String> selected(String profile) {
        return cluster.client.nodes().withLabel(LabelKeys.PROFILE_PREFIX + profile).list().getItems().stream()
                .map(node -> node.getMetadata().getName())
                .toList();
    }

    static <T> Watcher<T> watcher(Consumer<T> onEach) {
        return new Watcher<>() {
            @Override
            public void eventReceived(Action action, T resource) {
                onEach.accept(resource);
            }

            @Override
            public void onClose(WatcherException cause) {
                System.err.println("a test's watch ended: " + cause);
            }
        };
    }

    void removeAll() {
        cluster.kubectl("delete", "pods", "--all", "--force");
        cluster.kubectl("delete", "nodes,gpu-inventory", "--all", "--wait=false");
    }
}
