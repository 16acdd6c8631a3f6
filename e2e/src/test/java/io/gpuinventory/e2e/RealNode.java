package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/**
 * A one-node cluster with a real kubelet that has our image, as named by E2E_KUBECONFIG, E2E_IMAGE, and E2E_NODE_EXEC,
 * a command that runs its arguments on the node. The user's own kubeconfig is never used.
 */
final class RealNode implements BeforeAllCallback, AfterAllCallback {
    static final String HOST_ROOT = "/var/lib/gpu-inventory-test";
    static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

    Path kubeconfig;
    KubernetesClient client;
    String name;

    @Override
    public void beforeAll(ExtensionContext context) {
        if (System.getenv("E2E_KUBECONFIG") == null) {
            Needs.skip("a cluster with a real kubelet: see CONTRIBUTING.md");
        }
        Patience.set();
        kubeconfig = Path.of(System.getenv("E2E_KUBECONFIG"));
        client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
                .build();
        List<Node> nodes = client.nodes().list().getItems();
        assertThat(nodes).as("a throwaway cluster of one node").hasSize(1);
        name = nodes.get(0).getMetadata().getName();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (client != null) {
            new Chart(kubeconfig).uninstall();
            exec("rm", "-rf", HOST_ROOT);
            client.close();
        }
    }

    /** Returns when the new pods are Ready. */
    void install(String... settings) {
        installImage(System.getenv("E2E_IMAGE"), settings);
    }

    void installImage(String image, String... settings) {
        int colon = image.lastIndexOf(':');
        new Chart(kubeconfig)
                .install(Stream.concat(
                                Stream.of(
                                        "image.repository=" + image.substring(0, colon),
                                        "image.tag=" + image.substring(colon + 1),
                                        "image.pullPolicy=Never"),
                                Stream.of(settings))
                        .toArray(String[]::new));
        Stream.of("daemonset/gpu-inventory-labeller", "deployment/gpu-inventory-operator")
                .forEach(workload -> kubectl("rollout", "status", "--timeout=180s", workload));
    }

    /** Returns when the pods are gone. */
    void uninstall() {
        new Chart(kubeconfig).uninstall();
        // A test that failed may have left one, and must not fail the next test too.
        kubectl("delete", "jobs", "--all");
        await().until(() ->
                client.pods().inNamespace(Chart.NAMESPACE).list().getItems().isEmpty());
    }

    /** Puts a host root on the node, and returns its place there. */
    String upload(DiskHost host) {
        Shell.run(
                        "sh",
                        "-c",
                        "tar -C \"$0\" -cf - . | $E2E_NODE_EXEC sh -c \"rm -rf $1 && mkdir -p $1 && tar -C $1 -xpf - && chmod 755 $1\"",
                        host.root(),
                        HOST_ROOT)
                .succeeded();
        return HOST_ROOT;
    }

    /** A new host root with two GPUs, and a stand-in device plugin that offers them. */
    void withTwoGpus(Path root, String bootId, Executable test) throws Throwable {
        if (!exec("sh", "-c", "ls -d " + root + " && /usr/bin/python3 -c 'import grpc' && echo found || true")
                .contains("found")) {
            Needs.skip("a node that shares this machine's files, and Debian's python3-grpcio");
        }
        var host = new DiskHost(root.resolve("host")).file("/dev/kmsg", "");
        Optional.ofNullable(bootId).ifPresent(id -> host.file(BOOT_ID, id));
        Files.createDirectories(host.at("/run"));
        new StandInDriver(host).h200(5).h200(6);
        String plugins = "/var/lib/kubelet/device-plugins";
        Files.createDirectories(host.at(plugins));
        uninstall();
        kubectl("delete", "gpuinventories", "--all");
        String hostRoot = upload(host);
        exec("mount", "--bind", "-o", "ro", plugins, hostRoot + plugins);
        var plugin = new Daemon(
                new ProcessBuilder(Shell.words(
                        List.of(System.getenv("E2E_NODE_EXEC").split(" ")),
                        "/usr/bin/python3",
                        Path.of("src/test/resources/device-plugin.py").toAbsolutePath(),
                        StandInDriver.uuid(5),
                        StandInDriver.uuid(6))),
                root.resolve("plugin.log"));
        try {
            test.execute();
        } finally {
            kubectl("delete", "pods", "--all", "--namespace=default");
            plugin.process().getOutputStream().close();
            plugin.process().waitFor();
            exec("umount", "--lazy", hostRoot + plugins);
        }
    }

    String exec(Object... command) {
        return Shell.run(List.of(System.getenv("E2E_NODE_EXEC").split(" ")), List.of(command))
                .succeeded();
    }

    String kubectl(Object... arguments) {
        return Shell.run(
                        Binaries.of("kubectl"),
                        "--kubeconfig",
                        kubeconfig,
                        "--cache-dir",
                        "target/kubectl-cache",
                        "--namespace",
                        Chart.NAMESPACE,
                        List.of(arguments))
                .succeeded();
    }

    Node node() {
        return client.nodes().withName(name).get();
    }

    Map<String, String> labels() {
        return node().getMetadata().getLabels();
    }
}
