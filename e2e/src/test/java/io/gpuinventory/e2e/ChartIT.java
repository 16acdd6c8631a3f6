package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The chart and the plain manifests, on an API server without MutatingAdmissionPolicy. No pod runs here. */
class ChartIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);
    private final Chart chart = new Chart(CLUSTER.kubeconfig("admin"));

    @BeforeEach
    void install() {
        chart.install("admission.mode=disabled");
        CLUSTER.awaitCrds();
    }

    @Test
    void theOperatorPassesPodSecurityRestricted() {
        CLUSTER.kubectl("create", "namespace", "strict");
        CLUSTER.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/warn=restricted");
        Function<String, String> warnings = component -> CLUSTER.tryKubectl(
                        CLUSTER.kubectl("get", component, "-n", Chart.NAMESPACE, "-o", "yaml")
                                .replace("namespace: gpu-inventory", "namespace: strict"),
                        "create",
                        "--dry-run=server",
                        "-f",
                        "-")
                .err();

        assertThat(warnings.apply("deployment")).isEmpty();
        assertThat(warnings.apply("daemonset")).contains("would violate PodSecurity");
    }

    @ParameterizedTest
    @MethodSource("io.gpuinventory.e2e.Releases#all")
    void theValuesOfAnEarlierReleaseInstallAlsoInThePlaceOfOurDefaults(Path release, @TempDir Path copy)
            throws IOException {
        Path values = release.resolve("values.yaml");
        Shell.run("cp", "-R", Chart.FOLDER, copy.resolve("chart")).succeeded();
        // That is what helm upgrade --reuse-values makes of them.
        Files.copy(values, copy.resolve("chart/values.yaml"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(new Chart(CLUSTER.kubeconfig("admin"), copy.resolve("chart")).install())
                .contains("deployed");
        assertThat(chart.installWith(values)).contains("deployed");
    }

    @Test
    void theApiServerTakesTheOptionalObjects() {
        chart.install(
                "networkPolicy.enabled=true",
                "operator.podDisruptionBudget.enabled=true",
                "operator.replicas=2",
                "commonLabels.team=ml",
                "operator.updateStrategy.type=RollingUpdate");

        assertThat(CLUSTER.kubectl("get", "networkpolicy,pdb", "-n", Chart.NAMESPACE, "-l", "team=ml", "-o", "name"))
                .hasLineCount(2);
    }

    @Test
    void viewersCanReadOurKinds() {
        await().until(() ->
                CLUSTER.kubectl("get", "clusterrole", "view", "-o", "yaml").contains("gpuprofiles"));
    }

    @Test
    void theLabellersTokenWritesItsOwnLabelsAndInventoryAndNothingElse(@TempDir Path root) throws IOException {
        nodes.add("mine");
        nodes.add("theirs", Probed.sketch("l4", 1), Map.of());
        Path bound = CLUSTER.labellerKubeconfig("mine");
        Path unbound = CLUSTER.credentials.writeKubeconfig("unbound", CLUSTER.token("gpu-inventory-labeller"));
        BiFunction<Path, String, String> refusal =
                (kubeconfig, line) -> CLUSTER.tryKubectl("", "--kubeconfig", kubeconfig, List.of(line.split(" ")))
                        .err();
        await().until(() ->
                refusal.apply(bound, "label node theirs a=b --dry-run=server").contains("may not write about theirs"));
        new DiskHost(root).with(Probed.sketch("raphael", 1));

        Shell.Result own = Shell.run(
                Product.command(
                        "labeller", "--once", "--node-name", "mine", "--host-root", root, "--kubeconfig", bound),
                "");

        assertThat(own.err()).doesNotContain("WARN");
        assertThat(nodes.labels("mine")).containsEntry(LabelKeys.ARCH, "gfx1036");
        assertThat(nodes.inventory("mine").getStatus().gpus()).hasSize(1);
        assertThat(refusal.apply(bound, "label node mine gpuinventory.io/arch-"))
                .isEmpty();
        Map.of(
                        "label node theirs gpuinventory.io/x=y", "may not write about theirs",
                        "delete gpuinventory theirs", "may not write about theirs",
                        "label node mine example.com/x=y", "only labels under gpuinventory.io/",
                        "label node mine kubernetes.io/os-", "only labels under gpuinventory.io/",
                        "label node mine profile.gpuinventory.io/p=true", "only labels under gpuinventory.io/",
                        "taint node mine a=b:NoSchedule", "nothing of its Node but labels",
                        "annotate node mine gpuinventory.io/allow-arch=gfx1036", "nothing of its Node but labels",
                        "patch gpuinventory mine --type=merge -p {\"metadata\":{\"finalizers\":[\"a.b/c\"]}}",
                                "no finalizer",
                        "delete node mine", "forbidden")
                .forEach((line, why) ->
                        assertThat(refusal.apply(bound, line)).as(line).contains(why));
        try (KubernetesClient labeller = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(bound.toFile()))
                .build()) {
            assertThatThrownBy(() -> new JsonPatch()
                            .remove("/status/gpus")
                            .applyToStatus(labeller, GpuInventory.of("theirs", null)))
                    .hasMessageContaining("may not write about theirs");
            assertThatThrownBy(() ->
                            labeller.resource(GpuInventory.of("other", null)).create())
                    .hasMessageContaining("may not write about other");
        }
        assertThat(refusal.apply(unbound, "label node mine gpuinventory.io/x=y"))
                .contains("must be bound to a pod");
    }

    @Test
    void withoutTheApiEnforceModeSaysThatItOnlyWarnsOfUnpinnedPods() {
        assertThat(chart.install("admission.mode=enforce")).contains("no MutatingAdmissionPolicy");
    }

    @Test
    void crdsAndUsersObjectsSurviveAnUninstallAndThePlainManifestsInstallAndEnforce() {
        nodes.profile("kept", "{minCount: 2}");
        chart.uninstall();
        assertThat(CLUSTER.kubectl("get", "gpuprofile")).contains("kept");

        CLUSTER.kubectl("apply", "-f", "../deploy/install.yaml");
        CLUSTER.kubectl("apply", "-f", "../deploy/enforce.yaml");

        assertThat(CLUSTER.kubectl("get", "validatingadmissionpolicybinding", "gpu-inventory-amd-reject", "-o", "yaml"))
                .contains("- Deny");
        CLUSTER.kubectl("delete", "-f", "../deploy/install.yaml", "-l", "app.kubernetes.io/name=gpu-inventory");
        assertThat(CLUSTER.kubectl("get", "gpuprofile")).contains("kept");
        CLUSTER.kubectl("delete", "crd", "--all");
    }
}
