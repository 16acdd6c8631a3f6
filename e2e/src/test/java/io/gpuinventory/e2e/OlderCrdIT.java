package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A labeller that is upgraded before its CRD writes fields that the API server drops. */
class OlderCrdIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    void aFieldThatIsDroppedCausesNoWriteLoopAndNoWarningOfAFight(@TempDir Path root) throws IOException {
        installTheCrdWithoutTheActionOfAFinding();
        new DiskHost(root).with(Kmsg.logging(Probed.sketch("mi210", 2), Kmsg.AMD + "device lost from bus!"));
        nodes.add("ahead");
        Daemon labeller = CLUSTER.start("labeller", "--node-name", "ahead", "--host-root", root);
        labeller.awaitReady();

        // More changes than the labeller allows rewrites before it warns. In a write loop it would never come to rest.
        for (int change = 0; change < 6; change++) {
            boolean reserved = change % 2 == 0;
            CLUSTER.kubectl("annotate", "node", "ahead", "gpuinventory.io/ignore-gpus" + (reserved ? "=02:00.0" : "-"));
            nodes.awaitLabel("ahead", "usable", Boolean.toString(!reserved));
            CLUSTER.audit.awaitRest("labeller");
        }

        assertThat(nodes.inventory("ahead").getStatus().findings())
                .filteredOn(finding -> finding.reason().equals("GpuLost"))
                .singleElement()
                .satisfies(finding -> assertThat(finding.action()).isNull());
        assertThat(labeller.log()).doesNotContain("keeps changing");
    }

    private static void installTheCrdWithoutTheActionOfAFinding() throws IOException {
        JsonNode crd = new YAMLMapper()
                .readTree(Path.of("../crds/gpuinventories.gpuinventory.io.yaml").toFile());
        var finding = (ObjectNode) crd.at(
                "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/findings/items/properties");
        assertThat(finding.remove("action")).isNotNull();
        CLUSTER.tryKubectl(crd.toString(), "create", "-f", "-").succeeded();
        await().until(() -> CLUSTER.tryKubectl("", "get", "--raw=/apis/gpuinventory.io/v1alpha1/gpuinventories")
                        .exit()
                == 0);
    }
}
