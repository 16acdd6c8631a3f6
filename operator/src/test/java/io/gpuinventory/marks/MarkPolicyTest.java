package io.gpuinventory.marks;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeView;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MarkPolicyTest {
    private static final String LABEL = LabelKeys.PROFILE_PREFIX + "p";
    private static final MarkPolicy BOTH = new MarkPolicy(true, "starting");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpus: [{id: x, vendor: amd, usable: 'True'}]                     | true  | theirs
            gpus: [{id: x, vendor: amd, usable: Unknown}]                    | true  | theirs starting
            gpus: [{id: x, vendor: amd, usable: 'False'}]                    | false | theirs starting gpuinventory.io/unusable
            gpus: [{id: x, vendor: amd, usable: 'False', integrated: true}]  | false | theirs starting
            gpus: [{id: x, vendor: amd, usable: 'False'}], graceUntil: soon  | true  | theirs starting
            host: {}                                                         | false | theirs
            """)
    void labelsAndTaintsFollowTheVerdict(String status, boolean keepsLabel, String taints) {
        NodeMarks marks = new TestLedger(BOTH, Cluster.join(marked(), status))
                .profile("p", "")
                .marks("a");

        assertThat(marks.profileLabels().containsKey(LABEL)).isEqualTo(keepsLabel);
        assertThat(marks.taints()).map(Taint::getKey).containsExactly(taints.split(" "));
    }

    @Test
    void anUnknownNodeDoesNotGainALabel() {
        GpuNode node = Cluster.join(Cluster.node("a"), "gpus: [{id: x, vendor: amd, usable: Unknown}]");

        assertThat(new TestLedger(node).profile("p", "").marks("a").profileLabels())
                .isEmpty();
    }

    @Test
    void withoutAnInventoryOnlyTheLabelsOfDeletedProfilesGo() {
        NodeView node = NodeView.of(marked().build());
        TestLedger books = new TestLedger(BOTH, new GpuNode(node, null, List.of())).profile("p", "");

        assertThat(books.marks("a")).isEqualTo(NodeMarks.on(node));
        books.ledger.profileDeleted("p");
        assertThat(books.marks("a").profileLabels()).isEmpty();
    }

    @Test
    void aProfileThatCannotBeReadChangesNoLabel() {
        TestLedger books = new TestLedger(Cluster.join(marked(), "gpus: [{id: x, vendor: amd, usable: 'True'}]"))
                .profile("p", "vendors: [intel]");

        assertThat(books.marks("a").profileLabels()).containsKey(LABEL);
        assertThat(books.status("p").conditions().get(0).message()).contains("'intel' in vendors");
    }

    @ParameterizedTest
    @CsvSource({"DriverNotLoaded,0,true", "DriverNotLoaded,-900,false", "DriverNotLoaded,86400,false", "GpuLost,0,false"
    })
    void aDriverMayLoadLateForFifteenMinutesAfterABoot(String reason, long bootedAt, boolean kept) {
        TestLedger books = new TestLedger(Cluster.join(
                        marked(),
                        "host: {bootedAt: '" + Instant.ofEpochSecond(bootedAt) + "'}, gpus: ["
                                + Cluster.sick("sm_90", reason) + "]"))
                .profile("p", "builtFor: [sm_90], minCount: 2");

        books.now = Instant.ofEpochSecond(899);
        assertThat(books.marks("a").profileLabels().containsKey(LABEL)).isEqualTo(kept);
        assertThat(books.status("p").hints()).hasSize(kept ? 1 : 0);
        books.now = Instant.ofEpochSecond(900);
        assertThat(books.settle().urgentNodes).hasSize(kept ? 1 : 0);
        assertThat(books.marks("a").profileLabels()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", arch: gfx1036"})
    void aCertainMismatchBeatsAnUnknown(String arch) {
        String igpu = "gpus: [{id: i, vendor: amd, usable: Unknown, integrated: true" + arch + "}, ";
        NodeBuilder node = marked().editStatus()
                .addToAllocatable("nvidia.com/gpu", new Quantity("1"))
                .addToAllocatable("amd.com/gpu", new Quantity("1"))
                .endStatus();
        TestLedger books = new TestLedger(Cluster.join(node, igpu + Cluster.gpus("sm_90", 1, 1, "") + "]"))
                .profile("p", "builtFor: [sm_90]");

        assertThat(books.status("p").hints()).map(Hint::resourceName).containsExactly("nvidia.com/gpu");
        assertThat(books.put(Cluster.join(node, igpu + Cluster.sick("sm_90", "GpuLost") + "]"))
                        .marks("a")
                        .profileLabels())
                .isEmpty();
    }

    private static NodeBuilder marked() {
        return Cluster.node("a")
                .editMetadata()
                .addToLabels(LABEL, "true")
                .endMetadata()
                .editSpec()
                .withTaints(
                        new Taint("NoSchedule", "theirs", null, null), new Taint("NoSchedule", "starting", null, null))
                .endSpec();
    }
}
