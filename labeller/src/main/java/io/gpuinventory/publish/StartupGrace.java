package io.gpuinventory.publish;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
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

    private StartupGrace() {}

    /** @param published what has been said of this very Node before; null if nothing */
    static Optional<Instant> end(
            OwnNode node, @Nullable InventoryStatus published, InventoryStatus status, Instant now) {
        boolean waiting = published == null
                ? Verdict.TRUE.label().equals(node.labels().get(LabelKeys.USABLE))
                : published.graceUntil() != null;
        return Optional.of(node.created().plus(LENGTH))
                .filter(end ->
                        waiting && now.isBefore(end) && NodeState.of(status).verdict() != Verdict.TRUE);
    }
}
