package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.testing.Probed;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
class PruneIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    void itLeavesTheNodesAsTheyWereButNotWhileTheLabelsAreNeeded() {
        CLUSTER.installCrds();
        nodes.add("a", Probed.sketch("mi210", 1), Map.of());
        nodes.profile("p", "{builtFor: [gfx90a]}");
        Node bare = CLUSTER.client
                .resource(Nodes.node("b", Map.of(), new Taint("NoSchedule", "theirs", null, null)))
                .create();
        nodes.label("b", Probed.sketch("mi210", 1).without("/dev/kfd"));
        Daemon operator = CLUSTER.start("operator", "--taint-unusable");
        await().until(() ->
                nodes.taints("b").size() == 2 && nodes.selected("p").contains("a") && nodes.condition("b") != null);
        operator.stop();
        CLUSTER.client
                .resource(Nodes.pod("user", null, 0)
                        .editSpec()
                        .addToNodeSelector("profile.gpuinventory.io/p", "true")
                        .endSpec()
                        .build())
                .create();
        CLUSTER.client
                .resource(Nodes.pod("agent", null, 0)
                        .editMetadata()
                        .withLabels(Map.of(
                                "app.kubernetes.io/name", "gpu-inventory", "app.kubernetes.io/component", "labeller"))
                        .endMetadata()
                        .build())
                .create();

        assertThat(CLUSTER.run("prune").err()).hasLineCount(1).contains("default/agent");
        CLUSTER.kubectl("delete", "pod", "agent", "--force");
        assertThat(CLUSTER.run("prune").err()).hasLineCount(1).contains("default/user");
        assertThat(CLUSTER.run("prune", "--dry-run").succeeded())
                .contains("the taint, the condition", "Would prune 2 nodes");
        assertThat(nodes.selected("p")).containsExactly("a");
        CLUSTER.run("prune", "--force").succeeded();

        assertThat(nodes.get("b"))
                .extracting(node -> node.getMetadata().getLabels(), Node::getSpec, Node::getStatus)
                .containsExactly(bare.getMetadata().getLabels(), bare.getSpec(), bare.getStatus());
        assertThat(nodes.labels("a")).hasSize(2);
    }
}
