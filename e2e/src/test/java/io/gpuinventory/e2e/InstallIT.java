package io.gpuinventory.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.luben.zstd.Zstd;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The image and the chart on a real kubelet, from install to prune. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InstallIT {
    @RegisterExtension
    static final RealNode NODE = new RealNode();

    private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

    private static Node before;
    private static String hostRoot;

    @Test
    @Order(1)
    void theDaemonSetLabelsThisMachineAndTheOperatorPublishesTheFleet() {
        before = NODE.node();

        NODE.install();

        assertThat(NODE.labels()).containsKeys(LabelKeys.USABLE, "gpuinventory.io/present");
        assertThat(NODE.client
                        .resources(GpuInventory.class)
                        .withName(NODE.name)
                        .get()
                        .getStatus()
                        .bootId())
                .isEqualTo(before.getStatus().getNodeInfo().getBootID());
        await().until(() -> NODE.kubectl("get", "gpufleet").contains("usable, on"));
        await().until(() -> !NODE.kubectl(
                        "get",
                        "validatingadmissionpolicy",
                        "gpu-inventory-amd-reject",
                        "-o",
                        "jsonpath={.status.observedGeneration}")
                .isEmpty());
        assertThat(NODE.kubectl("get", "validatingadmissionpolicy", "-o", "yaml"))
                .doesNotContain("expressionWarnings");
        assertThat(NODE.kubectl("exec", "daemonset/gpu-inventory-labeller", "--", "ls", "-R", "/opt/gpu-inventory/lib"))
                .contains("jna")
                .doesNotContain("mock", "netty", "junit", "tests.jar");

        assertThat(labellerLog()).containsPattern("following the kernel log /dev/kmsg, after [1-9][0-9]* records");
        Map<String, String> privileged = NODE.labels();
        NODE.install("labeller.privileged=false");
        await().until(() -> labellerLog().contains("the kernel log is not seen: cannot read /dev/kmsg"));
        assertThat(NODE.labels()).isEqualTo(privileged);
    }

    private static String labellerLog() {
        return NODE.kubectl("logs", "-l", "app.kubernetes.io/component=labeller", "--tail=-1");
    }

    @Test
    @Order(2)
    void aHostRootWithBothVendorsIsLabelledAndPooled(@TempDir Path root) {
        var host = new DiskHost(root).with(Probed.sketch("mi210", 1).without("/proc"));
        new StandInDriver(host).h200(5);
        hostRoot = NODE.upload(host);

        NODE.install("labeller.hostRoot=" + hostRoot, "labeller.privileged=true");
        await().untilAsserted(() -> assertThat(NODE.labels())
                .containsEntry("gpuinventory.io/nvidia.arch", "sm_90")
                .containsEntry("gpuinventory.io/cuda.ready", "true")
                .containsEntry("gpuinventory.io/rocm.ready", "true"));
        await().until(() -> NODE.kubectl("get", "gpufleet").contains("2 of 2 GPUs usable")
                && NODE.kubectl("get", "gipool").matches("(?s).*mixed\\S+ +True.*"));
        assertThat(NODE.kubectl("describe", "node", NODE.name)).containsPattern("GpuUsable +True");
        assertThat(NODE.kubectl("exec", "daemonset/gpu-inventory-labeller", "--", "gpu-inventory", "probe"))
                .startsWith(NODE.name + "  Ready  2 of 2 GPUs usable");
    }

    /** The node has an H200 and an MI210. The registry listens on the node's own address, which only its pods reach. */
    @Test
    @Order(3)
    void aProfileWithOnlyAnImageLabelsTheNodeThroughAScanJobAndAFailedScanChangesNoLabel(@TempDir Path folder)
            throws Exception {
        if (!NODE.exec("sh", "-c", "ls -d " + folder + " || true").contains(folder.toString())) {
            Needs.skip("a node that shares this machine's files");
        }
        String address = NODE.kubectl(
                "get", "node", NODE.name, "-o", "jsonpath={.status.addresses[?(@.type=='InternalIP')].address}");
        String host = address + ":5000";
        String down = address + ":5001";
        try (var registry = new ImageRegistry(folder)) {
            Oci hopper = Oci.of(Zstd.compress(
                    new Tar().file("libtorch_cuda.so", Code.cuda("sm_90")).plain()));
            registry.push("app", "hopper", hopper);
            registry.push(
                    "app",
                    "volta",
                    Oci.of(new Tar()
                            .file("libtorch_cuda.so", Code.cuda("sm_70"))
                            .gzip()));
            Daemon onNode =
                    registry.serve(host, List.of(System.getenv("E2E_NODE_EXEC").split(" ")));
            try {
                NODE.kubectl(
                        "create",
                        "secret",
                        "generic",
                        "login",
                        "--type=kubernetes.io/dockerconfigjson",
                        "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
                NODE.install(
                        "labeller.hostRoot=" + hostRoot,
                        "labeller.privileged=true",
                        "images.registries={http://" + host + ",http://" + down + "}",
                        "images.pullSecrets={login}",
                        "admission.mode=enforce");
                scans(host, down, hopper.digest());
                scansWithTlsACacheAndAProxy(registry, address);
            } finally {
                onNode.process().descendants().forEach(ProcessHandle::destroyForcibly);
                onNode.close();
                NODE.kubectl("delete", "gpuprofiles", "--all");
            }
        }
    }

    private static void scansWithTlsACacheAndAProxy(ImageRegistry registry, String address) throws Exception {
        String host = address + ":5002";
        byte[] shared =
                new Tar().file("libtorch_cuda.so", Code.cuda("sm_90 sm_100")).gzip();
        byte[] added = new Tar().empty("added").gzip();
        registry.push("app", "1", Oci.of(shared));
        registry.push("app", "2", Oci.of(shared, added));
        NODE.exec("install", "-d", "-o", "65532", "/var/lib/scan-cache");
        NODE.client.load(new ByteArrayInputStream("""
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: cache}
        spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/scan-cache}}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: cache, namespace: gpu-inventory}
        spec: {volumeName: cache, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        """.getBytes(UTF_8))).create();
        NODE.kubectl(
                "create",
                "secret",
                "generic",
                "tls-login",
                "--type=kubernetes.io/dockerconfigjson",
                "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
        Daemon secure = registry.serveWithTls(
                host, List.of(System.getenv("E2E_NODE_EXEC").split(" ")));
        try {
            NODE.install(
                    "labeller.hostRoot=" + hostRoot,
                    "images.registries={" + host + "," + address + ":5003}",
                    "images.pullSecrets={tls-login}",
                    "images.caBundle=" + Files.readString(registry.authority()),
                    "images.cacheClaim=cache",
                    "images.trustHosts={blobs.test}",
                    "images.env[0].name=HTTPS_PROXY",
                    "images.env[0].value=" + address + ":5004",
                    "images.env[1].name=NO_PROXY",
                    "images.env[1].value=" + host);
            BiConsumer<String, String> scan = (image, answer) -> {
                NODE.client
                        .resource(Nodes.profileYaml("app", "{image: '" + image + "'}"))
                        .serverSideApply();
                await().untilAsserted(
                                () -> assertThat(NODE.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status}"))
                                        .contains(answer));
            };
            scan.accept(host + "/app:1", Oci.of(shared).digest());
            scan.accept(host + "/app:2", Oci.of(shared, added).digest());
            for (byte[] layer : List.of(shared, added)) {
                assertThat(secure.log())
                        .containsOnlyOnce("\"GET /v2/app/blobs/" + Digest.of(layer) + " HTTP/1.1\" 200");
            }
            scan.accept(address + ":5003/app:1", "through the proxy " + address + ":5004");
        } finally {
            secure.process().descendants().forEach(ProcessHandle::destroyForcibly);
            secure.close();
        }
    }

    private static void scans(String host, String down, String digest) {
        String label = LabelKeys.PROFILE_PREFIX + "app";
        BiConsumer<String, String> name = (image, reason) -> {
            NODE.client
                    .resource(Nodes.profileYaml("app", "{steerPods: true, image: '" + image + "'}"))
                    .serverSideApply();
            await().untilAsserted(() -> assertThat(
                            NODE.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status.conditions[0].reason}"))
                    .isEqualTo(reason));
        };
        List<Job> jobs = new CopyOnWriteArrayList<>();
        try (var unused =
                NODE.client.resources(Job.class).inNamespace(Chart.NAMESPACE).watch(Nodes.watcher(jobs::add))) {
            name.accept(host + "/app:hopper", "NodesMatch");
        }
        await().until(() -> NODE.labels().containsKey(label));
        assertThat(NODE.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status.image}"))
                .contains(digest, "sm_90");
        assertThat(jobs.get(0).getSpec().getTemplate().getSpec().getAutomountServiceAccountToken())
                .isFalse();
        NODE.kubectl("create", "namespace", "strict");
        NODE.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted");
        Pod scan = new PodBuilder()
                .withNewMetadata()
                .withName("scan")
                .withNamespace("strict")
                .endMetadata()
                .withSpec(jobs.get(0).getSpec().getTemplate().getSpec())
                .build();
        await().ignoreExceptions()
                .until(() -> NODE.client.resource(scan).dryRun().create() != null);

        if (NODE.kubectl("api-resources", "-o", "name").contains("mutatingadmissionpolicies")) {
            NODE.kubectl(
                    "patch",
                    "node",
                    NODE.name,
                    "--subresource=status",
                    "--type=merge",
                    "-p",
                    "{\"status\": {\"capacity\": {\"nvidia.com/gpu\": \"1\"}, \"allocatable\": {\"nvidia.com/gpu\": \"1\"}}}");
            Pod pod = Nodes.pod("user", "nvidia.com/gpu", 1)
                    .editSpec()
                    .editFirstContainer()
                    .withImage(host + "/app:hopper")
                    .withImagePullPolicy("Never")
                    .endContainer()
                    .endSpec()
                    .build();
            await().until(() -> NODE.client
                    .resource(pod)
                    .dryRun()
                    .create()
                    .getSpec()
                    .getNodeSelector()
                    .containsKey(label));
            NODE.client.resource(pod).create();
            await().until(() ->
                    NODE.name.equals(NODE.client.resource(pod).get().getSpec().getNodeName()));
            NODE.client.resource(pod).delete();
        } else {
            System.err.println("SKIPPED: steering a pod, which needs MutatingAdmissionPolicy");
        }

        name.accept(down + "/app:hopper", "RegistryUnreachable");
        name.accept("elsewhere.test/app:hopper", "RegistryNotAllowed");
        NODE.kubectl("delete", "secret", "login");
        name.accept(host + "/app:volta", "RegistryRefused");
        assertThat(NODE.labels()).containsKey(label);

        NODE.kubectl(
                "create",
                "secret",
                "generic",
                "login",
                "--type=kubernetes.io/dockerconfigjson",
                "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
        name.accept("docker://" + host + "/app:volta", "NoNodeMatches");
        await().until(() -> !NODE.labels().containsKey(label)
                && NODE.kubectl("get", "jobs", "-o", "name").isEmpty());
        assertThat(Shell.run(
                                Binaries.of("kubectl"),
                                "--kubeconfig",
                                NODE.kubeconfig,
                                "--cache-dir",
                                "target/kubectl-cache",
                                "-n",
                                Chart.NAMESPACE,
                                "--as=system:serviceaccount:gpu-inventory:gpu-inventory-operator",
                                "create",
                                "job",
                                "other",
                                "--image=none",
                                "--dry-run=server")
                        .err())
                .contains("only Jobs that run inspect");
    }

    @Test
    @Order(4)
    @Tag("long")
    void anUpgradeThatReplacesBothPodsChangesNoLabel() {
        Set<Map<String, String>> seen = ConcurrentHashMap.newKeySet();
        seen.add(NODE.labels());
        try (var unused = NODE.client
                .nodes()
                .watch(Nodes.watcher(node -> seen.add(node.getMetadata().getLabels())))) {
            NODE.install("labeller.hostRoot=" + hostRoot, "labeller.privileged=false", "operator.replicas=2");
            await().until(() -> NODE.kubectl("get", "lease").contains("gpu-inventory-operator"));
        }

        assertThat(seen).hasSize(1);
        assertThat(NODE.kubectl("logs", "-l", "app.kubernetes.io/name=gpu-inventory", "--tail=-1"))
                .doesNotContain("WARN", "ERROR", "labelled Node", "ConfigurationService");
    }

    @Test
    @Order(5)
    void onlyThePodThatHoldsTheFailedGpuIsTold(@TempDir Path root) throws Exception {
        withTwoGpus(root, before.getStatus().getNodeInfo().getBootID(), () -> {
            NODE.install("labeller.hostRoot=" + hostRoot, "labeller.privileged=true", "labeller.xids.13=fault");
            twoPodsAndAFault();
        });
    }

    /**
     * The kubelet's boot id cannot change, so the host's files have none until the test's reboot gives them the kubelet's.
     * kured's sentinel is a file among those too: nothing here reboots or signals the machine.
     */
    @Test
    @Order(6)
    void aFaultIsRepairedAndTheOnlyNodeTakesPodsAgain(@TempDir Path root) throws Exception {
        withTwoGpus(root, null, () -> {
            NODE.install(
                    "labeller.hostRoot=" + hostRoot,
                    "labeller.privileged=true",
                    "labeller.xids=null",
                    "operator.taintDegraded=true",
                    "repair.mode=on",
                    "repair.reboot=kured",
                    "repair.settle=2s",
                    "repair.check.nvidia.spec.containers[0].name=check",
                    "repair.check.nvidia.spec.containers[0].image=" + System.getenv("E2E_IMAGE"),
                    "repair.check.nvidia.spec.containers[0].imagePullPolicy=Never",
                    "repair.check.nvidia.spec.containers[0].command={sleep,3s}");
            drainAndReboot();
        });
    }

    private static void drainAndReboot() {
        Map<String, String> pods = podOnEachGpu();
        String spared = pods.get(StandInDriver.uuid(5));
        NODE.kubectl("label", "pod", spared, "--namespace=default", "app=spared");
        NODE.kubectl("create", "pdb", "budget", "--namespace=default", "--selector=app=spared", "--min-available=1");
        await().until(() -> NODE.kubectl(
                        "get", "pdb", "budget", "--namespace=default", "-o", "jsonpath={.status.currentHealthy}")
                .equals("1"));

        NODE.exec("sh", "-c", "echo '4,1,1,-;NVRM: Xid (PCI:0000:06:00): 119, pid=1' >>" + hostRoot + "/dev/kmsg");
        awaitRepair("Draining .*" + spared + " cannot be evicted: The disruption budget budget needs 1");
        await().until(() -> NODE.kubectl("get", "pods", "--namespace=default", "-o", "name")
                .strip()
                .equals("pod/" + spared));
        assertThat(NODE.exec("ls", hostRoot + "/run")).isEmpty();

        NODE.kubectl("delete", "pdb", "budget", "--namespace=default");
        await().until(() -> NODE.exec("ls", hostRoot + "/run").contains("reboot-required"));
        assertThat(NODE.kubectl("describe", "node", NODE.name)).containsPattern("GpuRebootRequired +True");
        Pod next = NODE.client.resource(gpuPod("next")).create();

        // A reboot takes the labeller and the operator with it, and the operator's new pod has only the cordoned node
        // to go to.
        NODE.exec(
                "sh",
                "-c",
                "cd " + hostRoot
                        + " && rm run/reboot-required && : >dev/kmsg && mkdir -p proc/sys/kernel/random && cat "
                        + BOOT_ID + " >." + BOOT_ID);
        NODE.kubectl("delete", "pods", "--all");
        awaitRepair("Checking .*Waits for the check Job");
        // The status is written before the Job is made.
        await().untilAsserted(() -> assertThat(NODE.kubectl("get", "jobs", "-o", "jsonpath={..limits}")).contains("\"nvidia.com/gpu\":\"2\""));
        assertThat(NODE.client.resource(next).get().getSpec().getNodeName()).isNull();

        awaitRepair("Done");
        await().until(() ->
                "Running".equals(NODE.client.resource(next).get().getStatus().getPhase()));
        assertThat(NODE.kubectl("get", "events", "--namespace=default")).contains("GpuRepairEvicted", "GpuRepairDone");
    }

    private static void awaitRepair(String pattern) {
        await().untilAsserted(
                        () -> assertThat(NODE.kubectl("get", "gpurepairs")).containsPattern(pattern));
    }

    /** A new host root with two GPUs, and a stand-in device plugin that offers them. */
    private static void withTwoGpus(Path root, String bootId, Runnable test) throws Exception {
        if (!NODE.exec("sh", "-c", "ls -d " + root + " && /usr/bin/python3 -c 'import grpc' && echo found || true")
                .contains("found")) {
            Needs.skip("a node that shares this machine's files, and Debian's python3-grpcio");
        }
        var host = new DiskHost(root.resolve("host")).file("/dev/kmsg", "");
        Optional.ofNullable(bootId).ifPresent(id -> host.file(BOOT_ID, id));
        Files.createDirectories(host.at("/run"));
        new StandInDriver(host).h200(5).h200(6);
        String plugins = "/var/lib/kubelet/device-plugins";
        Files.createDirectories(host.at(plugins));
        NODE.uninstall();
        NODE.kubectl("delete", "gpuinventories", "--all");
        hostRoot = NODE.upload(host);
        NODE.exec("mount", "--bind", "-o", "ro", plugins, hostRoot + plugins);
        var plugin = new Daemon(
                new ProcessBuilder(Shell.words(
                        List.of(System.getenv("E2E_NODE_EXEC").split(" ")),
                        "/usr/bin/python3",
                        Path.of("src/test/resources/device-plugin.py").toAbsolutePath(),
                        StandInDriver.uuid(5),
                        StandInDriver.uuid(6))),
                root.resolve("plugin.log"));
        try {
            test.run();
        } finally {
            NODE.kubectl("delete", "pods", "--all", "--namespace=default");
            plugin.process().getOutputStream().close();
            plugin.process().waitFor();
            NODE.exec("umount", "--lazy", hostRoot + plugins);
        }
    }

    private static Pod gpuPod(String name) {
        return Nodes.pod(name, "nvidia.com/gpu", 1)
                .editSpec()
                .editFirstContainer()
                .withImage("localhost/pause:1")
                .withImagePullPolicy("Never")
                .endContainer()
                .endSpec()
                .build();
    }

    /** Returns their names, by the UUIDs of their GPUs. */
    private static Map<String, String> podOnEachGpu() {
        var uuids = new TreeMap<String, String>();
        for (String name : List.of("first", "second")) {
            Pod pod = gpuPod(name);
            String uid = NODE.client.resource(pod).create().getMetadata().getUid();
            await().until(() ->
                    "Running".equals(NODE.client.resource(pod).get().getStatus().getPhase()));
            String checkpoint = NODE.exec("cat", "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint");
            uuids.put(checkpoint.replaceFirst("(?s).*" + uid + ".*?(GPU-[0-9a-f-]+).*", "$1"), name);
        }
        return uuids;
    }

    private static void twoPodsAndAFault() {
        Map<String, String> uuids = podOnEachGpu();
        String stricken = uuids.get(StandInDriver.uuid(6));
        String spared = uuids.get(StandInDriver.uuid(5));

        NODE.exec("sh", "-c", "echo '4,1,1,-;NVRM: Xid (PCI:0000:06:00): 13, pid=1' >>" + hostRoot + "/dev/kmsg");

        await().untilAsserted(() -> assertThat(NODE.kubectl(
                        "get",
                        "events",
                        "--namespace=default",
                        "--field-selector=reason=GpuFailed",
                        "-o",
                        "jsonpath={.items[*].involvedObject.name}"))
                .isEqualTo(stricken));
        await().untilAsserted(() -> assertThat(NODE.kubectl("describe", "node", NODE.name))
                .containsPattern("GpuFault +True .*ResetRequired"));
        Function<String, String> ask =
                line -> Shell.run(Product.command(List.of(line.split(" ")), "--kubeconfig", NODE.kubeconfig), "")
                        .succeeded();
        assertThat(ask.apply("status " + NODE.name))
                .containsPattern("hold a failed GPU\\s+POD +GPU\\s+default/" + stricken + " +0000:06:00.0\\s+Pods");
        assertThat(ask.apply("explain pod default/" + stricken)).contains("GpuFailed on default/" + stricken);
        assertThat(ask.apply("explain pod default/" + spared)).doesNotContain("GpuFailed");
    }

    @Test
    @Order(7)
    void uninstallAndPruneLeaveTheNodeAsItWas() {
        ProcessBuilder prune = Product.command("prune", "--kubeconfig", NODE.kubeconfig);
        assertThat(Shell.run(prune, "").err()).contains("still runs");
        NODE.uninstall();
        assertThat(NODE.labels()).containsKey(LabelKeys.USABLE);

        Shell.run(prune, "").succeeded();

        assertThat(essentials(NODE.node())).isEqualTo(essentials(before));
    }

    private static List<Object> essentials(Node node) {
        return List.of(
                node.getMetadata().getLabels(),
                node.getMetadata().getAnnotations(),
                node.getSpec(),
                node.getStatus().getConditions().stream()
                        .map(NodeCondition::getType)
                        .toList());
    }
}
