package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The questions of whoever is on call, and of a tenant, each as one command on a mixed fleet. */
class OnCallIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String AMD = "amd.com/gpu";
    private static final String ANYWHERE = "hostname: any";

    @TempDir
    static Path folder;

    private static Path viewer;

    @BeforeAll
    static void makeFleet() throws IOException {
        new Chart(CLUSTER.kubeconfig("admin")).install();
        CLUSTER.awaitCrds();
        Supplier<Sketch> h100 = () -> Probed.sketch("h100", 8)
                .nvidiaDriver("580.95.05", 13000)
                .reply("nvmlDeviceGetSerial/3", 0, "1650123456789");
        for (String name : List.of("h100-a", "h100-b", "h100-c")) {
            NODES.add(name, h100.get(), Map.of(NVIDIA, 8));
        }
        NODES.label(
                "h100-c",
                h100.get().reply("nvmlDeviceGetMemoryInfo/3", 15, ""),
                Clock.offset(Clock.systemUTC(), Duration.ofHours(-9)));
        NODES.add("l4", Probed.sketch("l4", 1).nvidiaDriver("535.230.02", 12020), Map.of(NVIDIA, 1));
        for (String name : List.of("mi-a", "mi-b", "mi-c")) {
            NODES.add(name, Probed.sketch("mi300x", 2), Map.of(AMD, 2));
        }
        NODES.add("ryzen", Probed.sketch("raphael", 1), Map.of(AMD, 1));
        NODES.add("cpu", new Sketch(), Map.of());
        NODES.profile("eight", "{minCount: 8, vendors: [nvidia], minMemory: 70G}");
        NODES.profile("cuda13", "{cudaVersion: '13.0'}");
        for (String team : List.of("research", "tenant")) {
            CLUSTER.kubectl("create", "namespace", team);
            await().until(() -> CLUSTER.client
                            .serviceAccounts()
                            .inNamespace(team)
                            .withName("default")
                            .get()
                    != null);
        }
        hold("research", "train", "h100-b", 6);
        hold("tenant", "web", "l4", 1);
        CLUSTER.keep(CLUSTER.startChartsOperator());

        CLUSTER.kubectl(
                "create",
                "clusterrolebinding",
                "tenant",
                "--clusterrole=gpu-inventory-viewer",
                "--serviceaccount=tenant:default");
        CLUSTER.kubectl(
                "create",
                "rolebinding",
                "tenant",
                "-n",
                "tenant",
                "--clusterrole=view",
                "--serviceaccount=tenant:default");
        viewer = CLUSTER.credentials.writeKubeconfig(
                "tenant",
                CLUSTER.kubectl("create", "token", "default", "-n", "tenant").strip());
        await().until(() -> NODES.pools().size() == 4
                && NODES.selected("cuda13").size() == 3
                && NODES.profileStatus("cuda13").freeDevices() == 17
                && NODES.profileStatus("eight").podsThatFit() == 1);
    }

    @Test
    void whatIsBrokenSinceWhenAndWhatMendsIt() {
        String status = CLUSTER.run("status").succeeded();

        assertThat(status)
                .startsWith("30 of 32 GPUs usable, on 8 nodes.")
                .containsPattern("GpuLost +on h100-c +for 9h\n.*\n  Fix: ")
                .containsPattern("Fix: .*node ryzen gpuinventory.io/allow-arch=gfx1036")
                .containsPattern("h100\\S+ +3 +24 +23 +\\[###\\.{7}\\] +17 of 23 +8")
                .containsPattern("cuda13 +3 +17 +17 +0 +DriverTooOld on 1 node")
                .doesNotContain("<node>", "\u001b");
        assertThat(CLUSTER.kubectl("get", "gpuprofile", "cuda13")).contains("DriverTooOld");
    }

    @Test
    void whichCardDoISendBack() {
        assertThat(CLUSTER.ask("status H100-C"))
                .containsPattern("1650123456789 .* no: GpuLost")
                .contains("The card: serial 1650123456789");
        assertThat(CLUSTER.ask("status h100-b")).containsPattern("research/train +6 of nvidia.com/gpu");
    }

    @Test
    void whatChangedLastNight() {
        assertThat(CLUSTER.ask("status --since 12h")).containsPattern("9h +h100-c +Began +GpuLost +0000:");
        assertThat(CLUSTER.ask("status --since 8h")).doesNotContain("GpuLost");
    }

    @Test
    void whichNodesRunThisDriver() {
        assertThat(CLUSTER.ask("status --driver 580").lines().skip(1).map(line -> line.split(" ")[0]))
                .containsExactly("h100-a", "h100-b", "h100-c");
        assertThat(CLUSTER.kubectl("get", "gpuinventory", "-o", "wide"))
                .containsPattern("(?m)^l4 .* 535.230.02 +Healthy")
                .containsPattern("(?m)^h100-c .* Unhealthy");
    }

    @Test
    void whatIsFreeAndWhoHoldsTheRest() throws IOException {
        assertThat(CLUSTER.ask("status --holders"))
                .containsPattern("17 of 23 +research +6 +train")
                .containsPattern("0 of 1 +tenant +1 +web");
        assertThat(json("status --holders -o json")
                        .at("/pools/0/namespaces/0/pods/0/node")
                        .asText())
                .isEqualTo("h100-b");
        assertThat(json("status -o json").at("/problems/0/nodes/0").asText()).isEqualTo("h100-c");
        assertThat(json("status l4 -o json").at("/pods/0/pod").asText()).isEqualTo("web");
    }

    @Test
    void willThisJobOfTwoTimesEightGpusStartNow() {
        String job = Manifests.workload("Job", "big", 2, NVIDIA, 8, ANYWHERE);
        String answer = Shell.run(
                        Product.command("explain", "-f", "-", "--kubeconfig", CLUSTER.kubeconfig("admin")), job)
                .succeeded();

        assertThat(answer.lines().findFirst().orElseThrow())
                .isEqualTo(
                        "job default/big  1 of 2 pods fit.  NoFreeDevices: All GPUs on the 2 matching nodes are in use.");
        assertThat(answer)
                .contains(
                        "Fits  1 node: h100-a",
                        "May fail on  1 node: h100-c",
                        "4 nodes with another vendor's GPUs: mi-a",
                        "1 node with no GPU: cpu");
    }

    @ParameterizedTest
    @CsvSource({
        "Deployment,deploy,3 of 4",
        "StatefulSet,sts,3 of 4",
        "DaemonSet,daemonset,3 of 9",
        "Job,job,3 of 4",
        "CronJob,cronjobs,3 of 4"
    })
    void eachKindOfWorkloadHasItsReplicasCounted(String kind, String word, String fit) {
        CLUSTER.apply(Manifests.workload(kind, "four", 4, AMD, 2, ANYWHERE));

        assertThat(CLUSTER.ask("explain " + word + "/four")).contains(fit + " pods fit.");
    }

    @Test
    void aFileMayHoldSeveralDocumentsAListAndTheProfileThatItsPodsSelect() throws IOException {
        Path file = Files.writeString(
                folder.resolve("all.yaml"),
                "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Service, metadata: {name: s}}]\n---\n"
                        + Nodes.profileYaml("fresh", "{builtFor: [sm_89]}")
                        + Manifests.workload(
                                "Deployment",
                                "selects",
                                1,
                                NVIDIA,
                                1,
                                "nodeSelector: {profile.gpuinventory.io/fresh: 'true'}")
                        + Manifests.workload(
                                "Deployment",
                                "typo",
                                1,
                                NVIDIA,
                                1,
                                "nodeSelector: {profile.gpuinventory.io/frehs: 'true'}"));

        String answer = CLUSTER.ask("explain -f " + file);

        assertThat(answer)
                .contains(
                        "gpuprofile fresh  1 of 4 GPU nodes can run it.",
                        "default/selects  0 of 1 pod fits.  NoFreeDevices",
                        "Skipped: Service")
                .containsOnlyOnce("There is no GpuProfile named frehs")
                .containsOnlyOnce("Did you mean fresh?");
    }

    @Test
    void aViewersTokenGetsAnswersThatNameWhatItCouldNotSee() throws IOException {
        Path job = Files.writeString(
                folder.resolve("job.yaml"),
                Manifests.workload(
                        "Job", "big", 4, NVIDIA, 8, "nodeSelector: {profile.gpuinventory.io/cuda13: 'true'}"));
        Function<String, String> tenant =
                line -> CLUSTER.call(viewer, line + " -n tenant").succeeded().replace("\n  ", " ");

        assertThat(tenant.apply("status"))
                .contains("GpuLost  on h100-c", "17 of 23")
                .doesNotContain("Not seen");
        assertThat(tenant.apply("status --holders"))
                .containsPattern("tenant +1 +web")
                .contains("17 of 23", "You may not read other namespaces' pods")
                .doesNotContain("research");
        assertThat(tenant.apply("status h100-c")).contains("serial 1650123456789");
        assertThat(tenant.apply("explain -f " + job)).contains("At most 2 of 4 pods fit.", "You may not read Nodes");
        assertThat(tenant.apply("explain pod web")).contains("1 of 1 pod fits.");

        CLUSTER.kubectl(
                "create",
                "clusterrolebinding",
                "full",
                "--clusterrole=gpu-inventory-explain",
                "--serviceaccount=research:default");
        Path full = CLUSTER.credentials.writeKubeconfig(
                "research",
                CLUSTER.kubectl("create", "token", "default", "-n", "research").strip());
        await().untilAsserted(
                        () -> assertThat(CLUSTER.call(full, "explain -f " + job).out())
                                .contains("  1 of 4 pods fit.")
                                .doesNotContain("Not seen"));
    }

    @Test
    void someoneWithoutTheRoleIsToldWhichToAskFor() throws IOException {
        Path nobody = CLUSTER.credentials.writeKubeconfig(
                "nobody", CLUSTER.kubectl("create", "token", "default").strip());

        assertThat(Shell.run(Product.command("status", "--kubeconfig", nobody), "")
                        .err())
                .hasLineCount(1)
                .contains("gpu-inventory-viewer");
    }

    @Test
    void theArchivesLinkIsAKubectlPlugin(@TempDir Path unpacked) {
        Shell.run("sh", "-c", "tar -xzf ../cli/target/gpu-inventory-*.tar.gz -C \"$0\"", unpacked)
                .succeeded();
        var kubectl = new ProcessBuilder(Binaries.of("kubectl").toString(), "gpu-inventory", "status", "l4");
        kubectl.environment().merge("PATH", ":" + unpacked.resolve("gpu-inventory/bin"), String::concat);
        kubectl.environment().put("KUBECONFIG", CLUSTER.kubeconfig("admin").toString());

        assertThat(Shell.run(kubectl, "").succeeded()).startsWith("l4  Ready");
    }

    private static JsonNode json(String line) throws IOException {
        return new ObjectMapper()
                .readTree(CLUSTER.call(CLUSTER.kubeconfig("admin"), line).succeeded());
    }

    private static void hold(String namespace, String name, String node, int count) {
        CLUSTER.client
                .resource(Nodes.pod(name, NVIDIA, count)
                        .editMetadata()
                        .withNamespace(namespace)
                        .endMetadata()
                        .editSpec()
                        .withNodeName(node)
                        .endSpec()
                        .build())
                .create();
    }
}
