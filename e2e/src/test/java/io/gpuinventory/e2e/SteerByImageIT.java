package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steering by image on the real API server and scheduler, with the chart's own flags and token, and a real registry. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SteerByImageIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane(
                    "--feature-gates=MutatingAdmissionPolicy=true",
                    "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
            .withGates("DynamicResourceAllocation")
            .fromVersion(34);

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String GPU = "nvidia.com/gpu";

    @TempDir
    static Path folder;

    private static Admission admission;
    private static ImageRegistry registry;
    private static ScanJobRunner jobs;
    private static Daemon operator;
    private static String down;
    private static String refusing;
    private static Daemon refusingRegistry;

    @BeforeAll
    static void install() throws Exception {
        registry = new ImageRegistry(Files.createDirectory(folder.resolve("registry")));
        down = "127.0.0.1:" + Ports.free();
        refusing = "127.0.0.1:" + Ports.free();
        refusingRegistry = registry.serve(refusing, List.of());
        Files.writeString(folder.resolve("config.json"), ImageRegistry.dockerConfig(registry.host));
        push("hopper", "sm_90");
        push("blackwell", "sm_120");
        admission = Admission.failingClosed(CLUSTER, Files.createDirectory(folder.resolve("copy")));
        admission
                .chart()
                .install(
                        "images.discover=true",
                        "images.registries={http://" + registry.host + ",http://" + down + ",http://" + refusing + "}");
        CLUSTER.awaitCrds();
        CLUSTER.kubectl("label", "namespace", "default", GpuImage.STEER_LABEL + "=true");
        NODES.add("h100", Probed.sketch("h100", 8).nvidiaDriver("580.95.05", 13000), Map.of(GPU, 8));
        NODES.add("t4", Probed.sketch("t4", 8).nvidiaDriver("580.95.05", 13000), Map.of(GPU, 8));
        jobs = new ScanJobRunner(CLUSTER, folder);
        startOperator();
        await().until(() -> admission.submit(pod("p", "hopper")).out().contains(GpuImage.GATE));
    }

    @AfterAll
    static void stop() {
        jobs.close();
        refusingRegistry.close();
        registry.close();
    }

    @AfterEach
    void deletePods() {
        CLUSTER.kubectl("delete", "pods", "--all", "--force");
    }

    @Test
    @Order(1)
    void explainTheCountsAndTheSchedulerAgreeAndTheImageIsReadOnce() throws IOException {
        IntStream.range(0, 10).forEach(index -> create(pod("p" + index, "hopper")));

        await().untilAsserted(() -> assertThat(IntStream.range(0, 10).mapToObj(index -> fate("p" + index)))
                .containsOnly("h100", "Unschedulable")
                .filteredOn("h100"::equals)
                .hasSize(8));
        assertThat(event("p0")).startsWith("ImageSteered 1 node can take the pod, and it is kept off 1");
        await().untilAsserted(() -> assertThat(CLUSTER.kubectl("get", "gpuimages"))
                .containsPattern("app:hopper +HasCode +10 +1 +ImageRead"));
        assertThat(jobs.runs).hasSize(1);
        deletePods();

        Path file = Files.writeString(
                folder.resolve("d.yaml"),
                Manifests.workload("Deployment", "d", 10, GPU, 1, "hostname: any")
                        .replace("image: none", "image: '" + image("hopper") + "'"));
        assertThat(CLUSTER.ask("explain -f " + file))
                .contains("8 of 10 pods fit", "Steering keeps the pod off the node", "sm_75 runs none of sm_90");
        Shell.Result checked = CLUSTER.call(CLUSTER.kubeconfig("admin"), "explain --check -o json -f " + file);
        assertThat(checked.exit()).isOne();
        assertThat(new ObjectMapper()
                        .readTree(checked.out())
                        .at("/workloads/0/fitting")
                        .asInt())
                .isEqualTo(8);
    }

    @Test
    @Order(2)
    void whatThePodAsksForIsKeptAndAnInitContainerCounts() {
        create(pod("own", "hopper")
                .editSpec()
                .addNewSchedulingGate("example.test/queue")
                .withAffinity(
                        affinity(
                                "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [t4]}]}, {}, {matchExpressions: [{key: zone, operator: In, values: [b]}]}]}}}"))
                .endSpec());
        Container first = pod("p", "blackwell").buildSpec().getContainers().get(0);
        first.setName("first");
        create(pod("init", "hopper").editSpec().addToInitContainers(first).endSpec());

        await().until(() -> CLUSTER.kubectl("get", "pod", "own", "-o", "jsonpath={.spec.schedulingGates[*].name}")
                .equals("example.test/queue"));
        CLUSTER.kubectl(
                "patch",
                "pod",
                "own",
                "--type=json",
                "-p",
                "[{\"op\": \"remove\", \"path\": \"/spec/schedulingGates\"}]");
        awaitFate("own", "Unschedulable");
        CLUSTER.kubectl("label", "node", "h100", "zone=b");
        awaitFate("own", "h100");

        awaitFate("init", "Unschedulable");
        assertThat(event("init")).startsWith("ImageCannotRun");
        CLUSTER.client
                .resource(Nodes.node("from-the-autoscaler", Map.of(GPU, 1)))
                .create();
        awaitFate("init", "from-the-autoscaler");
        CLUSTER.kubectl("delete", "node", "from-the-autoscaler");
    }

    @Test
    @Order(3)
    void aClaimForAGpuIsSteeredAndOneForANetworkCardIsNot() {
        for (String driver : List.of("gpu.nvidia.com", "nic.example.test")) {
            CLUSTER.apply("""
    {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: NAME}, spec: {selectors: [{cel: {expression: "device.driver == 'NAME'"}}]}}
    ---
    {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: NAME}, spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: NAME}}]}}}}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: NAME}
    spec:
      resourceClaims: [{name: c, resourceClaimTemplateName: NAME}]
      containers: [{name: main, image: "IMAGE", resources: {claims: [{name: c}]}}]
    """.replace("NAME", driver)
                    .replace("IMAGE", image("hopper"))
                    .replaceFirst("^", "---\n"));
            awaitFate(driver, "Unschedulable");
        }

        assertThat(CLUSTER.kubectl("get", "pod", "gpu.nvidia.com", "-o", "jsonpath={.spec.affinity}"))
                .contains("gpuinventory.io/nvidia.arch", "sm_75")
                .doesNotContain("sm_90");
        assertThat(CLUSTER.kubectl("get", "pod", "nic.example.test", "-o", "jsonpath={.spec.affinity}"))
                .isEmpty();
    }

    @Test
    @Order(4)
    void statusNamesThePodsThatSitWhereTheyCannotRunAndJudgesPlannedCards() {
        create(pod("stranded", "hopper").editSpec().withNodeName("t4").endSpec());

        assertThat(CLUSTER.ask("status --images")).containsPattern("app:hopper +1 +HasCode +t4 +default/stranded");
        assertThat(CLUSTER.ask("status --images --all --arch 9.0,SM_120"))
                .containsPattern("app:hopper +1 +HasCode +sm_120 ")
                .containsPattern("app:blackwell +0 +HasCode +sm_90 ");
        assertThat(CLUSTER.ask("status --images --driver-cuda 11.8"))
                .containsPattern("app:hopper +1 +HasCode +h100, t4");
        assertThat(CLUSTER.ask("status --gpus -o csv").lines())
                .hasSize(17)
                .element(1)
                .asString()
                .startsWith("h100,'0000:01:00.0,")
                .contains(",sm_90,", "'580.95.05,True");
    }

    @Test
    @Order(5)
    void aProfileUsesTheSameImageAndWarnsThatItDoesNotSteerYet() throws IOException {
        Shell.Result applied = CLUSTER.tryKubectl(
                Nodes.profileYaml("app", "{steerPods: true, image: '" + image("hopper") + "'}"), "apply", "-f", "-");

        assertThat(applied.err()).contains("kubectl wait --for=condition=Steering gpuprofile/app");
        CLUSTER.kubectl("wait", "--for=condition=Steering", "gpuprofile/app", "--timeout=90s");
        await().until(() -> NODES.selected("app").equals(List.of("h100")));
        assertThat(jobs.runs.get(jobs.runs.size() - 1))
                .as("the tag is only resolved")
                .anyMatch(word -> word.startsWith("--unless-digest=sha256:"));
        assertThat(registry.daemon.log())
                .containsOnlyOnce("\"GET /v2/app/manifests/hopper HTTP/1.1\" 200")
                .contains("\"HEAD /v2/app/manifests/hopper HTTP/1.1\" 200");
        Path file = Files.writeString(
                folder.resolve("j.yaml"),
                Manifests.workload("Deployment", "d", 10, GPU, 1, "hostname: any")
                        .replace("image: none", "image: '" + image("hopper") + "'"));
        assertThat(CLUSTER.ask("explain -n kube-public -f " + file))
                .contains("8 of 10 pods fit", "The profile app steers its image");

        push("hopper", "sm_75");
        NODES.profile("app", "{steerPods: true, minCount: 1, image: '" + image("hopper") + "'}");
        await().until(() -> NODES.selected("app").equals(List.of("t4")));
        create(pod("moved", "hopper"));
        awaitFate("moved", "t4");
        CLUSTER.kubectl("delete", "gpuprofile", "app");
    }

    @Test
    @Order(6)
    void anImageThatCannotBeReadLetsItsPodGoAndSaysWhy() {
        Map<String, String> reasons = Map.of(
                down + "/app:hopper",
                "RegistryUnreachable",
                refusing + "/app:hopper",
                "RegistryRefused",
                "elsewhere.test/app:1",
                "RegistryNotAllowed",
                image("absent"),
                "ImageNotFound");
        reasons.forEach((image, reason) -> create(running(reason.toLowerCase(Locale.ROOT), image)));

        reasons.values().forEach(reason -> assertLetGo(reason.toLowerCase(Locale.ROOT), reason));
    }

    @Test
    @Order(7)
    void aKilledOperatorGoesOnWithItsScanAndASlowRegistryHoldsNoPodPastItsTime() throws Exception {
        push("later", "sm_90");
        jobs.stalled = ".*:(later|slow)";
        create(pod("patient", "later"));
        String job = await().until(
                        () -> CLUSTER.kubectl("get", "jobs", "-A", "-o", "name"), names -> names.contains("app-later"));
        operator.close();
        create(pod("meanwhile", "blackwell"));
        assertThat(CLUSTER.ask("explain pod patient")).contains("ImageNotRead");
        jobs.stalled = ".*:slow";
        await().until(() -> CLUSTER.kubectl("get", "jobs", "-A").contains("Complete"));
        assertThat(Stream.of("patient", "meanwhile").map(SteerByImageIT::fate)).containsOnly("SchedulingGated");

        startOperator();
        awaitFate("patient", "h100");
        awaitFate("meanwhile", "Unschedulable");
        assertThat(jobs.runs)
                .as(job)
                .filteredOn(arguments -> arguments.toString().contains(":later"))
                .hasSize(1);

        operator.close();
        Instant created =
                Instant.parse(create(pod("overdue", "later")).getMetadata().getCreationTimestamp());
        await().until(() -> Instant.now().isAfter(created.plusSeconds(2)));
        startOperator("--images-hold-for=2s");
        awaitFate("overdue", "h100");
        assertThat(event("overdue")).startsWith("ImageSteered");
        create(pod("impatient", "slow"));
        assertLetGo("impatient", "not read within images.holdFor");
        operator.close();
    }

    @ParameterizedTest
    @Order(8)
    @CsvSource(
            delimiter = '|',
            value = {
                "true|LIFT|",
                "true|LIFT, {op: add, path: /spec/affinity, value: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: gpuinventory.io/arch, operator: NotIn, values: [sm_70]}]}]}}}}|",
                "true|LIFT, {op: add, path: /spec/affinity, value: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: gpuinventory.io/arch, operator: In, values: [sm_70]}]}]}}}}|only exclude nodes",
                "true|LIFT, {op: add, path: /spec/affinity, value: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [t4]}]}]}}}}|only exclude nodes",
                "true|LIFT, {op: add, path: /spec/affinity, value: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}}|only narrow",
                "true|LIFT, {op: replace, path: /spec/containers/0/image, value: other}|only narrow",
                "true|LIFT, {op: add, path: /metadata/labels, value: {a: b}}|only narrow",
                "true|LIFT, {op: add, path: /metadata/annotations, value: {a: b}}|only narrow",
                "true|LIFT, {op: add, path: /metadata/finalizers, value: [example.test/a]}|only narrow",
                "true|LIFT, {op: add, path: /spec/nodeSelector, value: {a: b}}|only narrow",
                "true|LIFT, {op: add, path: /spec/tolerations/-, value: {operator: Exists}}|only narrow",
                "true|LIFT, {op: add, path: /spec/activeDeadlineSeconds, value: 1}|only narrow",
                "true|{op: remove, path: /spec/schedulingGates}|only narrow",
                "false|{op: remove, path: /spec/schedulingGates/0}|only a pod that has the scheduling gate",
                "false|{op: add, path: /metadata/annotations, value: {a: b}}|only a pod that has the scheduling gate"
            })
    void theOperatorsTokenCanChangeNothingElse(boolean held, String operations, String refusal) throws IOException {
        PodBuilder pod = pod("p", "hopper")
                .editSpec()
                .addNewSchedulingGate("example.test/queue")
                .endSpec();
        Pod stored = create(held ? pod : Admission.skipped(pod));
        String patch = new YAMLMapper()
                .readTree("["
                        + operations
                                .replace("LIFT", "{op: remove, path: /spec/schedulingGates/1}")
                                .replace("REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution")
                        + "]")
                .toString();

        try (KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(CLUSTER.kubeconfig("account").toFile()))
                .build()) {
            Throwable failure =
                    catchThrowable(() -> client.resource(stored).patch(PatchContext.of(PatchType.JSON), patch));
            assertThat(String.valueOf(failure)).contains(String.valueOf(refusal));
            assertThat(failure == null).isEqualTo(refusal == null);
        }
    }

    @Test
    @Order(9)
    void withDiscoveryOffNoPodIsHeldOrMayBePatchedAndPruneLetsGoOfThoseThatWere() throws IOException {
        create(pod("left", "hopper"));
        admission.chart().install("images.registries={http://" + registry.host + "}");
        await().until(() -> !admission.submit(pod("p", "hopper")).succeeded().contains(GpuImage.GATE));
        await().untilAsserted(() -> assertThat(CLUSTER.tryKubectl(
                                "",
                                "auth",
                                "can-i",
                                "patch",
                                "pods",
                                "--as=system:serviceaccount:gpu-inventory:gpu-inventory-operator")
                        .out())
                .startsWith("no"));
        startOperator();
        await().untilAsserted(
                        () -> assertThat(CLUSTER.kubectl("get", "events", "--field-selector=reason=ImageGateNotLifted"))
                                .contains("pod/left", "images.discover is off"));
        operator.close();
        admission.chart().uninstall();

        assertThat(CLUSTER.run("prune", "--dry-run").succeeded())
                .contains("Would release 1 pod (default/left)", "GpuImage");
        assertThat(CLUSTER.run("prune", "--gates-only", "--dry-run").succeeded().lines())
                .hasSize(1);
        assertThat(fate("left")).isEqualTo("SchedulingGated");
        CLUSTER.run("prune").succeeded();

        assertLetGo("left", "prune lifted its gate");
        assertThat(CLUSTER.kubectl("get", "gpuimages", "-o", "name")).isEmpty();
    }

    private static void startOperator(String... flags) throws IOException {
        operator = CLUSTER.startDeployedOperator(flags);
        CLUSTER.keep(operator);
    }

    private static void push(String tag, String targets) {
        assertDoesNotThrow(() -> registry.push(
                "app",
                tag,
                Oci.of(new Tar().file("libtorch_cuda.so", Code.cuda(targets)).gzip())));
    }

    private static String image(String tag) {
        return registry.host + "/app:" + tag;
    }

    private static PodBuilder pod(String name, String tag) {
        return running(name, image(tag));
    }

    private static PodBuilder running(String name, String image) {
        return Nodes.pod(name, GPU, 1)
                .editSpec()
                .editFirstContainer()
                .withImage(image)
                .endContainer()
                .endSpec();
    }

    private static Pod create(PodBuilder pod) {
        return CLUSTER.client.resource(pod.build()).create();
    }

    private static Affinity affinity(String yaml) {
        return CLUSTER.client.getKubernetesSerialization().unmarshal("---\n" + yaml, Affinity.class);
    }

    /** Its node, or why it has none. */
    private static String fate(String name) {
        Pod pod = CLUSTER.client.pods().inNamespace("default").withName(name).get();
        return pod.getSpec().getNodeName() != null
                ? pod.getSpec().getNodeName()
                : pod.getStatus().getConditions().stream()
                        .map(PodCondition::getReason)
                        .collect(joining());
    }

    private static void awaitFate(String name, String fate) {
        await().untilAsserted(() -> assertThat(fate(name)).as(name).isEqualTo(fate));
    }

    private static String event(String pod) {
        return CLUSTER
                .client
                .v1()
                .events()
                .inNamespace("default")
                .withField("involvedObject.name", pod)
                .list()
                .getItems()
                .stream()
                .filter(event -> event.getReason().matches("Image(Steered|NotSteered|CannotRun)"))
                .map(event -> event.getReason() + " " + event.getMessage())
                .collect(joining("\n"));
    }

    private static void assertLetGo(String name, String words) {
        await().untilAsserted(() -> assertThat(fate(name)).as(name).isIn("h100", "t4"));
        assertThat(event(name)).startsWith("ImageNotSteered").contains(words);
        assertThat(CLUSTER.client
                        .pods()
                        .inNamespace("default")
                        .withName(name)
                        .get()
                        .getSpec()
                        .getAffinity())
                .isNull();
    }
}
