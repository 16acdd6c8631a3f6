package io.gpuinventory.publish;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An autoscaler registers a Node with the labels that it will have, and launches another if they vanish while the
 * driver installs. So such a Node keeps them for a while, until it is first usable.
 */
final class StartupGrace {
    static final Duration LENGTH = Duration.ofMinutes(15);

    private final Ticker ticker;
    private @Nullable String nodeUid;
    private Deadline latestEnd;

    StartupGrace(Ticker ticker) {
        this.ticker = ticker;
        latestEnd = ticker.in(LENGTH);
    }

    /** @param published what has been said of this very Node before; null if nothing */
    Optional<Instant> end(OwnNode node, @Nullable InventoryStatus published, InventoryStatus status, Instant now) {
        // The Node's age is by the API server's clock, and ours may be far behind that.
        if (!node.uid().equals(nodeUid)) {
            nodeUid = node.uid();
            latestEnd = ticker.in(LENGTH);
        }
        boolean waiting = published == null
                ? Verdict.TRUE.label().equals(node.labels().get(LabelKeys.USABLE))
                : published.graceUntil() != null;
        return Optional.of(node.created().plus(LENGTH))
                .filter(end -> waiting
                        && now.isBefore(end)
                        && !latestEnd.passed()
                        && NodeState.of(status).verdict() != Verdict.TRUE);
    }
}
