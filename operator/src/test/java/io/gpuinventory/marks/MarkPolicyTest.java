package io.gpuinventory.marks;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeView;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        GpuNode node = Cluster.join(marked(), status);

        NodeMarks marks = BOTH.wanted(node.node(), node, profile(ProfileSpec.ANY, node));

        assertThat(marks.profileLabels().containsKey(LABEL)).isEqualTo(keepsLabel);
        assertThat(marks.taints()).map(Taint::getKey).containsExactly(taints.split(" "));
    }

    @Test
    void anUnknownNodeDoesNotGainALabel() {
        GpuNode node = Cluster.join(Cluster.node("a"), "gpus: [{id: x, vendor: amd, usable: Unknown}]");

        assertThat(BOTH.wanted(node.node(), node, profile(ProfileSpec.ANY, node))
                        .profileLabels())
                .isEmpty();
    }

    @Test
    void withoutAnInventoryOnlyTheLabelsOfDeletedProfilesGo() {
        NodeView node = NodeView.of(marked().build());

        assertThat(BOTH.wanted(node, null, profile(ProfileSpec.ANY))).isEqualTo(NodeMarks.on(node));
        assertThat(BOTH.wanted(node, null, Map.of()).profileLabels()).isEmpty();
    }

    @Test
    void aProfileThatCannotBeReadChangesNoLabel() {
        GpuNode node = Cluster.join(marked(), "gpus: [{id: x, vendor: amd, usable: 'True'}]");
        Map<String, Profile.Result> profiles = profile(Cluster.parse("vendors: [intel]", ProfileSpec.class), node);

        assertThat(BOTH.wanted(node.node(), node, profiles).profileLabels()).containsKey(LABEL);
        assertThat(profiles.get("p").status().conditions().get(0).message()).contains("'intel' in vendors");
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

    private static Map<String, Profile.Result> profile(ProfileSpec spec, GpuNode... nodes) {
        return Map.of("p", Profile.evaluate("p", spec, List.of(nodes), new Hints(false), Cluster.STAMP));
    }
}
