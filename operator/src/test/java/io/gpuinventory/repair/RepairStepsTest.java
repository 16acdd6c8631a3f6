package io.gpuinventory.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One repair at a time, and the ways in which other systems have hurt their users. */
class RepairStepsTest {
    private static final String REBOOT = GpuRepair.REBOOT_CONDITION;

    private final SimulatedFleet fleet = new SimulatedFleet(10, SimulatedFleet.policy(1, 2, true, false));
    private final SimulatedNode node = fleet.nodes.get(0);
    private final SimulatedNode second = fleet.nodes.get(1);
    private final SimulatedNode third = fleet.nodes.get(2);

    @Test
    void aNodeIsCordonedDrainedRebootedCheckedAndReturned() {
        fleet.restartWith(SimulatedFleet.policy(1, 2, true, true));
        node.pod("holder");
        String daemon = node.pod("daemon");
        fail(node, "Rebooting");
        assertThat(node.podKeys()).containsExactly(daemon);
        assertThat(node.has(REBOOT, "True") && node.has("AcceleratedHardwareReady", "False"))
                .isTrue();

        node.reboot(true);
        expect(30, "Checking");
        assertThat(((RepairJob.CheckJob) node.started.get(1)).gpus()).isEqualTo(Map.of("nvidia.com/gpu", 8L));
        expect(10, "Checking");
        node.endJobs(JobState.COMPLETE);
        expect(0, "Checking");
        expect(4, "Checking");
        expect(1, "Done");

        assertThat(node.cordoned).isFalse();
        assertThat(node.has(REBOOT, "False") && node.has("AcceleratedHardwareReady", "True"))
                .isTrue();
        assertThat(node.jobs).isEmpty();
    }

    @Test
    void aWrongSignalOnEveryNodeTakesOutOnlyAFewAndDrainsOne() {
        fleet.nodes.forEach(each -> each.fail("Reboot").pod("server"));
        fleet.after(0);

        assertThat(fleet.count(each -> each.cordoned)).isEqualTo(2);
        assertThat(fleet.count(each -> each.pods.isEmpty())).isEqualTo(1);
        assertThat(third.writes).containsExactly("store Held");
    }

    @ParameterizedTest
    @CsvSource({"10,true,0,0", "10,true,1,1", "10,true,11,2", "10,true,5000,500", "3,false,5000,3", "0,false,8,0"})
    void theLimitIsANumberOrAShareRoundedUp(int amount, boolean percent, int gpuNodes, int limit) {
        assertThat(new RepairPolicy.MaxOut(amount, percent).of(gpuNodes)).isEqualTo(limit);
    }

    @Test
    void aFullLimitNeverKeepsAMendedNodeOutAndTheNextThenMovesUp() {
        Stream.of(node, second, third).forEach(each -> each.fail("Reboot"));
        fleet.after(0);
        node.reboot(true);
        fleet.after(1);

        expect(5, "Done");
        assertThat(List.of(second.phase(), third.phase())).containsExactly("Rebooting", "Waiting");
    }

    @Test
    void theTurnGoesToTheNodeThatHasWaitedLongestUnlessItIsInDoubt() {
        fleet.restartWith(SimulatedFleet.policy(1, 4, false, false));
        SimulatedNode fourth = fleet.nodes.get(3);
        fail(node, "Rebooting");
        for (SimulatedNode next : List.of(fourth, third, second)) {
            fleet.after(1);
            fail(next, "Waiting");
        }
        fourth.doubt = "its probe is paused";

        node.uncordonByHand();
        fleet.after(0);

        assertThat(third.phase()).isEqualTo("Rebooting");
    }

