package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.reconcile.Leadership;
import io.gpuinventory.testing.Probed;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
class LeadershipIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    void aLeaderHandsOverOnSigtermAndStopsWhenDeposed() throws Exception {
        CLUSTER.installCrds();
        nodes.add("a", Probed.sketch("mi210", 1), Map.of("amd.com/gpu", 1));
        nodes.profile("p", "{builtFor: [gfx90a]}");
        Daemon first = CLUSTER.start("operator", "--leader-elect");
        await().until(() -> nodes.selected("p").contains("a") && nodes.fleet().gpuCount() == 1);
        Daemon second = CLUSTER.start("operator", "--leader-elect");
        await().until(() -> second.log().contains("standing by"));
        assertThat(second.log()).doesNotContain("keeping the fleet");

        String firstTerm = term();
        assertThat(first.stop()).isZero();
        assertThat(term()).as("the lease is given back, not left to run out").isNotEqualTo(firstTerm);
        await().until(() -> second.log().contains("keeping the fleet"));

        assertThat(first.log()).doesNotContain("lost the lease");

        // Paused for longer than its lease, it wakes to work that it must leave alone.
        second.signal("STOP");
        CLUSTER.kubectl(
                "patch",
                "lease",
                Leadership.LEASE,
                "--type=merge",
                "-p",
                "spec: {holderIdentity: usurper, leaseDurationSeconds: 600}");
        nodes.label("a", Probed.sketch("mi210", 1).without("/dev/kfd"));
        Thread.sleep(11_000);
        second.signal("CONT");

        assertThat(second.process().onExit().get(60, TimeUnit.SECONDS).exitValue())
                .isOne();
        assertThat(second.log()).contains("lost the lease");
        assertThat(nodes.selected("p")).containsExactly("a");
        assertThat(nodes.fleet().usableGpuCount()).isOne();
        assertThat(CLUSTER.kubectl("get", "lease", Leadership.LEASE)).contains("usurper");
    }

    /** The client gives a lease back by cutting it to one second, and leaves the holder's name in it. */
    private static String term() {
        return CLUSTER.kubectl(
                "get", "lease", Leadership.LEASE, "-o", "jsonpath={.spec.holderIdentity} {.spec.leaseDurationSeconds}");
    }
}
