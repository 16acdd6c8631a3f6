package io.gpuinventory.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.DeviceRef;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final MarkPolicy ALL_TAINTS = new MarkPolicy(true, "starting", true, true);
    private static final List<String> NODES = List.of("a", "b", "c", "d", "e");
    private static final List<String> PROFILES = List.of("p", "q", "r");

    private static final List<ProfileSpec> SPECS = Stream.of(
                    "{}",
                    "{builtFor: [sm_90]}",
                    "{minCount: 2}",
                    "{vendors: [amd]}",
                    "{vendors: [intel]}",
                    "{minMemory: 40G, features: [fp8]}")
            .map(spec -> Cluster.parse(spec, ProfileSpec.class))
            .toList();

    private static final List<InventoryView> INVENTORIES = Stream.of(
                    "host: {}",
                    "host: {bootId: one}, nvidia: {driverVersion: '580', cudaVersion: '13.0'}, gpus: ["
                            + Cluster.gpus("sm_90", 4, 81559, "") + "]",
                    "gpus: [" + Cluster.gpus("sm_90", 3, 81559, "") + "," + Cluster.sick("sm_90", "GpuLost") + "]",
                    "host: {bootedAt: '1970-01-01T00:10:00Z'}, gpus: [" + Cluster.sick("sm_90", "DriverNotLoaded")
                            + "]",
                    "graceUntil: soon, gpus: [" + Cluster.sick("gfx942", "KfdDeviceMissing") + "]",
                    "amd: {renderGids: [109]}, gpus: [" + Cluster.gpus("gfx942", 2, 196592, "") + ","
                            + Cluster.gpus("sm_75", 1, 15360, "") + "]",
                    "gpus: [{id: x, vendor: nvidia, usable: Unknown}]",
                    "gpus: [" + Cluster.gpus("sm_90", 1, 81559, "pciAddress: '0000:01:00.0'")
                            + ", {id: y, vendor: nvidia, pciAddress: '0000:02:00.0', usable: 'False'}]",
                    "gpus: [" + Cluster.gpus("gfx942", 1, 196592, "deviceId: abcd") + "]")
            .map(Cluster::inventory)
            .toList();

    /** All that came in, and what a writer that acts only on what is touched has written. */
    private static final class World {
        final Map<String, NodeView> nodes = new TreeMap<>();
        final Map<String, InventoryView> inventories = new TreeMap<>();
        final Map<String, PodView> pods = new TreeMap<>();
        final Map<String, ProfileSpec> specs = new TreeMap<>();
        final Map<String, SliceView> slices = new TreeMap<>();
        final Map<String, ClaimView> claims = new TreeMap<>();
        final Map<String, TaintRule> rules = new TreeMap<>();
        final Map<String, Object> written = new TreeMap<>();
        Hints hints = new Hints(false, false);

        void write(Ledger ledger, Instant now) {
            LedgerChanges touched = ledger.settle(now);
            touched.pools.forEach(name -> set(
                    "pool " + name,
                    ledger.pool(name, Cluster.STAMP).map(pool -> List.of(pool.getSpec(), pool.getStatus()))));
            touched.profiles.forEach(name -> set(
                    "profile " + name,
                    ledger.profileStatus(name, ProfileInput.of(specs.get(name)), Cluster.STAMP)
                            .map(status ->
                                    List.of(status, ledger.deviceSelector(name, ProfileInput.of(specs.get(name)))))));
            touched.rules.forEach(name -> set("rule " + name, ledger.rule(name)));
            PROFILES.stream()
                    .filter(name -> !specs.containsKey(name))
                    .forEach(name -> written.remove("profile " + name));
            if (touched.fleet) {
                written.put("fleet", ledger.fleet(Cluster.STAMP));
            }
            for (String name : NODES) {
                Optional<NodeMarks> marks = Optional.ofNullable(nodes.get(name)).flatMap(ledger::marks);
                if (marks.isPresent() && !marks.get().equals(written.get("node " + name))) {
                    assertThat(Stream.of(touched.nodes, touched.urgentNodes, touched.conditions))
                            .anyMatch(keys -> keys.contains(name));
                }
                set("node " + name, marks);
            }
        }

        World fromNothing(Instant now) {
            var fresh = new World();
            var ledger = new Ledger(ALL_TAINTS);
            fresh.nodes.putAll(nodes);
            fresh.specs.putAll(specs);
            nodes.forEach(ledger::node);
            inventories.forEach(ledger::inventory);
            pods.forEach(ledger::pod);
            specs.forEach((name, spec) -> ledger.profile(name, ProfileInput.of(spec)));
            slices.forEach(ledger::slice);
            claims.forEach(ledger::claim);
            rules.forEach(ledger::storedRule);
            ledger.hints(hints);
            fresh.write(ledger, now);
            return fresh;
        }

        private void set(String key, Optional<?> value) {
            written.compute(key, (same, before) -> value.orElse(null));
        }
    }

    /** A seeded property test. */
    @Test
    void afterAnySequenceOfChangesWhatWasWrittenEqualsAComputationFromNothing() {
        Set<Object> fleets = new HashSet<>();
        for (int seed = 0; seed < Integer.getInteger("sequences", 30); seed++) {
            var random = new Random(seed);
            var world = new World();
            var ledger = new Ledger(ALL_TAINTS);
            for (int step = 0; step < 100; step++) {
                for (int burst = random.nextInt(4); burst > 0; burst--) {
                    change(world, ledger, random);
                }
                Instant now = Instant.ofEpochSecond(step * 30L);
                world.write(ledger, now);

                assertThat(world.written).as("seed %d, step %d", seed, step).isEqualTo(world.fromNothing(now).written);
                assertThat(((FleetStatus) world.written.get("fleet")).usableGpuCount())
                        .isEqualTo(world.nodes.keySet().stream()
                                .map(world.inventories::get)
                                .filter(Objects::nonNull)
                                .mapToInt(inventory -> inventory.gpus().usable())
                                .sum());
                fleets.add(world.written.get("fleet"));
            }
        }
        assertThat(fleets).hasSizeGreaterThan(200);
    }

    @Test
    void aChangeTouchesOnlyWhatItCanAlter() {
        TestLedger books = new TestLedger(
                        new GpuNode(NodeView.of(Cluster.node("a", GPU, 4).build()), INVENTORIES.get(1), List.of()))
                .profile("nvidia", "vendors: [nvidia]")
                .profile("amd", "vendors: [amd]");
        assertThat(books.settle().profiles).hasSize(2);

        books.ledger.pod("one", Cluster.pod("a", GPU, 1));
        LedgerChanges byAPod = books.settle();
        assertThat(byAPod.profiles).containsExactly("nvidia");
        assertThat(byAPod.pools).hasSize(1);
        assertThat(byAPod.fleet).isFalse();

        books.ledger.pod("one", null);
        books.ledger.pod("other", Cluster.pod("a", GPU, 1));
        LedgerChanges byASwap = books.settle();
        assertThat(List.of(byASwap.profiles, byASwap.pools)).allMatch(Set::isEmpty);
    }

    private static void change(World world, Ledger ledger, Random random) {
        String node = pick(NODES, random);
        boolean gone = random.nextInt(6) == 0;
        switch (random.nextInt(14)) {
            case 9, 10 -> {
                String key = node + random.nextInt(2);
                ledger.slice(
                        key,
                        world.slices.compute(
                                key,
                                (name, old) -> gone
                                        ? null
                                        : Cluster.slice(
                                                node,
                                                random.nextInt(2),
                                                1 + random.nextInt(2),
                                                "0000:01:00.0",
                                                "0000:0" + (2 + random.nextInt(2)) + ":00.0")));
            }
            case 11 -> {
                String key = "claim" + random.nextInt(4);
                var use = new ClaimView.Use(new DeviceRef(DraDriver.NVIDIA, node, "gpu-" + random.nextInt(2)), null);
                ledger.claim(
                        key,
                        world.claims.compute(
                                key,
                                (name, old) ->
                                        gone ? null : new ClaimView(List.of(use), Set.of(pick(PROFILES, random)))));
            }
            case 12 -> {
                String key = "rule" + random.nextInt(2);
                var rule = new TaintRule(
                        null,
                        random.nextInt(4) == 0 ? null : node,
                        "gpu-0",
                        null,
                        new Taint("NoSchedule", "k", null, null),
                        random.nextBoolean() ? null : new TaintRule.Origin(node, "uid", "y"));
                ledger.storedRule(key, world.rules.compute(key, (name, old) -> gone ? null : rule));
            }
            case 13 -> {
                String key = "claimer" + random.nextInt(3);
                ledger.pod(
                        key,
                        world.pods.compute(
                                key,
                                (name, old) -> gone
                                        ? null
                                        : new PodView(
                                                "",
                                                node,
                                                Map.of(),
                                                Set.of(),
                                                null,
                                                List.of("claim" + random.nextInt(4)),
                                                List.of(),
                                                null)));
            }
            case 0, 1 -> ledger.node(node, world.nodes.compute(node, (name, old) -> gone ? null : node(name, random)));
            case 2, 3 ->
                ledger.inventory(
                        node, world.inventories.compute(node, (name, old) -> gone ? null : pick(INVENTORIES, random)));
            case 4, 5, 6 -> {
                String key = "pod" + random.nextInt(8);
                ledger.pod(
                        key,
                        world.pods.compute(
                                key,
                                (name, old) -> gone
                                        ? null
                                        : random.nextInt(4) == 0
                                                ? Cluster.labeller(node, random.nextBoolean())
                                                : Cluster.pod(
                                                        random.nextInt(5) == 0 ? "" : node,
                                                        GPU,
                                                        1 + random.nextInt(2),
                                                        pick(PROFILES, random))));
            }
            case 7 -> {
                String name = pick(PROFILES, random);
                if (world.specs.compute(name, (same, old) -> gone ? null : pick(SPECS, random)) == null) {
                    ledger.profileDeleted(name);
                } else {
                    ledger.profile(name, ProfileInput.of(world.specs.get(name)));
                }
            }
            default -> {
                world.hints = new Hints(random.nextBoolean(), random.nextBoolean());
                ledger.hints(world.hints);
            }
        }
    }

    private static NodeView node(String name, Random random) {
        NodeBuilder node =
                Cluster.node(name, pick(List.of(GPU, GPU, "amd.com/gpu"), random), pick(List.of(0, 3, 4, 4), random));
        PROFILES.stream()
                .filter(profile -> random.nextBoolean())
                .forEach(profile -> node.editMetadata()
                        .addToLabels(LabelKeys.PROFILE_PREFIX + profile, "true")
                        .endMetadata());
        return NodeView.of(node.editSpec()
                .withUnschedulable(random.nextInt(5) == 0)
                .withTaints(new Taint(
                        "NoSchedule",
                        pick(List.of(GPU, "starting", "theirs", LabelKeys.DEGRADED_TAINT), random),
                        null,
                        null))
                .endSpec()
                .editStatus()
                .withNewNodeInfo()
                .withBootID(pick(List.of("one", "one", "two"), random))
                .endNodeInfo()
                .endStatus()
                .build());
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
