package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.agent.Agent;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.view.PodView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the README and the getting-started guide in the unpacked archive, on a real control plane. There is no kubelet,
 * so the test runs the chart's operator, two labellers and the scan Jobs, and ends the pods that are deleted.
 */
class GuideIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane(
                    "--feature-gates=MutatingAdmissionPolicy=true",
                    "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
            .fromVersion(34);

    private static final Path README = Product.HOME.resolve("README.md");
    private static final Path GUIDE = Product.HOME.resolve("docs/getting-started.md");
    private static final List<AutoCloseable> RUNNING = new ArrayList<>();

    @TempDir
    static Path folder;

    private static ImageRegistry registry;
    private Daemon operator;

    @BeforeAll
    static void push() throws Exception {
        registry = new ImageRegistry(Files.createDirectory(folder.resolve("registry")));
        RUNNING.add(registry);
        registry.push(
                "model",
                "1",
                Oci.of(new Tar()
                        .file("usr/lib/libtorch_cuda.so", Code.cuda("sm_90"))
                        .gzip()));
        Files.writeString(folder.resolve("config.json"), ImageRegistry.dockerConfig(registry.host));
        RUNNING.add(new ScanJobRunner(CLUSTER, folder));
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable each : RUNNING) {
            each.close();
        }
    }

    @Test
    void theReadmeShowsWhatItsCommandsPrint() throws IOException {
        assertThat(ConsoleStep.of(README)).isNotEmpty().allSatisfy(this::check);
    }

    @Test
    void theReadmesCommandsForAClusterAreThoseOfTheGuide() throws IOException {
        assertThat(Pattern.compile("(?ms)^(helm|kubectl) .*?(?<!\\\\)$")
                        .matcher(Files.readString(README))
                        .results())
                .map(found -> found.group())
                .isNotEmpty()
                .isSubsetOf(
                        ConsoleStep.of(GUIDE).stream().map(ConsoleStep::command).toList());
    }

    @Test
    void theGuideLeadsFromAnEmptyClusterToASteeredPodAndARepairedNode() throws IOException {
        List<ConsoleStep> steps = ConsoleStep.of(GUIDE);
        assertThat(steps).hasSizeGreaterThan(15);
        for (ConsoleStep step : steps) {
            check(step);
            if (step.command().startsWith("helm install")) {
                CLUSTER.awaitCrds();
                startLabeller("gpu-1", "h100", 8);
                startLabeller("gpu-2", "t4", 4);
            }
            if (step.command().startsWith("helm")) {
                if (operator != null) {
                    operator.stop();
                }
                operator = CLUSTER.startDeployedOperator();
            }
            if (step.command().contains(GpuImage.STEER_LABEL)) {
                awaitTheGate();
            }
        }
    }

    /** A command that only reads is repeated until it gives the page's output, as a person would do. */
    private void check(ConsoleStep step) {
        Runnable once = () -> {
            String output = run(step.command());
            assertThat(step.matches(output))
                    .as("$ %s%n%s", step.command(), output)
                    .isTrue();
        };
        if (step.command().matches("kubectl .*\\bget .*|gpu-inventory status")) {
            await().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
                endDeletedPods();
                once.run();
            });
        } else {
            once.run();
        }
    }

    private static String run(String command) {
        ProcessBuilder shell = Product.program(
                        Path.of("/bin/sh"),
                        "-c",
                        "exec 2>&1\n"
                                + command.replace("REGISTRY_HOST", "http://REGISTRY")
                                        .replace("REGISTRY", registry.host))
                .directory(Product.HOME.toFile());
        shell.environment()
                .putAll(Map.of(
                        "PATH",
                        Product.HOME + "/bin:" + Binaries.of("kubectl").getParent() + ":"
                                + Binaries.of("helm").getParent() + ":" + System.getenv("PATH"),
                        "KUBECONFIG",
                        CLUSTER.kubeconfig("admin").toString(),
                        "KUBECACHEDIR",
                        folder + "/kubectl",
                        "DOCKER_CONFIG",
                        folder.toString(),
                        "GPU_INVENTORY_PLAIN_HTTP",
                        "true"));
        Shell.Result result = Shell.run(shell, "");
        return (result.out() + (result.exit() == 0 ? "" : "exit " + result.exit())).replace(registry.host, "REGISTRY");
    }

    private static void startLabeller(String name, String model, int count) {
        CLUSTER.client
                .resource(new NodeBuilder(Nodes.node(name, Map.of("nvidia.com/gpu", count)))
                        .editStatus()
                        .withNewNodeInfo()
                        .withBootID(name)
                        .endNodeInfo()
                        .endStatus()
                        .build())
                .create();
        Sketch machine =
                Probed.sketch(model, count).nvidiaDriver("580.95.05", 13000).file(RealNode.BOOT_ID, name);
        var agent = new Agent(
                Labeller.find(CLUSTER.client, Probes.of(machine.machine(), null), name, Clock.systemUTC()),
                Agent.PROBE_INTERVAL,
                Agent.TICK);
        RUNNING.add(agent);
        new Thread(() -> assertDoesNotThrow(agent::run)).start();
    }

    /** The API server takes a moment to load a policy, which a person who types does not notice. */
    private static void awaitTheGate() {
        await().ignoreExceptions()
                .until(() -> PodView.isHeld(CLUSTER.client
                        .resource(Nodes.pod("probe", "nvidia.com/gpu", 1)
                                .editMetadata()
                                .withNamespace("ml")
                                .endMetadata()
                                .build())
                        .dryRun()
                        .create()
                        .getSpec()));
    }

    private static void endDeletedPods() {
        CLUSTER.client.pods().inNamespace("ml").list().getItems().stream()
                .filter(pod -> pod.getMetadata().getDeletionTimestamp() != null)
                .forEach(pod -> CLUSTER.client.resource(pod).withGracePeriod(0).delete());
    }
}
