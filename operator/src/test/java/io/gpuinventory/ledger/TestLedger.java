package io.gpuinventory.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A ledger with short ways to fill it and to read it. */
public final class TestLedger {
    public final Ledger ledger;
    public Instant now = Instant.EPOCH;

    private final Map<String, NodeView> nodes = new HashMap<>();
    private final Map<String, ProfileSpec> specs = new HashMap<>();
    private final Set<String> poolNames = new TreeSet<>();

    public TestLedger(GpuNode... nodes) {
        this(MarkPolicy.NO_TAINTS, nodes);
    }

    public TestLedger(MarkPolicy policy, GpuNode... nodes) {
        ledger = new Ledger(policy);
        Stream.of(nodes).forEach(this::put);
    }

    public TestLedger put(GpuNode node) {
        nodes.put(node.name(), node.node());
        ledger.node(node.name(), node.node());
        ledger.inventory(node.name(), node.inventory());
        int index = 0;
        for (PodView pod : node.pods()) {
            ledger.pod(node.name() + "/" + index++, pod);
        }
        return this;
    }

    public TestLedger profile(String name, String spec) {
        specs.put(name, Cluster.parse("{" + spec + "}", ProfileSpec.class));
        ledger.profile(name, ProfileInput.of(specs.get(name)));
        return this;
    }

    public LedgerChanges settle() {
        LedgerChanges touched = ledger.settle(now);
        poolNames.addAll(touched.pools);
        return touched;
    }

    public NodeMarks marks(String node) {
        settle();
        return ledger.marks(nodes.get(node)).orElse(NodeMarks.on(nodes.get(node)));
    }

    public ProfileStatus status(String profile) {
        settle();
        return ledger.profileStatus(profile, ProfileInput.of(specs.get(profile)), Cluster.STAMP)
                .orElseThrow();
    }

    public FleetStatus fleet() {
        settle();
        return ledger.fleet(Cluster.STAMP);
    }

    public Map<String, GpuPool> pools() {
        settle();
        var pools = new TreeMap<String, GpuPool>();
        poolNames.forEach(name -> ledger.pool(name, Cluster.STAMP).ifPresent(pool -> pools.put(name, pool)));
        return pools;
    }

    public PoolStatus onlyPool() {
        assertThat(pools()).hasSize(1);
        return pools().values().iterator().next().getStatus();
    }
}
