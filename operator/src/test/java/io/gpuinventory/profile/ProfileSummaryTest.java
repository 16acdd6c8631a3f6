package io.gpuinventory.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Pod;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.PodView;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileSummaryTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String EIGHT = "gpus: [" + Cluster.gpus("sm_90", 8, 81559, "") + "]";

    @Test
    void podsThatFitAreCountedNodeByNodeAndPodsBySelector() {
        TestLedger books = new TestLedger(
                        Cluster.join(Cluster.node("a", GPU, 8), EIGHT, Cluster.pod("a", GPU, 1, "eight")),
                        Cluster.join(Cluster.node("b", GPU, 8), EIGHT, Cluster.pod("b", GPU, 6)))
                .profile("eight", "minCount: 8")
                .profile("two", "minCount: 2");
        books.ledger.pod("pending", PodView.of(Cluster.parse("""
{metadata: {}, spec: {containers: [{resources: {limits: {nvidia.com/gpu: 8}}}], nodeSelector: {profile.gpuinventory.io/eight: "true"},
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: profile.gpuinventory.io/two, operator: DoesNotExist}]}]}}}}}
""", Pod.class)));

        assertThat(Stream.of("eight", "two").map(books::status))
                .extracting(ProfileStatus::freeDevices, ProfileStatus::podsThatFit, ProfileStatus::podCount)
                .containsExactly(tuple(9L, 0L, 2), tuple(9L, 4L, 0));
    }

    @Test
    void aHintShutsOutNoNodeThatJoinsLaterUnlessThereIsKueue() {
        TestLedger books = new TestLedger(Cluster.join(Cluster.node("a", GPU, 8), EIGHT)).profile("p", "");
        assertThat(books.status("p").hints().get(0).podSpec().affinity()).isNull();

        books.ledger.hints(new Hints(false, true));
        assertThat(books.settle().profiles).containsExactly("p");
        assertThat(requirements(books)).contains(new PodHint.Requirement(LabelKeys.PRODUCT, "In", List.of("Card")));
    }

    @Test
    void aHintKeepsPodsFromGpusThatOnlyShareANodeWithAMatch() {
        TestLedger books = new TestLedger(
                        Cluster.join(Cluster.node("a", GPU, 8), EIGHT),
                        Cluster.join(
                                Cluster.node("mixed", GPU, 1),
                                "gpus: [" + Cluster.gpus("sm_75", 1, 1, "") + "," + Cluster.gpus("gfx942", 1, 1, "")
                                        + "]"))
                .profile("p", "builtFor: [sm_90, gfx942]");

        assertThat(requirements(books))
                .containsExactly(new PodHint.Requirement("gpuinventory.io/nvidia.arch", "NotIn", List.of("sm_75")));
    }

    private static List<PodHint.Requirement> requirements(TestLedger books) {
        return books.status("p")
                .hints()
                .get(0)
                .podSpec()
                .affinity()
                .nodeAffinity()
                .requiredDuringSchedulingIgnoredDuringExecution()
                .nodeSelectorTerms()
                .get(0)
                .matchExpressions();
    }
}
