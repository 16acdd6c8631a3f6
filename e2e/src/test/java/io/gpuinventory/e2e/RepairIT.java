package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.repair.RepairJobs;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Repair on a real API server, with no more rights than the chart gives. There is no kubelet or Job controller. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RepairIT {
    @RegisterExtension
    static final ControlPlane CLUSTER =
            new ControlPlane().withController("validatingadmissionpolicy-status-controller");

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String GPU = "nvidia.com/gpu";
    private static final String OPERATOR = "--as=system:serviceaccount:gpu-inventory:gpu-inventory-operator";

    /** The check has values that the API server drops, fills in or rewrites, and text that could pass for CEL or a variable. */
    private static final String VALUES = """
            repair:
              mode: on
              maxOut: 2
              settle: 0
              reboot: systemd
              condition: AcceleratedHardwareReady=False
              nodeSelector: {kubernetes.io/os: linux}
              check:
                nvidia:
                  metadata: {annotations: {note: it's "ours"}}
                  spec:
                    hostNetwork: false
                    serviceAccountName: default
                    containers:
                      - name: check
                        image: none
                        args: ['$(HOME) \\ <a>', '']
                        env: [{name: EMPTY, value: ''}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
                        ports: [{containerPort: 80}]
                        livenessProbe: {httpGet: {port: 80}}
                        resources: {limits: {cpu: 0.5, nvidia.com/gpu: 1}}
                        securityContext: {runAsUser: 1000000, allowPrivilegeEscalation: false}
                    volumes: [{name: a, configMap: {name: a}}, {name: b, emptyDir: {}}]
            images: {registries: [registry.test]}
            """;

    @AfterEach
    void clear() {
        CLUSTER.afterEach(null);
        NODES.removeAll();
    }

    @Test
    @Order(1)
    void whileItIsOffTheChartGrantsNothingAndNothingIsCordoned() throws Exception {
        chart().install("repair.reboot=systemd");
        CLUSTER.awaitCrds();
        addFaulty("off");
        CLUSTER.startDeployedOperator();

        await().until(() -> has("off", "GpuFault", "True"));
        assertThat(mayEvictMakeJobsAndMakeRepairs()).containsExactly(false, false, false);
        assertThat(repair("off")).isNull();
        assertThat(cordoned("off")).isFalse();
    }

    @Test
    @Order(2)
    void aDryRunWritesOnlyTheRepairAndEvents() throws Exception {
        chart().install("repair.mode=dry-run", "repair.reboot=systemd");
        addFaulty("dry");
        CLUSTER.startDeployedOperator();

        awaitPhase("dry", "Waiting");
        assertThat(CLUSTER.ask("status")).containsPattern("dry +Waiting .dry run. .* Would cordon");
        await().until(() -> CLUSTER.kubectl("get", "events").contains("GpuRepairWaiting"));
        assertThat(mayEvictMakeJobsAndMakeRepairs()).containsExactly(false, false, true);
        assertThat(cordoned("dry")).isFalse();
        assertThat(NODES.get("dry").getMetadata().getAnnotations()).isEmpty();
    }

    @Test
    @Order(3)
    void aRepairOutlivesKillsAndItsJobsPassThePolicyOnlyUnchanged(@TempDir Path folder) throws Exception {
        chart().installWith(Files.writeString(folder.resolve("values.yaml"), VALUES));
        addFaulty("sick");
        NODES.schedule(Nodes.pod("web", null, 0).build());
        Daemon operator = CLUSTER.startDeployedOperator();

        Job reboot = awaitJob("reboot-sick");
        assertThat(CLUSTER.client.pods().inNamespace("default").list().getItems())
                .isEmpty();
        assertThat(cordoned("sick")
                        && has("sick", "GpuRebootRequired", "True")
                        && has("sick", "AcceleratedHardwareReady", "False"))
                .isTrue();
        await().until(() -> operator.get("/metrics").body().contains("node=\"sick\",phase=\"Rebooting\""));
        assertOnlyTheTemplatePasses(reboot);

        operator.close();
        boot("sick", "second", true);
        operator.start();
        Job check = awaitJob("check-nvidia-sick");
        assertThat(check.getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getArgs())
                .containsExactly("$(HOME) \\ <a>", "");
        assertThat(check.getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getResources()
                        .getLimits())
                .containsEntry(GPU, new Quantity("2"));
        assertOnlyTheTemplatePasses(check);
        assertThat(CLUSTER.ask("status sick")).contains("Waits for the check Job");

        operator.close();
        complete(check);
        operator.start();
        awaitPhase("sick", "Done");
        await().until(() -> !cordoned("sick") && jobs().isEmpty());
        assertThat(has("sick", "GpuRebootRequired", "False") && has("sick", "AcceleratedHardwareReady", "True"))
                .isTrue();
        assertThat(repair("sick").getStatus().reboots()).hasSize(1);
        assertThat(operator.log()).doesNotContain("WARN", "ERROR");
        Admission.assertPoliciesAreWellTyped(CLUSTER.client);
    }

    @Test
    @Order(4)
    void theLimitsHoldAndPeopleHaveTheLastWord() throws Exception {
        addFaulty("unselected");
        CLUSTER.kubectl("label", "node", "unselected", "kubernetes.io/os-");
        addFaulty("opted-out");
        CLUSTER.kubectl("annotate", "node", "opted-out", "gpuinventory.io/repair=Off");
        Daemon operator = CLUSTER.startDeployedOperator();
        Map<String, String> phases = new TreeMap<>(Map.of("a", "Rebooting", "b", "Waiting", "c", "Held"));
        phases.forEach((name, phase) -> {
            addFaulty(name);
            awaitPhase(name, phase);
        });
        assertThat(Stream.of("unselected", "opted-out").map(RepairIT::repair)).containsOnlyNulls();

        CLUSTER.kubectl("uncordon", "a");
        awaitPhase("a", "Cancelled");
        awaitPhase("b", "Rebooting");
        await().until(() -> cordoned("c") && has("a", "GpuRebootRequired", "False"));

        addFaulty("d");
        awaitPhase("d", "Held");
        CLUSTER.kubectl("delete", "node", "b");
        awaitPhase("c", "Rebooting");
        await().until(() -> cordoned("d") && repair("b") == null && has("c", "GpuRebootRequired", "True"));

        String deleted = repair("c").getMetadata().getUid();
        // Or d would take the turn that c gives up.
        CLUSTER.kubectl(
                "patch",
                "gpuinventory",
                "d",
                "--subresource=status",
                "--type=merge",
                "-p",
                "status: {host: {bootId: earlier}}");
        CLUSTER.kubectl("delete", "gpurepair", "c");
        await().ignoreExceptions()
                .until(() -> !repair("c").getMetadata().getUid().equals(deleted)
                        && repair("c").getStatus().reboots().get(0).job() != null);

        operator.close();
        CLUSTER.kubectl("uncordon", "d");
        CLUSTER.kubectl("cordon", "d");
        Map<String, String> labels = NODES.labels("c");
        assertThat(CLUSTER.run("prune", "--taints-only").succeeded())
                .containsPattern("c: .*the cordon")
                .contains("c has been asked to reboot");
        assertThat(Stream.of("a", "c", "d").map(RepairIT::cordoned)).containsExactly(false, false, true);
        assertThat(Stream.of("c", "d"))
                .noneMatch(name -> has(name, "GpuRebootRequired", "True"))
                .allMatch(name -> repair(name).getStatus().phase().equals("Cancelled"));
        assertThat(NODES.labels("c")).isEqualTo(labels);
        assertThat(jobs()).isEmpty();

        CLUSTER.run("prune").succeeded();
        assertThat(CLUSTER.client.resources(GpuRepair.class).list().getItems()).isEmpty();
    }

    @Test
    @Order(5)
    void aNodesTokenCanBringAboutNoRepairButItsOwn() throws Exception {
        NODES.add("taken", Probed.sketch("l4", 2), Map.of(GPU, 2));
        NODES.add("other", Probed.sketch("l4", 2), Map.of(GPU, 2));
        Pod victim = CLUSTER.client
                .resource(Nodes.pod("victim", GPU, 1)
                        .editSpec()
                        .withNodeName("other")
                        .endSpec()
                        .build())
                .create();
        Path token = CLUSTER.labellerKubeconfig("taken");
        GpuInventory fault = CLUSTER.client
                .getKubernetesSerialization()
                .unmarshal(
                        "status: {gpus: [{id: x, vendor: nvidia, usable: 'False', heldBy: [%s]}], findings: [{reason: GpuLost, severity: Error, action: Reboot, gpuIds: [x]}]}"
                                .formatted(victim.getMetadata().getUid()),
                        GpuInventory.class);
        CLUSTER.startDeployedOperator();

        try (KubernetesClient stolen = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(token.toFile()))
                .build()) {
            Consumer<String> report = node -> new JsonPatch()
                    .add("/status", fault.getStatus())
                    .applyToStatus(stolen, GpuInventory.of(node, null));
            assertThatThrownBy(() -> report.accept("other")).hasMessageContaining("may not write about other");
            assertThatThrownBy(() -> stolen.resource(Resources.named(new GpuRepair(), "other"))
                            .create())
                    .hasMessageContaining("forbidden");
            assertThatThrownBy(() -> new JsonPatch()
                            .add("/metadata/annotations", Map.of(GpuRepair.CORDON_ANNOTATION, "ours"))
                            .applyToNode(stolen, "taken"))
                    .hasMessageContaining("nothing of its Node but labels");
            new JsonPatch().add("/spec/nodeName", "other").applyTo(stolen, GpuInventory.of("taken", null));
            report.accept("taken");
        }

        await().until(() -> cordoned("taken")
                && CLUSTER.client
                        .pods()
                        .inNamespace(Chart.NAMESPACE)
                        .list()
                        .getItems()
                        .isEmpty());
        assertThat(repair("other")).isNull();
        assertThat(CLUSTER.client.resource(victim).get()).isNotNull();
    }

    @Test
    @Order(6)
    void aSelectorThatIsNoneIsRefusedAtTheStart() {
        assertThat(CLUSTER.run("operator", "--http-port=0", "--repair=on", "--repair-selector=a in b")
                        .err())
                .contains("--repair-selector is no label selector");
    }

    private static void assertOnlyTheTemplatePasses(Job made) {
        List<Consumer<PodTemplateSpec>> changes = List.of(
                pod -> pod.getSpec().getContainers().get(0).setCommand(List.of("sh")),
                pod -> pod.getSpec().getContainers().get(0).getArgs().add("more"),
                pod -> pod.getSpec().getContainers().get(0).setImage("other"),
                pod -> pod.getSpec().getContainers().get(0).getEnv().get(0).setName("LD_PRELOAD"),
                pod -> pod.getSpec().getContainers().get(0).setTerminationMessagePath("/host/etc/passwd"),
                pod -> pod.getSpec().getContainers().get(0).setSecurityContext(null),
                pod -> pod.getSpec()
                        .getInitContainers()
                        .add(new ContainerBuilder()
                                .withName("first")
                                .withImage("other")
                                .build()),
                pod -> pod.getSpec().setHostIPC(true),
                pod -> pod.getSpec().setServiceAccountName("gpu-inventory-labeller"),
                pod -> pod.getSpec().setAutomountServiceAccountToken(null),
                pod -> pod.getMetadata().getAnnotations().put("other", "value"));
        await().untilAsserted(() -> assertThat(changes)
                .allSatisfy(change -> assertThat(createAsOperator(made, change).err())
                        .contains("may make only the reboot and check Jobs")));
        createAsOperator(made, pod -> {}).succeeded();
    }

    private static Shell.Result createAsOperator(Job like, Consumer<PodTemplateSpec> change) {
        PodTemplateSpec pod = new PodTemplateSpecBuilder(like.getSpec().getTemplate())
                .editMetadata()
                .withLabels(RepairJobs.LABELS)
                .endMetadata()
                .build();
        change.accept(pod);
        Job job = new JobBuilder()
                .withNewMetadata()
                .withName("copy")
                .withLabels(RepairJobs.LABELS)
                .endMetadata()
                .withNewSpec()
                .withTemplate(pod)
                .endSpec()
                .build();
        return CLUSTER.tryKubectl(
                CLUSTER.client.getKubernetesSerialization().asJson(job),
                OPERATOR,
                "create",
                "--raw",
                "/apis/batch/v1/namespaces/gpu-inventory/jobs?dryRun=All",
                "-f",
                "-");
    }

    private static List<Boolean> mayEvictMakeJobsAndMakeRepairs() {
        return Stream.of(List.of("pods", "--subresource=eviction"), List.of("jobs"), List.of("gpurepairs"))
                .map(what -> CLUSTER.tryKubectl("", OPERATOR, "-n", Chart.NAMESPACE, "auth", "can-i", "create", what)
                        .out()
                        .startsWith("yes"))
                .toList();
    }

    private static void addFaulty(String name) {
        CLUSTER.client.resource(Nodes.node(name, Map.of(GPU, 2))).create();
        boot(name, "first", false);
    }

    private static void boot(String name, String bootId, boolean mended) {
        CLUSTER.kubectl(
                "patch",
                "node",
                name,
                "--subresource=status",
                "--type=merge",
                "-p",
                "---\n{status: {nodeInfo: {bootID: " + bootId + "}}}");
        Sketch machine = Probed.sketch("l4", 2).file("/proc/sys/kernel/random/boot_id", bootId);
        NODES.label(
                name,
                mended
                        ? Kmsg.logging(machine)
                        : Kmsg.logging(machine, Kmsg.XID + "119, pid=1, Timeout waiting for RPC from GSP"));
    }

    private static void complete(Job job) {
        // Kubernetes 1.30 refuses the condition that later versions demand.
        String criteria = Binaries.kubernetesMinorVersion() > 30 ? "{type: SuccessCriteriaMet, status: 'True'}, " : "";
        CLUSTER.kubectl(
                "patch",
                "job",
                job.getMetadata().getName(),
                "-n",
                Chart.NAMESPACE,
                "--subresource=status",
                "--type=merge",
                "-p",
                "---\n{status: {startTime: '2030-01-01T00:00:00Z', completionTime: '2030-01-01T00:00:00Z', conditions: ["
                        + criteria + "{type: Complete, status: 'True'}]}}");
    }

    private static Job awaitJob(String prefix) {
        return await().until(
                        () -> jobs().stream()
                                .filter(job -> job.getMetadata().getName().startsWith(prefix))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static List<Job> jobs() {
        return CLUSTER.client
                .resources(Job.class)
                .inNamespace(Chart.NAMESPACE)
                .list()
                .getItems();
    }

    private static void awaitPhase(String name, String phase) {
        await().untilAsserted(() -> assertThat(Optional.ofNullable(repair(name))
                        .map(GpuRepair::getStatus)
                        .map(RepairStatus::phase))
                .as("%s", repair(name))
                .contains(phase));
    }

    private static GpuRepair repair(String name) {
        return CLUSTER.client.resources(GpuRepair.class).withName(name).get();
    }

    private static boolean cordoned(String name) {
        return Boolean.TRUE.equals(NODES.get(name).getSpec().getUnschedulable());
    }

    private static boolean has(String name, String type, String status) {
        return NODES.get(name).getStatus().getConditions().stream()
                .anyMatch(condition -> condition.getType().equals(type)
                        && condition.getStatus().equals(status));
    }

    private static Chart chart() {
        return new Chart(CLUSTER.kubeconfig("admin"));
    }
}
