package io.gpuinventory.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.scan.StoredImage;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.PodView;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The real node has two H200s. Beside it stands a hand-made node with eight T4s, which the scheduler likes better. */
record SteerByImageScenario(RealNode node) {
    private static final String GPU = "nvidia.com/gpu";

    void run(Path root) throws Throwable {
        if (!node.kubectl("api-resources", "-o", "name").contains("mutatingadmissionpolicies")) {
            Needs.skip("MutatingAdmissionPolicy");
        }
        node.withTwoGpus(root, node.node().getStatus().getNodeInfo().getBootID(), () -> {
            String host = node.kubectl(
                            "get",
                            "node",
                            node.name,
                            "-o",
                            "jsonpath={.status.addresses[?(@.type=='InternalIP')].address}")
                    + ":5005";
            ScheduledExecutorService heartbeat = Executors.newSingleThreadScheduledExecutor();
            try (var registry = new ImageRegistry(Files.createDirectory(root.resolve("registry")))) {
                registry.push(
                        "model",
                        "1",
                        Oci.of(new Tar()
                                .file("libtorch_cuda.so", Code.cuda("sm_90"))
                                .gzip()));
                Daemon onNode = registry.serve(
                        host, List.of(System.getenv("E2E_NODE_EXEC").split(" ")));
                try {
                    node.kubectl(
                            "create",
                            "secret",
                            "generic",
                            "steer-login",
                            "--type=kubernetes.io/dockerconfigjson",
                            "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
                    node.install(
                            "labeller.hostRoot=" + RealNode.HOST_ROOT,
                            "images.registries={http://" + host + "}",
                            "images.pullSecrets={steer-login}",
                            "images.discover=true");
                    addTuringNode(heartbeat);
                    deploy(host + "/model:1");
                } finally {
                    heartbeat.shutdownNow();
                    onNode.process().descendants().forEach(ProcessHandle::destroyForcibly);
                    onNode.close();
                    node.kubectl("delete", "deployments", "--all", "--namespace=default");
                    node.kubectl("delete", "pods", "--all", "--namespace=default", "--force");
                    node.kubectl("delete", "node", "turing", "--ignore-not-found");
                    node.kubectl("label", "namespace", "default", GpuImage.STEER_LABEL + "-");
                }
            }
        });
    }

    /** Without the label of an operating system, it gets none of the chart's pods. */
    private void addTuringNode(ScheduledExecutorService heartbeat) {
        Node turing = Nodes.node("turing", Map.of(GPU, 8));
        turing.getMetadata().getLabels().remove("kubernetes.io/os");
        node.client.resource(turing).create();
        var unused = heartbeat.scheduleAtFixedRate(
                () -> new JsonPatch()
                        .add(
                                "/status/conditions/0/lastHeartbeatTime",
                                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
                        .applyToStatus(node.client, turing),
                0,
                5,
                TimeUnit.SECONDS);
        Labeller.find(node.client, Probes.of(Probed.sketch("t4", 8).machine(), null), "turing", Clock.systemUTC())
                .once();
        await().until(() ->
                node.client.resource(turing).get().getSpec().getTaints().isEmpty());
    }

    /** Where a pod lands that nothing steers. */
    private String placeControlPod() {
        node.kubectl("delete", "pod", "control", "--namespace=default", "--ignore-not-found", "--force");
        Pod control = node.client
                .resource(Nodes.pod("control", GPU, 1)
                        .editSpec()
                        .editFirstContainer()
                        .withImage("localhost/pause:1")
                        .withImagePullPolicy("Never")
                        .endContainer()
                        .endSpec()
                        .build())
                .create();
        return await().until(() -> node.client.resource(control).get().getSpec().getNodeName(), Objects::nonNull);
    }

    private void deploy(String image) {
        // The scheduler may not yet have seen that the node is ready.
        await().until(this::placeControlPod, "turing"::equals);

        node.kubectl("label", "namespace", "default", GpuImage.STEER_LABEL + "=true");
        await().until(() -> PodView.isHeld(node.client
                .resource(Nodes.pod("probe", GPU, 1).build())
                .dryRun()
                .create()
                .getSpec()));
        node.client
                .load(new ByteArrayInputStream("""
   apiVersion: apps/v1
   kind: Deployment
   metadata: {name: model, namespace: default}
   spec:
     replicas: 6
     selector: {matchLabels: {app: model}}
     template:
       metadata: {labels: {app: model}}
       spec: {containers: [{name: main, image: "%s", resources: {limits: {nvidia.com/gpu: 1}}}]}
   """.formatted(image).getBytes(UTF_8)))
                .create();

        // The kubelet gives a pod its start time once it has admitted it, with its affinity and its GPU.
        await().untilAsserted(() -> assertThat(node.client
                        .pods()
                        .inNamespace("default")
                        .withLabel("app", "model")
                        .list()
                        .getItems())
                .map(pod -> pod.getStatus().getStartTime() != null
                        ? pod.getSpec().getNodeName() + " " + pod.getStatus().getPhase()
                        : pod.getStatus().getConditions().stream()
                                .map(PodCondition::getReason)
                                .collect(joining()))
                .containsExactlyInAnyOrder(
                        node.name + " Pending",
                        node.name + " Pending",
                        "Unschedulable",
                        "Unschedulable",
                        "Unschedulable",
                        "Unschedulable"));
        assertThat(node.kubectl("get", "events", "--namespace=default", "--field-selector=reason=ImageSteered"))
                .contains("sm_75 runs none of sm_90");
        await().untilAsserted(() -> assertThat(node.kubectl(
                        "get",
                        "gpuimage",
                        StoredImage.nameFor(Reference.parse(image).orElseThrow())))
                .containsPattern("HasCode +6 +1 +ImageRead"));
    }
}
