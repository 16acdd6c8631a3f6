package io.gpuinventory.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.view.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs the real decisions and the real book of limits over simulated nodes, on its own clock. */
final class SimulatedFleet {
    static final PodTemplateSpec POD = Cluster.parse(
            "{spec: {containers: [{name: a}], resourceClaims: [{name: all-gpus}]}}", PodTemplateSpec.class);

    final List<SimulatedNode> nodes = new ArrayList<>();
    RepairPolicy policy;
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private RepairBook book;

    SimulatedFleet(int size, RepairPolicy policy) {
        IntStream.range(0, size).forEach(index -> nodes.add(new SimulatedNode(this, "node-" + index)));
        restartWith(policy);
    }

    static RepairPolicy policy(int atOnce, int maxOut, boolean rebootJob, boolean check) {
        return new RepairPolicy(
                RepairPolicy.RepairMode.ON,
                atOnce,
                new RepairPolicy.MaxOut(maxOut, false),
                "",
                Duration.ofHours(1),
                Duration.ofMinutes(5),
                new RepairPolicy.SiteCondition("AcceleratedHardwareReady", false),
                rebootJob ? POD : null,
                check ? Map.of(Vendor.NVIDIA, POD) : Map.of());
    }

    /** A new operator knows only what is stored. */
    void restartWith(RepairPolicy next) {
        policy = next;
        book = new RepairBook(
                policy,
                nodes::size,
                name -> nodes.get(Integer.parseInt(name.substring("node-".length())))
                                .health()
                                .doubt()
                        == null);
        nodes.forEach(this::observe);
    }

    /** Makes the node's next write. Returns false if it has to wait. */
    boolean step(SimulatedNode node) {
        node.hasRepair |= (node.mark != null && !policy.dryRun())
                || (node.selected && !node.optedOut && node.health().faulty());
        observe(node);
        // As in the operator, a repair that is over is looked at only for a new fault.
        boolean over =
                "Done".equals(node.phase()) && !node.status.keepsNodeOut() && node.fault == null && node.mark == null;
        if (!node.hasRepair || over) {
            return false;
        }
        int podsBefore = node.pods.size();
        Optional<Consumer<RepairActions>> step = RepairSteps.next(node.situation(book.roomFor(node.name)));
        if (step.isEmpty()) {
            return false;
        }
        step.get().accept(node);
        observe(node);
        assertLimits();
        // An eviction that was refused is tried again later.
        return !node.hasRepair
                || node.pods.size() < podsBefore
                || !node.writes.get(node.writes.size() - 1).equals("evict");
    }

    /** Lets the time pass, and then makes every write that is due. */
    void after(int minutes) {
        now = now.plusSeconds(60L * minutes);
        nodes.forEach(this::observe);
        // The second round sees the room that the first has made, and what an eviction was refused with.
        for (int round = 0; round < 2; round++) {
            for (SimulatedNode node : nodes) {
                for (int steps = 0; step(node); steps++) {
                    assertThat(steps).as("writes do not loop: %s", node.writes).isLessThan(30);
                }
            }
        }
    }

    long count(Predicate<SimulatedNode> which) {
        return nodes.stream().filter(which).count();
    }

    void observe(SimulatedNode node) {
        book.stored(node.name, node.status);
        book.marked(node.name, node.mark != null);
    }

    private void assertLimits() {
        int out = 0;
        int turns = 0;
        for (SimulatedNode node : nodes) {
            out += node.mark != null && node.cordoned ? 1 : 0;
            turns += node.status != null && node.status.parsedPhase().hasTurn() ? 1 : 0;
        }
        if (out > policy.maxOut().of(nodes.size()) || turns > policy.atOnce()) {
            throw new AssertionError(out + " nodes are out, and " + turns + " have a turn");
        }
    }
}
