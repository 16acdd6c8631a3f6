package io.gpuinventory.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Twelve hours of a fleet of 200 in which everything goes wrong. {@link SimulatedNode} and {@link SimulatedFleet} check every write. -Dseeds=N runs more. */
class RepairSimulationTest {
    private static final List<String> KINDS = List.of("holder", "job", "server", "cpu", "daemon", "tolerant");

    private static final Set<String> WRITES = new HashSet<>();

    private Random random;
    private SimulatedFleet fleet;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theLimitsHoldNoHarmIsDoneAndEveryRepairEndsOrAlerts(int seed) {
        random = new Random(seed);
        fleet = new SimulatedFleet(200, SimulatedFleet.policy(2 + seed % 3, 20, seed % 2 == 0, seed % 4 < 2));
        for (int minute = 0; minute < 12 * 60; minute += 4) {
            fleet.now = fleet.now.plusSeconds(240);
            for (SimulatedNode node : fleet.nodes) {
                runMachine(node);
                if (random.nextInt(node.mark == null ? 100 : 15) == 0) {
                    mishap(node);
                }
                operate(node);
            }
        }
        fleet.nodes.forEach(node -> WRITES.addAll(node.writes));

        for (int minute = 0; minute < 7 * 24 * 60 && fleet.count(node -> !endedOrAlerts(node)) > 0; minute += 10) {
            fleet.nodes.forEach(this::runMachine);
            fleet.after(10);
        }
        assertThat(fleet.nodes)
                .allSatisfy(node ->
                        assertThat(endedOrAlerts(node)).as("%s", node.status).isTrue());

        fleet.nodes.forEach(node -> {
            node.doubt = null;
            node.booting = false;
            node.reboot(true);
        });
        for (int minute = 0;
                minute < 24 * 60 && fleet.count(node -> node.mark != null || "Held".equals(node.phase())) > 0;
                minute += 5) {
            fleet.nodes.forEach(node -> node.endJobs(JobState.COMPLETE));
            fleet.nodes.forEach(node -> node.pods.clear());
            fleet.after(5);
        }
        assertThat(fleet.nodes).as("mended nodes return by themselves").allSatisfy(node -> {
            assertThat(node.status == null || node.status.parsedPhase().ended())
                    .as("%s", node.status)
                    .isTrue();
            assertThat(node.mark).isNull();
            assertThat(node.jobs).isEmpty();
            assertThat(node.cordoned).isEqualTo(node.cordonedByAPerson);
        });
    }

    @AfterAll
    static void theRunsReachEveryPhase() {
        assertThat(WRITES)
                .containsAll(Stream.of(RepairPhase.values())
                        .map(phase -> "store " + phase.id())
                        .toList());
    }

    private static boolean endedOrAlerts(SimulatedNode node) {
        return node.status == null
                || node.status.parsedPhase().ended()
                || node.status.parsedPhase().alerts();
    }

    /** Between any two writes the operator may be killed, and the node may change. */
    private void operate(SimulatedNode node) {
        while (fleet.step(node)) {
            if (random.nextInt(8) == 0) {
                mishap(node);
            }
            if (random.nextInt(5) == 0) {
                fleet.restartWith(fleet.policy);
                return;
            }
        }
    }

    /** What kubelets, the scheduler and a reboot tool do. One node in ten never reboots. */
    private void runMachine(SimulatedNode node) {
        if (node.booting) {
            node.booting = random.nextInt(3) > 0;
        } else if (node.has(GpuRepair.REBOOT_CONDITION, "True") && !node.name.endsWith("7") && random.nextInt(4) == 0) {
            node.booting = true;
            node.reboot(node.fault == null || (node.fault.action().equals("Reboot") && random.nextInt(4) > 0));
        }
        if (!node.jobs.isEmpty() && random.nextBoolean()) {
            node.endJobs(random.nextInt(10) == 0 ? JobState.FAILED : JobState.COMPLETE);
        }
        if (random.nextInt(20) == 0) {
            node.doubt = null;
            // A pod that lands between a person's uncordon and their next cordon is beyond any drain.
            if (node.mark == null
                    && !node.cordoned
                    && node.pods.size() < 5
                    && (node.status == null || !node.status.keepsNodeOut())) {
                String pod = node.pod(KINDS.get(random.nextInt(KINDS.size())));
                if (random.nextInt(30) == 0) {
                    node.guardedByABudget.add(pod);
                }
            } else if (!node.pods.isEmpty()) {
                node.pods.remove(0);
            }
        }
    }

    private void mishap(SimulatedNode node) {
        switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> node.fail(random.nextInt(8) == 0 ? "Replace" : "Reboot");
            case 4, 5, 6, 7 -> node.fault = null;
            case 8, 9 -> node.doubt = "its probe is paused";
            case 10 -> node.cordonByHand();
            case 11 -> node.uncordonByHand();
            case 12 -> {
                node.uncordonByHand();
                node.cordonByHand();
            }
            case 13 -> node.replace();
            case 14 -> node.deleteRepairByHand();
            default -> node.reboot(random.nextBoolean());
        }
        fleet.observe(node);
    }
}
