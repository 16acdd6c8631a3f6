package io.gpuinventory.explain;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.Snapshots;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplanationTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String EIGHT = "gpus: [" + Cluster.gpus("sm_90", 8, 81559, "") + "]";
    private static final String TERMS =
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true|hostname: x|Cordoned",
                "true|tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]|",
                "true|tolerations: [{operator: Exists}]|",
                "true|tolerations: [{operator: Exists, effect: NoExecute}]|Cordoned",
                "false|" + TERMS + "[{}]}}}|SelectorMismatch",
                "false|" + TERMS + "[{}, {matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}}|",
                "false|nodeSelector: {profile.gpuinventory.io/old: 'true'}|ArchNotInBuild",
                "false|nodeSelector: {profile.gpuinventory.io/olde: 'true'}|UnknownProfile"
            })
    void itJudgesAsTheSchedulerDoes(boolean cordoned, String spec, String reason) {
        List<Explanation.Group> groups = explain(
                1,
                spec,
                Cluster.join(
                        Cluster.node("a", GPU, 8)
                                .editSpec()
                                .withUnschedulable(cordoned)
                                .endSpec(),
                        EIGHT));

        assertThat(groups.get(0).causes())
                .map(Cause::reason)
                .isEqualTo(Stream.ofNullable(reason).toList());
    }

    @ParameterizedTest
    @CsvSource({"8,6,GpuLost,false", "8,1,GpuLost,false", "8,7,NoFreeDevices,true", "7,6,NoFreeDevices,true"})
    void aPodMayFailWhereADeadGpuIsStillOffered(int allocatable, int asked, String reason, boolean blocking) {
        GpuNode node = Cluster.join(
                Cluster.node("a", GPU, allocatable),
                "gpus: [" + Cluster.gpus("sm_90", 7, 81559, "") + "," + Cluster.sick("sm_90", "GpuLost") + "]",
                Cluster.pod("a", GPU, 2));

        Cause cause = explain(asked, "hostname: x", node).get(0).causes().get(0);
        assertThat(cause).extracting(Cause::reason, Cause::blocking).containsExactly(reason, blocking);
        assertThat(cause.message()).contains(blocking ? "other pods leave" : "Usable and free: 5");
    }

    @ParameterizedTest
    @CsvSource({"true,MemoryFault", "false,GpuLost"})
    void onANodeThatIsCordonedOrHasOurTaintTheFaultComesFirst(boolean cordoned, String reason) {
        var node = Cluster.node("a", GPU, 8)
                .editSpec()
                .withUnschedulable(cordoned)
                .withTaints(
                        cordoned ? List.of() : List.of(new Taint("NoSchedule", LabelKeys.DEGRADED_TAINT, null, null)))
                .endSpec();
        String status = "gpus: [" + Cluster.gpus("sm_90", 7, 81559, "") + ","
                + Cluster.sick("sm_90", reason).replace("severity:", "action: Replace, severity:") + "]";

        List<Cause> causes =
                explain(1, "hostname: x", Cluster.join(node, status)).get(0).causes();

        assertThat(causes.get(0)).extracting(Cause::reason, Cause::blocking).containsExactly(reason, true);
        assertThat(causes).map(Cause::remedy).containsOnly("mend it");
    }

    @Test
    void tenNodesWithOneFaultAreOneGroupWithTheFirstOnesRemedy() {
        GpuNode[] nodes = IntStream.of(5, 3, 0, 9, 1, 2, 4, 6, 7, 8)
                .mapToObj(i -> Cluster.join(
                        Cluster.node("n" + i, GPU, 1),
                        "gpus: [" + Cluster.sick("sm_90", "ResetRequired").replace("mend it", "reset GPU " + i) + "]"))
                .toArray(GpuNode[]::new);

        assertThat(explain(1, "hostname: x", nodes)).singleElement().satisfies(group -> {
            assertThat(group.nodes()).hasSize(10).isSorted();
            assertThat(group.causes()).map(Cause::remedy).containsExactly("reset GPU 0");
        });
    }

    @ParameterizedTest
    @CsvSource({"0,0,", "4,4,", "5,4,NoFreeDevices"})
    void replicasAreCountedAgainstWhatIsFree(int replicas, long fitting, String reason) {
        PodSpec pod = Cluster.parse("containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]", PodSpec.class);

        Explanation explanation = Explanation.of(
                new Workload(
                        "deployment",
                        "default",
                        "d",
                        "",
                        Map.of(),
                        pod,
                        OptionalInt.of(replicas),
                        holder -> false,
                        List.of(),
                        false),
                Snapshots.of(Cluster.join(Cluster.node("a", GPU, 8), EIGHT)));

        assertThat(explanation.fitting()).isEqualTo(fitting);
        assertThat(explanation.mainCause().map(Cause::reason)).isEqualTo(Optional.ofNullable(reason));
    }

    private static List<Explanation.Group> explain(int devices, String spec, GpuNode... nodes) {
        ClusterSnapshot snapshot = Snapshots.of(nodes);
        snapshot.profiles.put(
                "old", Cluster.parse("{metadata: {name: old}, spec: {builtFor: [sm_70]}}", GpuProfile.class));
        PodSpec pod = Cluster.parse(
                "{containers: [{resources: {limits: {nvidia.com/gpu: " + devices + "}}}], " + spec + "}",
                PodSpec.class);
        return Explanation.of(
                        new Workload(
                                "pod",
                                "default",
                                "p",
                                "",
                                Map.of(),
                                pod,
                                OptionalInt.of(1),
                                holder -> false,
                                List.of(),
                                false),
                        snapshot)
                .groups();
    }
}
