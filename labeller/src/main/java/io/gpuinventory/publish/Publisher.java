package io.gpuinventory.publish;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.compat.Compat;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.time.Ticker;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Assesses facts and writes the difference to the Node and its inventory. Used by one thread. */
public final class Publisher {
    /** Which labels are wanted beside our own, and where they all go. */
    public record Outlet(Compat compat, LabelSink sink) {
        /** @param clock is not used: all waiting is by a monotonic clock */
        public static Outlet toNode(KubernetesClient client, InstantSource clock) {
            return new Outlet(Compat.NONE, new NodeLabels(client));
        }
    }

    /** The inventory that was last worked out, and the Node that it was for. */
    private record Memory(@Nullable String nodeUid, InventoryStatus status) {}

    private final KubernetesClient client;
    private final Policy policy;
    private final Outlet outlet;
    private final InstantSource clock;
    private final InventoryWriter inventory;
    private final StartupGrace grace;
    private @Nullable Memory memory;
    private @Nullable InventoryStatus announced;

    /** @param stored the inventory from before this process, which is its memory */
    public Publisher(
            KubernetesClient client,
            Policy policy,
            Outlet outlet,
            InstantSource clock,
            Ticker ticker,
            OwnNode node,
            Optional<StoredInventory> stored) {
        this.client = client;
        this.policy = policy;
        this.outlet = outlet;
        this.clock = clock;
        inventory = new InventoryWriter(client, ticker);
        grace = new StartupGrace(ticker);
        announced = stored.map(StoredInventory::status).orElse(null);
        if (announced != null) {
            memory = new Memory(stored.get().ownedBy(node) ? node.uid() : null, announced);
        }
    }

    /** The wall clock that dates what is published. */
    public InstantSource clock() {
        return clock;
    }

    /** Works out the inventory and remembers it. Each fresh probe must come here exactly once. */
    public InventoryStatus assess(Facts facts, OwnNode node) {
        Instant now = clock.instant();
        InventoryStatus previous = memory == null ? null : memory.status();
        InventoryStatus status = Assessment.assess(
                facts.withAdvertised(node.advertised()), previous, policy.annotated(node.annotations()), now);
        boolean sameNode = memory != null && node.uid().equals(memory.nodeUid());
        status = status.withGraceUntil(grace.end(node, sameNode ? previous : null, status, now)
                .map(Instant::toString)
                .orElse(null));
        memory = new Memory(node.uid(), status);
        return status;
    }

    /**
     * Returns whether all was as wanted already. One write that fails does not hold up the other.
     *
     * @param onWrite is given what the API server answers to each write
     */
    public boolean publish(
            Facts facts,
            InventoryStatus status,
            Mirror.Seen<OwnNode> node,
            Optional<Mirror.Seen<StoredInventory>> stored,
            Consumer<HasMetadata> onWrite) {
        BooleanSupplier labels = () -> status.graceUntil() != null
                || outlet.sink()
                        .publish(
                                node,
                                InventoryLabels.of(status),
                                outlet.compat().labels(facts, status),
                                onWrite);
        BooleanSupplier record = () -> inventory.publish(node.view(), stored, status, onWrite);
        // The inventory is our memory. Were we stopped between the two writes, a fault that only the labels had would
        // be forgotten.
        boolean settled =
                status.findings().stream().anyMatch(Finding::troubling) ? both(record, labels) : both(labels, record);
        StateEvents.announce(client, node.view(), announced, status, clock.instant());
        inventory
                .uid()
                .ifPresent(uid ->
                        FindingEvents.announce(client, node.view().name(), uid, announced, status, clock.instant()));
        announced = status;
        return settled;
    }

    private static boolean both(BooleanSupplier first, BooleanSupplier second) {
        boolean settled;
        try {
            settled = first.getAsBoolean();
        } catch (KubernetesClientException | CommandFailure e) {
            var unused = second.getAsBoolean();
            throw e;
        }
        return second.getAsBoolean() && settled;
    }
}
