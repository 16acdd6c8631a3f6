package io.gpuinventory.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A node with its pods, its Jobs and its GpuRepair. It takes a repair's writes, and fails the test at one that would do harm. */
final class SimulatedNode implements RepairActions {
    final String name;
    final List<RepairPod> pods = new ArrayList<>();
    final Set<String> guardedByABudget = new HashSet<>();
    final Map<String, JobState> jobs = new TreeMap<>();
    final Map<String, RepairNode.ConditionState> conditions = new TreeMap<>();
    final List<String> writes = new ArrayList<>();
    final List<RepairJob> started = new ArrayList<>();
    int generation;
    int boot;
    int rebootRequests;
    boolean booting;
    boolean selected = true;
    boolean optedOut;
    boolean underDra;
    boolean cordoned;
    boolean cordonedByAPerson;
    boolean hasRepair;
    String mark;
    String doubt;
    RepairedFault fault;
    RepairStatus status;

    private final SimulatedFleet fleet;
    private final Set<Integer> bootsWithAJob = new HashSet<>();
    private final Set<String> requests = new HashSet<>();
    private final Map<String, String> refusals = new HashMap<>();
    private int podNumber;
    private int repairNumber;

    SimulatedNode(SimulatedFleet fleet, String name) {
        this.fleet = fleet;
        this.name = name;
    }

    SimulatedNode fail(String action) {
        fault = new RepairedFault(
                "0000:05:00.0",
                "card-of-" + name,
                action.equals("Reboot") ? "GpuLost" : "MemoryFault",
                action,
                "Xid 79",
                fleet.now.toString());
        return this;
    }

    /** Its kind is holder, job, server, cpu, daemon or tolerant. */
    String pod(String kind) {
        String key = "default/" + kind + "-" + ++podNumber;
        boolean gpu = Set.of("holder", "job", "server").contains(kind);
        pods.add(new RepairPod(
                key,
                key,
                !kind.equals("daemon"),
                gpu ? Map.of("nvidia.com/gpu", 1L) : Map.of(),
                false,
                kind.equals("holder"),
                kind.equals("job"),
                kind.equals("tolerant"),
                fleet.now,
                null));
        return key;
    }

    void reboot(boolean mends) {
        boot++;
        fault = mends || fault == null ? null : fail(fault.action()).fault;
    }

    void cordonByHand() {
        cordonedByAPerson |= !cordoned;
        cordoned = true;
    }

    void uncordonByHand() {
        cordoned = false;
        cordonedByAPerson = false;
    }

    /** Another machine takes its name. The garbage collector may be slow to delete the GpuRepair. */
    void replace() {
        generation++;
        boot++;
        fault = null;
        mark = null;
        uncordonByHand();
        conditions.clear();
        pods.clear();
    }

    String phase() {
        return status == null ? null : status.phase();
    }

    boolean has(String condition, String value) {
        return conditions.containsKey(condition)
                && conditions.get(condition).status().equals(value);
    }

    List<String> podKeys() {
        return pods.stream().map(RepairPod::key).toList();
    }

    NodeHealth health() {
        if (booting) {
            return new NodeHealth("it boots", null, List.of(), false, Set.of(), Map.of());
        }
        return new NodeHealth(
                doubt,
                "boot-" + boot,
                fault == null ? List.of() : List.of(fault),
                true,
                fault == null ? Set.of() : Set.of(fault.gpuId()),
                Map.of(
                        Vendor.NVIDIA,
                        new NodeHealth.GpuOffer(underDra ? Map.of() : Map.of("nvidia.com/gpu", 8L), underDra)));
    }

    RepairSituation situation(RepairSituation.FleetRoom room) {
        var node = new RepairNode(
                name,
                name + "-" + generation,
                selected,
                optedOut,
                cordoned,
                mark != null && cordonedByAPerson ? GpuRepair.THEIRS : mark,
                List.copyOf(conditions.values()));
        return new RepairSituation(
                fleet.policy,
                status,
                node,
                health(),
                List.copyOf(pods),
                Map.copyOf(jobs),
                Map.copyOf(refusals),
                room,
                fleet.now);
    }

