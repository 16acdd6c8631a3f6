package io.gpuinventory.explain;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.Snapshots;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JudgedWorkloadTest {
    private final ClusterSnapshot snapshot = Snapshots.of(Stream.of("a", "b")
            .map(name -> Cluster.join(
                    Cluster.node(name, "nvidia.com/gpu", 8), "gpus: [" + Cluster.gpus("sm_90", 8, 81559, "") + "]"))
            .toArray(GpuNode[]::new));

    @Test
    void rolesThatAreAlikeAreCountedAsOne() {
        assertThat(judge(role("Master", 1, 8, ""), role("Worker", 2, 8, ""))).containsExactly("Master, Worker: 2 of 3");
    }

    @Test
    void whatOneRoleTakesIsNotThereForAnother() {
        assertThat(judge(role("head", 1, 1, ""), role("worker", 2, 8, "")))
                .containsExactly("head: 0 of 1", "worker: 2 of 2");
        assertThat(snapshot.holders).as("the next object is judged alone").isEmpty();
    }

    @Test
    void theRoleWithFewestNodesIsPlacedFirst() {
        assertThat(judge(
                        role("anywhere", 1, 8, ""),
                        role("pinned", 1, 8, ", nodeSelector: {kubernetes.io/hostname: a}")))
                .containsExactly("anywhere: 1 of 1", "pinned: 1 of 1");
    }

    private List<String> judge(Workload... roles) {
        return JudgedWorkload.together(List.of(roles), snapshot).stream()
                .map(each -> each.workload().role() + ": " + each.explanation().fitting() + " of "
                        + each.explanation().wanted())
                .toList();
    }

    private static Workload role(String role, int replicas, int gpus, String more) {
        PodSpec pod = Cluster.parse(
                "{containers: [{resources: {limits: {nvidia.com/gpu: " + gpus + "}}}]" + more + "}", PodSpec.class);
        return new Workload(
                "pytorchjob",
                "default",
                "train",
                role,
                Map.of(),
                pod,
                OptionalInt.of(replicas),
                holder -> false,
                List.of(),
                false);
    }
}
