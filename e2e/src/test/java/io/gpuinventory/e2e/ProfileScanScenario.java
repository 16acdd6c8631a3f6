package io.gpuinventory.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.luben.zstd.Zstd;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

/** Profiles that name an image, with their scan Jobs on the real kubelet. */
record ProfileScanScenario(RealNode node, String hostRoot) {
    /** The node has an H200 and an MI210. The registry listens on the node's own address, which only its pods reach. */
    void run(Path folder) throws Exception {
        if (!node.exec("sh", "-c", "ls -d " + folder + " || true").contains(folder.toString())) {
            Needs.skip("a node that shares this machine's files");
        }
        String address = node.kubectl(
                "get", "node", node.name, "-o", "jsonpath={.status.addresses[?(@.type=='InternalIP')].address}");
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
                node.kubectl(
                        "create",
                        "secret",
                        "generic",
                        "login",
                        "--type=kubernetes.io/dockerconfigjson",
                        "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
                node.install(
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
                node.kubectl("delete", "gpuprofiles", "--all");
            }
        }
        await().until(() ->
                LabelKeys.under(LabelKeys.PROFILE_PREFIX, node.labels()).isEmpty());
    }

    private void scansWithTlsACacheAndAProxy(ImageRegistry registry, String address) throws Exception {
        String host = address + ":5002";
        byte[] shared =
                new Tar().file("libtorch_cuda.so", Code.cuda("sm_90 sm_100")).gzip();
        byte[] added = new Tar().empty("added").gzip();
        registry.push("app", "1", Oci.of(shared));
        registry.push("app", "2", Oci.of(shared, added));
        node.exec("install", "-d", "-o", "65532", "/var/lib/scan-cache");
        node.client.load(new ByteArrayInputStream("""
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
        node.kubectl(
                "create",
                "secret",
                "generic",
                "tls-login",
                "--type=kubernetes.io/dockerconfigjson",
                "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
        Daemon secure = registry.serveWithTls(
                host, List.of(System.getenv("E2E_NODE_EXEC").split(" ")));
        try {
            node.install(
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
                node.client
                        .resource(Nodes.profileYaml("app", "{image: '" + image + "'}"))
                        .serverSideApply();
                await().untilAsserted(
                                () -> assertThat(node.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status}"))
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

    private void scans(String host, String down, String digest) {
        String label = LabelKeys.PROFILE_PREFIX + "app";
        BiConsumer<String, String> name = (image, reason) -> {
            node.client
                    .resource(Nodes.profileYaml("app", "{steerPods: true, image: '" + image + "'}"))
                    .serverSideApply();
            await().untilAsserted(() -> assertThat(
                            node.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status.conditions[0].reason}"))
                    .isEqualTo(reason));
        };
        List<Job> jobs = new CopyOnWriteArrayList<>();
        try (var unused =
                node.client.resources(Job.class).inNamespace(Chart.NAMESPACE).watch(Nodes.watcher(jobs::add))) {
            name.accept(host + "/app:hopper", "NodesMatch");
        }
        await().until(() -> node.labels().containsKey(label));
        assertThat(node.kubectl("get", "gpuprofile", "app", "-o", "jsonpath={.status.image}"))
                .contains(digest, "sm_90");
        assertThat(jobs.get(0).getSpec().getTemplate().getSpec().getAutomountServiceAccountToken())
                .isFalse();
        node.kubectl("create", "namespace", "strict");
        node.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted");
        Pod scan = new PodBuilder()
                .withNewMetadata()
                .withName("scan")
                .withNamespace("strict")
                .endMetadata()
                .withSpec(jobs.get(0).getSpec().getTemplate().getSpec())
                .build();
        await().ignoreExceptions()
                .until(() -> node.client.resource(scan).dryRun().create() != null);

        if (node.kubectl("api-resources", "-o", "name").contains("mutatingadmissionpolicies")) {
            node.kubectl(
                    "patch",
                    "node",
                    node.name,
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
            await().until(() -> node.client
                    .resource(pod)
                    .dryRun()
                    .create()
                    .getSpec()
                    .getNodeSelector()
                    .containsKey(label));
            node.client.resource(pod).create();
            await().until(() ->
                    node.name.equals(node.client.resource(pod).get().getSpec().getNodeName()));
            node.client.resource(pod).delete();
        } else {
            System.err.println("SKIPPED: steering a pod, which needs MutatingAdmissionPolicy");
        }

        name.accept(down + "/app:hopper", "RegistryUnreachable");
        name.accept("elsewhere.test/app:hopper", "RegistryNotAllowed");
        node.kubectl("delete", "secret", "login");
        name.accept(host + "/app:volta", "RegistryRefused");
        assertThat(node.labels()).containsKey(label);

        node.kubectl(
                "create",
                "secret",
                "generic",
                "login",
                "--type=kubernetes.io/dockerconfigjson",
                "--from-literal=.dockerconfigjson=" + ImageRegistry.dockerConfig(host));
        name.accept("docker://" + host + "/app:volta", "NoNodeMatches");
        await().until(() -> !node.labels().containsKey(label)
                && node.kubectl("get", "jobs", "-o", "name").isEmpty());
        assertThat(Shell.run(
                                Binaries.of("kubectl"),
                                "--kubeconfig",
                                node.kubeconfig,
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
}
