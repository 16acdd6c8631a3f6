package io.gpuinventory.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.PodView;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeHealthTest {
    private static final String GOOD = Cluster.gpus("sm_90", 1, 81559, "");
    private static final String BAD = "{id: bad, vendor: nvidia, serial: '1652923', usable: 'False'}";
    private static final String FAULT = "{reason: GpuLost, severity: Error, action: Reboot, gpuIds: [bad]}";
    private static final String FAULTY =
            "host: {bootId: one}, gpus: [" + GOOD + ", " + BAD + "], findings: [" + FAULT + "]";

    @Test
    void aFaultNamesItsCard() {
        NodeHealth health = NodeHealth.of(Cluster.join(booted("one"), FAULTY, Cluster.labeller("a", true)), true);

        assertThat(health.faulty()).isTrue();
        assertThat(health.faults()).map(RepairedFault::card).containsExactly("1652923");
    }

    @Test
    void anInventoryThatIsStaleOrPausedIsNotActedOn() {
        PodView labeller = Cluster.labeller("a", true);

        assertThat(Stream.of(
                        Cluster.join(booted("two"), FAULTY, labeller),
                        Cluster.join(booted("one"), FAULTY, Cluster.labeller("a", false)),
                        Cluster.join(booted("one"), FAULTY),
                        Cluster.join(booted("one").editStatus().withConditions().endStatus(), FAULTY, labeller),
                        Cluster.join(
                                booted("one"),
                                FAULTY.replace(FAULT, FAULT + ", {reason: ProbePaused, severity: Warning}"),
                                labeller)))
                .map(node -> NodeHealth.of(node, true))
                .noneMatch(health -> health.faulty() || health.recoveredFrom(List.of()));
    }

    @ParameterizedTest
    @CsvSource({"Unknown,ProbeFailed", "False,DriverNotLoaded"})
    void aGpuThatIsNotSeenToWorkIsNeitherFaultyNorRecovered(String usable, String reason) {
        List<RepairedFault> repaired =
                NodeHealth.of(Cluster.join(booted("one"), FAULTY), false).faults();
        String status = FAULTY.replace("'False'", "'" + usable + "'")
                .replace("GpuLost", reason)
                .replace("action: Reboot, ", "");

        NodeHealth health = NodeHealth.of(Cluster.join(booted("one"), status), false);

        assertThat(health.faulty() || health.recoveredFrom(repaired)).isFalse();
        assertThat(NodeHealth.of(Cluster.join(booted("one"), "gpus: [" + BAD.replace("False", "True") + "]"), false)
                        .recoveredFrom(repaired))
                .isTrue();
    }

    private static NodeBuilder booted(String boot) {
        return Cluster.node("a")
                .editStatus()
                .withNewNodeInfo()
                .withBootID(boot)
                .endNodeInfo()
                .endStatus();
    }
}