    @Override
    public void store(RepairStatus next) {
        writes.add("store " + next.phase());
        repairNumber += status == null
                        || (status.parsedPhase().ended() && !next.parsedPhase().ended())
                ? 1
                : 0;
        status = next;
    }

    @Override
    public void deleteRepair() {
        hasRepair = false;
        status = null;
        jobs.clear();
    }

    @Override
    public void cordon(String whose) {
        writes.add("cordon");
        assertThat(health().faulty()).as("only a faulty node is cordoned").isTrue();
        mark = whose;
        cordoned = true;
    }

    @Override
    public void release(boolean uncordon) {
        writes.add("release");
        assertThat(uncordon && cordonedByAPerson)
                .as("a person's cordon is lifted")
                .isFalse();
        assertThat(has(GpuRepair.REBOOT_CONDITION, "True") || has(GpuRepair.REPLACE_CONDITION, "True"))
                .as("a request outlives the cordon")
                .isFalse();
        mark = null;
        cordoned &= !uncordon;
    }

    @Override
    public void setConditions(List<RepairConditions.ConditionChange> changes) {
        writes.add("conditions");
        for (var change : changes) {
            conditions.put(
                    change.type(), new RepairNode.ConditionState(change.type(), change.status(), change.reason()));
            if (change.type().equals(GpuRepair.REBOOT_CONDITION)
                    && change.status().equals("True")) {
                rebootRequests++;
                assertThat(requests.add(repairNumber + " " + boot))
                        .as("a repair asks once for each boot")
                        .isTrue();
                assertDrained();
            }
        }
    }

    @Override
    public void evict(List<RepairPod> evicted) {
        writes.add("evict");
        assertThat(cordoned && health().faulty())
                .as("only a cordoned, faulty node loses pods")
                .isTrue();
        for (RepairPod pod : evicted) {
            assertThat(pod.evictable()).isTrue();
            assertThat(pod.holdsFailedGpu() || status.parsedPhase().hasTurn())
                    .as("other pods wait for the node's turn")
                    .isTrue();
            if (guardedByABudget.contains(pod.key())) {
                refusals.put(pod.uid(), "the budget forbids it");
            } else {
                pods.remove(pod);
            }
        }
    }

    @Override
    public void start(RepairJob job) {
        writes.add("start " + job.name());
        if (job instanceof RepairJob.RebootJob) {
            assertThat(bootsWithAJob.add(boot))
                    .as("one reboot Job for each boot")
                    .isTrue();
            assertThat(health().faulty()).as("a healthy node is not rebooted").isTrue();
            assertDrained();
        }
        started.add(job);
        assertThat(jobs.put(job.name(), JobState.RUNNING)).isNull();
    }

    @Override
    public void deleteJob(String job) {
        writes.add("delete " + job);
        jobs.remove(job);
    }

    /** A person deletes the GpuRepair to try again, and so allows another reboot Job in this boot. */
    void deleteRepairByHand() {
        deleteRepair();
        bootsWithAJob.clear();
    }

    /** A reboot Job that fails has asked for nothing. */
    void endJobs(JobState state) {
        if (state == JobState.FAILED
                && jobs.entrySet().stream()
                        .anyMatch(job -> job.getKey().startsWith("reboot") && job.getValue() == JobState.RUNNING)) {
            bootsWithAJob.remove(boot);
        }
        jobs.replaceAll((job, before) -> before == JobState.RUNNING ? state : before);
    }

    private void assertDrained() {
        assertThat(cordoned).isTrue();
        assertThat(pods)
                .as("drained")
                .noneMatch(pod -> pod.evictable() && !pod.toleratesCordon() && pod.deleted() == null);
    }
}
