package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.List;

/** The chart's policies in one cluster, and pods to try them with. */
record Admission(ControlPlane cluster, Chart chart) {
    /** In this copy of the chart the policies fail closed: Ignore would hide a mistake in an expression. */
    static Admission failingClosed(ControlPlane cluster, Path copy) {
        Shell.run("cp", "-R", Chart.FOLDER, copy.resolve("chart")).succeeded();
        Shell.run(
                        "find",
                        copy,
                        "-type",
                        "f",
                        "-exec",
                        "sed",
                        "-i",
                        "s/failurePolicy: Ignore/failurePolicy: Fail/",
                        "{}",
                        "+")
                .succeeded();
        return new Admission(cluster, new Chart(cluster.kubeconfig("admin"), copy.resolve("chart")));
    }

    void untouched(PodBuilder... pods) {
        for (PodBuilder pod : pods) {
            Shell.Result result = submit(pod);
            assertThat(result.succeeded()).doesNotContain("affinity", "steered");
            assertThat(result.err()).isEmpty();
        }
    }

    Shell.Result submit(PodBuilder pod) {
        return cluster.tryKubectl(
                cluster.client.getKubernetesSerialization().asYaml(pod.build()),
                "create",
                "--dry-run=server",
                "-o",
                "yaml",
                "-f",
                "-");
    }

    static PodBuilder onNode(String node, String resource) {
        return Nodes.pod("p", resource, 1).editSpec().withNodeName(node).endSpec();
    }

    static PodBuilder skipped(PodBuilder pod) {
        return pod.editMetadata()
                .addToLabels("gpuinventory.io/admission", "skip")
                .endMetadata();
    }

    /** Needs the controller that checks the types of each policy's expressions. */
    static void assertPoliciesAreWellTyped(KubernetesClient client) {
        List<ValidatingAdmissionPolicy> checked = await().until(
                        () -> client.resources(ValidatingAdmissionPolicy.class)
                                .list()
                                .getItems(),
                        policies -> policies.stream()
                                .allMatch(policy -> policy.getStatus() != null
                                        && policy.getMetadata()
                                                .getGeneration()
                                                .equals(policy.getStatus().getObservedGeneration())));
        assertThat(checked)
                .isNotEmpty()
                .allSatisfy(policy -> assertThat(
                                policy.getStatus().getTypeChecking().getExpressionWarnings())
                        .as(policy.getMetadata().getName())
                        .isEmpty());
    }
}