    @Test
    void aFaultThatOutlivesTwoRebootsInADayNeedsANewCardAndGivesUpItsTurn() {
        fail(node, "Rebooting");
        second.fail("Reboot");
        for (int reboots = 0; reboots < 2; reboots++) {
            node.reboot(false);
            expect(1, "Rebooting");
            assertThat(node.has(REBOOT, "False"))
                    .as("the driver may still be loading")
                    .isTrue();
            fleet.after(15);
        }

        expect(0, "NeedsReplacement");
        assertThat(node.status.message()).contains("card-of-node-0", "2 reboots");
        assertThat(node.rebootRequests).isEqualTo(2);
        assertThat(second.phase()).isEqualTo("Rebooting");
    }

    @Test
    void theRebootsOfEarlierRepairsCountForADay() {
        for (int wait : List.of(0, 60, 25 * 60, 60)) {
            fleet.after(wait);
            fail(node, "Rebooting");
            node.reboot(true);
            fleet.after(1);
            expect(5, "Done");
        }

        fail(node, "NeedsReplacement");
    }

    @Test
    void aNewCardReturnsTheNodeWithNoRebootAskedFor() {
        node.fail("Replace").pod("server");
        expect(0, "NeedsReplacement");
        assertThat(node.pods).isEmpty();
        assertThat(node.has(GpuRepair.REPLACE_CONDITION, "True")).isTrue();

        node.reboot(true);
        expect(600, "Checking");
        expect(5, "Done");
        assertThat(node.rebootRequests).isZero();
        assertThat(node.has(GpuRepair.REPLACE_CONDITION, "False")).isTrue();
    }

    @Test
    void aRestartReplaysNothing() {
        fail(node, "Rebooting");
        node.reboot(true);
        fleet.after(1);
        expect(5, "Done");
        node.writes.clear();

        fleet.restartWith(fleet.policy);
        fleet.after(60);

        assertThat(node.writes).isEmpty();
    }

    @Test
    void aRebootThatNeverComesGivesUpItsTurnAndALateOneStillCounts() {
        fail(node, "Rebooting");
        fail(second, "Waiting");

        expect(120, "Stuck");
        assertThat(node.status.reason()).isEqualTo("RebootOverdue");
        assertThat(second.phase()).isEqualTo("Rebooting");

        node.reboot(true);
        second.uncordonByHand();
        expect(1, "Checking");
    }

    @Test
    void aRebootJobThatFailsIsStuckSoonAndIsNotMadeAgain() {
        fail(node, "Rebooting");
        node.endJobs(JobState.FAILED);

        expect(1, "Rebooting");
        expect(4, "Stuck");
        expect(600, "Stuck");
        assertThat(node.started).hasSize(1);
    }

    @Test
    void aNodeThatIsReplacedKeepsNoTurnAndItsSuccessorIsLeftAlone() {
        fail(node, "Rebooting");
        fail(second, "Waiting");

        node.replace();
        fleet.after(0);

        assertThat(node.hasRepair || node.cordoned).isFalse();
        assertThat(second.phase()).isEqualTo("Rebooting");
    }

    @Test
    void aFaultThatComesAndGoesRestartsNeitherTheDrainsClockNorTheRequest() {
        fleet.restartWith(SimulatedFleet.policy(1, 2, false, false));
        node.pod("job");
        for (int flaps = 0; flaps < 25; flaps++) {
            node.fail("Reboot");
            fleet.after(2);
            node.fault = null;
            expect(2, "Checking");
        }

        assertThat(node.pods).isEmpty();
        assertThat(node.rebootRequests).isEqualTo(1);
        assertThat(node.cordoned).isTrue();
    }

    @Test
    void aHostThatWasAskedToRebootTakesNoPodsBeforeItHas() {
        fail(node, "Rebooting");
        node.fault = null;

        expect(30, "Rebooting");
        node.reboot(true);
        expect(1, "Checking");
    }

    @Test
    void aNodeThatRecoversBeforeItsDrainKeepsItsPodsAndTheCheckGetsTheFreeGpus() {
        fleet.restartWith(SimulatedFleet.policy(1, 2, true, true));
        String job = node.pod("job");
        fail(node, "Draining");

        node.fault = null;
        expect(1, "Checking");

        assertThat(node.podKeys()).containsExactly(job);
        assertThat(((RepairJob.CheckJob) node.started.get(0)).gpus()).isEqualTo(Map.of("nvidia.com/gpu", 7L));
    }

