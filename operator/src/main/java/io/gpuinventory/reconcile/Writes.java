package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.cluster.WriteGuard;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The operator's one way to the API server. It drops writes that are in flight, and sits out those that fail. */
final class Writes {
    /** How soon to look again while writes are in flight or waiting out a failure. */
    static final Duration RECHECK = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(Writes.class);

    private record Failure(int inARow, Deadline retry) {}

    private final KubernetesClient client;
    private final ClusterCache cache;
    private final Ticker ticker;
    private final BooleanSupplier leading;
    private final WriteGuard guard;
    private final Map<String, Failure> failures = new ConcurrentHashMap<>();
    private Set<String> differing = new HashSet<>();

    Writes(KubernetesClient client, ClusterCache cache, Ticker ticker, BooleanSupplier leading) {
        this.client = client;
        this.cache = cache;
        this.ticker = ticker;
        this.leading = leading;
        guard = new WriteGuard(ticker);
    }

    /**
     * Notes that an object differs from what is wanted.
     *
     * @param key its kind and name
     * @param seenVersion null if it does not exist
     * @return the write, if it is due; it may run on any thread
     */
    Optional<Runnable> plan(
            String key, @Nullable String seenVersion, Object wanted, Function<KubernetesClient, HasMetadata> write) {
        differing.add(key);
        Failure failure = failures.get(key);
        if ((failure != null && !failure.retry().passed()) || !guard.due(key, seenVersion, wanted)) {
            return Optional.empty();
        }
        return Optional.of(() -> {
            try {
                if (leading.getAsBoolean()) {
                    HasMetadata result = write.apply(client);
                    guard.wrote(key, seenVersion, wanted, result);
                    cache.wrote(result);
                    failures.remove(key);
                }
            } catch (KubernetesClientException e) {
                int inARow = failure == null ? 1 : failure.inARow() + 1;
                failures.put(key, new Failure(inARow, ticker.in(Backoff.API.after(inARow))));
                if (ApiErrors.unanswered(e)) {
                    cache.renewWatches();
                }
                // A conflict or a vanished object only means that the cache was behind.
                LOG.atLevel(e.getCode() == 404 || e.getCode() == 409 ? Level.DEBUG : Level.WARN)
                        .log("cannot write {}: {}", key, ApiErrors.describe(e));
            }
        });
    }

    <S, T> void status(CustomResource<S, T> shell, String name, Mirror.Seen<Stored<S, T>> seen, T wanted) {
        if (!wanted.equals(seen.view().status())) {
            plan(
                            shell.getKind() + " " + name,
                            seen.resourceVersion(),
                            wanted,
                            api -> new JsonPatch()
                                    .add("/status", wanted)
                                    .applyToStatus(api, Resources.named(shell, name)))
                    .ifPresent(Runnable::run);
        }
    }

    void event(Events.Notice notice, Instant now) {
        if (leading.getAsBoolean()) {
            Events.record(client, Node.class, notice, now);
        }
    }

    /** Ends a pass. Returns whether everything was as wanted. */
    boolean settle() {
        guard.retain(differing);
        failures.keySet().retainAll(differing);
        boolean settled = differing.isEmpty();
        differing = new HashSet<>();
        return settled;
    }
}
