package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Nothing that a tenant stores, and no kind that goes missing, stops the operator. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class TenantIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane("--disable-admission-plugins=ServiceAccount")
            .withGates("DRAPartitionableDevices", "DRAConsumableCapacity")
            .withoutControllers()
            .fromVersion(34);

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final OddObjects ODD = new OddObjects(CLUSTER, new Random(Long.getLong("seed", 22)));
    private static Daemon operator;
    private static boolean sick;

    @BeforeAll
    static void start() {
        CLUSTER.installCrds();
        NODES.add("changing", Probed.sketch("mi210", 1), Map.of("amd.com/gpu", 1));
        NODES.add("plugin", Probed.sketch("l4", 4), Map.of("nvidia.com/gpu", 4));
        new Dra(CLUSTER).addPublished("dra", Probed.sketch("h100", 2));
        NODES.profile("p", "{}");
        operator = CLUSTER.start("operator", "--taint-unusable", "--taint-degraded");
        CLUSTER.keep(operator);
    }

    @Test
    @Order(1)
    void anOddPodOrClaimIsNamedAndStillCountedAlsoAfterARestart(@TempDir Path scratch) throws Exception {
        awaitFree(7);
        ODD.claimThatIsNotUtf8("bytes", scratch);
        assertThat(ODD.pod("deep", "plugin", OddObjects.DEEP, "1")).isTrue();
        assertThat(ODD.claim("fast", "dra", OddObjects.LIKE_AN_OBJECT, null)).isTrue();
        assertThat(ODD.claim("deep", "elsewhere", OddObjects.DEEP, null)).isTrue();
        assertThat(ODD.claim("long", "elsewhere", OddObjects.LONG_NUMBER, null)).isTrue();

        for (int start = 0; start < 2; start++) {
            awaitFree(5);
            await().untilAsserted(() -> assertThat(NODES.fleet().operatorProblems())
                    .map(OperatorProblem::subject)
                    .containsExactly("Pod default/deep", "ResourceClaim default/deep", "ResourceClaim default/long"));
            assertThat(operator.get("/metrics").body())
                    .contains("operator_problems{reason=\"ObjectUnreadable\"} 3", "operator_behind 0");
            operator.close();
            operator.start();
            anotherNodesLabelFollows();
            anotherNodesLabelFollows();
        }
        assertThat(operator.log()).contains("the Pod default/deep: it is nested more than");
        assertThat(CLUSTER.ask("status"))
                .contains("cannot read all of some objects")
                .doesNotContain("behind");
        assertThat(CLUSTER.ask("status plugin")).contains("default/deep");
    }

    /** A seeded property test. -Dobjects=N and -Dseed=N make it longer, and another. */
    @Test
    @Order(2)
    void whateverAPodAClaimASliceOrAProfileHoldsAnotherNodesLabelFollows() throws Exception {
        int accepted = 0;
        for (int round = 0; accepted < Integer.getInteger("objects", 40); round++) {
            assertThat(round).as("many are accepted").isLessThan(20 + 4 * accepted);
            if (ODD.createAny("odd-" + round, "dra") && ++accepted % 4 == 0) {
                anotherNodesLabelFollows();
            }
        }
        operator.close();
        operator.start();
        anotherNodesLabelFollows();
        assertThat(NODES.fleet().operatorProblems()).noneMatch(OperatorProblem::stalls);
        assertThat(operator.log()).doesNotContain("ERROR");
    }

    @Test
    @Order(3)
    void withoutTheKindGpuPoolOnlyPoolsSufferAndAllWhoLookAreTold() throws Exception {
        CLUSTER.kubectl("delete", "crd", "gpupools.gpuinventory.io");

        for (int start = 0; start < 2; start++) {
            await().ignoreExceptions()
                    .until(() -> operator.get("/metrics").body().contains("operator_behind 1"));
            anotherNodesLabelFollows();
            await().untilAsserted(() -> assertThat(CLUSTER.ask("status"))
                    .contains("The operator is behind", "GpuPool: It cannot be watched"));
            operator.close();
            operator.start();
        }

        CLUSTER.installCrds();
        await().until(() -> NODES.pools().size() == 3 && !CLUSTER.ask("status").contains("behind"));
        operator.close();
        NODES.label("plugin", Probed.sketch("l4", 3));
        assertThat(CLUSTER.ask("status")).contains("The operator is behind", "GpuFleet cluster: It counts");
    }

    private static void anotherNodesLabelFollows() {
        sick = !sick;
        NODES.label("changing", sick ? Probed.sketch("mi210", 1).without("/dev/kfd") : Probed.sketch("mi210", 1));
        await().until(() -> NODES.selected("p").contains("changing") != sick
                && NODES.taints("changing").isEmpty() != sick
                && NODES.fleet().usableGpuCount() == (sick ? 6 : 7));
    }

    private static void awaitFree(long devices) {
        await().untilAsserted(
                        () -> assertThat(NODES.profileStatus("p").freeDevices()).isEqualTo(devices));
    }
}