    @Test
    void aFailedCheckKeepsTheNodeOutWithItsJobUntilTheNextBoot() {
        fleet.restartWith(SimulatedFleet.policy(1, 2, false, true));
        node.underDra = true;
        fail(node, "Rebooting");
        node.reboot(true);
        fleet.after(1);
        node.endJobs(JobState.FAILED);

        expect(1, "Stuck");
        expect(600, "Stuck");
        assertThat(node.jobs.values()).containsExactly(JobState.FAILED);
        node.reboot(true);
        expect(1, "Checking");
        assertThat(node.jobs.values()).containsExactly(JobState.RUNNING);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void someoneElsesCordonStays(boolean beforeTheFault) {
        if (beforeTheFault) {
            node.cordonByHand();
        }
        fail(node, "Rebooting");
        if (!beforeTheFault) {
            node.uncordonByHand();
            node.cordonByHand();
        }
        node.reboot(true);
        fleet.after(1);

        expect(5, "Done");
        assertThat(node.cordoned).isTrue();
        assertThat(node.mark).isNull();
    }

    @Test
    void anUncordonCancelsTheRepairForThatFaultAndNotForTheNext() {
        fail(node, "Rebooting");
        node.uncordonByHand();

        expect(1, "Cancelled");
        expect(6000, "Cancelled");
        assertThat(node.has(REBOOT, "False") && !node.cordoned && node.jobs.isEmpty())
                .isTrue();
        assertThat(node.status.message()).contains("may still do so");

        node.reboot(false);
        expect(1, "Rebooting");
    }

    @Test
    void aNodeThatOptsOutIsLeftToItsOwnerWithItsCordon() {
        String job = node.pod("job");
        fail(node, "Draining");
        node.optedOut = true;

        expect(120, "Cancelled");
        assertThat(node.podKeys()).containsExactly(job);
        assertThat(node.cordoned).isTrue();
        assertThat(node.mark).isNull();
    }

    @Test
    void aSelectedLabelThatGoesDuringTheRebootEndsNothing() {
        fail(node, "Rebooting");
        node.selected = false;
        node.reboot(true);

        expect(1, "Checking");
        expect(5, "Done");
        assertThat(node.cordoned).isFalse();
    }

    @Test
    void anEarlierRequestNeverMakesANodeThatIsNotDrainedAskAgain() {
        fail(node, "Rebooting");
        node.uncordonByHand();
        expect(1, "Cancelled");
        String job = node.pod("job");
        fail(node, "Draining");

        node.fault = null;

        expect(1, "Stuck");
        assertThat(node.has(REBOOT, "False")).isTrue();
        assertThat(node.podKeys()).containsExactly(job);
    }

    @Test
    void afterARebootJobThatFailedTheNextRepairMakesAnother() {
        fail(node, "Rebooting");
        node.endJobs(JobState.FAILED);
        node.fault = null;
        expect(1, "Checking");
        expect(5, "Done");

        fail(node, "Rebooting");
        assertThat(node.started).hasSize(2);
    }

    @Test
    void aFaultThatComesAndGoesCannotKeepTheTurnForEver() {
        fleet.restartWith(SimulatedFleet.policy(1, 2, false, false));
        fail(node, "Rebooting");
        fail(second, "Waiting");
        for (int flaps = 0; flaps < 12; flaps++) {
            node.fault = null;
            fleet.after(1);
            node.fail("Reboot");
            fleet.after(10);
        }

        assertThat(second.phase()).isEqualTo("Rebooting");
    }

    @Test
    void aRepairThatBecomesADryRunAlertsAndLaterGoesOn() {
        RepairPolicy real = fleet.policy;
        node.pod("job");
        fail(node, "Draining");

        fleet.restartWith(dryRun());
        expect(600, "Stuck");
        assertThat(node.pods).hasSize(1);

        fleet.restartWith(real);
        expect(0, "Draining");
        expect(60, "Rebooting");
    }

    @Test
    void aDeletedRepairIsBegunAgainAndStillLiftsOurCordon() {
        fail(node, "Rebooting");
        node.deleteRepairByHand();
        node.reboot(true);

        expect(1, "Checking");
        expect(5, "Done");
        assertThat(node.cordoned).isFalse();
    }

    @Test
    void nothingIsDoneWhileADriverIsUpgraded() {
        node.fail("Reboot").doubt = "its probe is paused";
        fleet.after(600);
        assertThat(node.writes).isEmpty();

        node.doubt = null;
        String job = node.pod("job");
        expect(0, "Draining");
        node.doubt = "its probe is paused";
        expect(90, "Draining");
        expect(30, "Stuck");
        assertThat(node.podKeys()).containsExactly(job);
    }

    @Test
    void aPodThatKeepsLandingOnTheCordonedNodeDoesNotHoldUpTheDrain() {
        node.pod("job");
        node.pod("tolerant");
        fail(node, "Draining");
        fleet.after(1);
        String again = node.pod("tolerant");

        expect(60, "Rebooting");
        assertThat(node.podKeys()).containsExactly(again);
    }

    @Test
    void aJobMayFinishFirstAndABudgetIsNeverOverridden() {
        String job = node.pod("job");
        String guarded = node.pod("cpu");
        node.guardedByABudget.add(guarded);
        node.pod("server");
        fail(node, "Draining");
        assertThat(node.status.blockedBy()).containsExactly(job, guarded);
        assertThat(node.status.message()).contains(guarded, "the budget forbids it");

        expect(60, "Draining");
        expect(60, "Stuck");
        assertThat(node.podKeys()).containsExactly(guarded);

        node.pods.clear();
        expect(1, "Rebooting");
    }

    @Test
    void aPodThatHangsInTheDriverIsLeftToTheReboot() {
        node.pods.add(
                new RepairPod("default/hung", "hung", true, Map.of(), false, true, false, false, fleet.now, fleet.now));
        fail(node, "Draining");

        expect(5, "Rebooting");
    }

    @Test
    void aNodeWhosePluginRejectsEveryPodIsCordonedWithoutWaitingForItsTurn() {
        fail(second, "Rebooting");
        node.pod("holder");
        String other = node.pod("server");

        fail(node, "Waiting");
        assertThat(node.cordoned).isTrue();
        assertThat(node.podKeys()).containsExactly(other);
    }

    @Test
    void aDryRunSaysWhatItWouldDoAndARealRunStartsAfresh() {
        RepairPolicy real = fleet.policy;
        fleet.restartWith(dryRun());
        String holder = node.pod("holder");
        Stream.of(node, second, third).forEach(each -> each.fail("Reboot"));

        expect(600, "Waiting");
        assertThat(node.writes).containsExactly("store Waiting");
        assertThat(node.status.message()).contains("Would cordon", holder, "a reboot");
        assertThat(third.phase()).isEqualTo("Held");

        fleet.restartWith(real);
        expect(0, "Rebooting");
    }

    private RepairPolicy dryRun() {
        RepairPolicy real = fleet.policy;
        return new RepairPolicy(
                RepairPolicy.RepairMode.DRY_RUN,
                1,
                real.maxOut(),
                "",
                real.finishWithin(),
                real.settle(),
                null,
                real.rebootPod(),
                Map.of());
    }

    private void fail(SimulatedNode which, String phase) {
        which.fail("Reboot");
        fleet.after(0);
        assertThat(which.phase()).as("%s", which.status).isEqualTo(phase);
    }

    private void expect(int minutesLater, String phase) {
        fleet.after(minutesLater);
        assertThat(node.phase()).as("%s", node.status).isEqualTo(phase);
    }
}
