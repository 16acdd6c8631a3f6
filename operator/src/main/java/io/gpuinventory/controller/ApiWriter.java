package io.gpuinventory.controller;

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
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's one way to the API server. It drops writes that are in flight, and sits out those that fail. */
public final class ApiWriter {
    /** How soon to look again at a write that cannot be made or judged now. */
    public static final Duration RECHECK = Duration.ofSeconds(1);

    /** For the statuses of all pools and profiles together. */
    public static final int STATUSES_PER_SECOND = 50;

    /** How long the status of a pool or a profile rests after each write. */
    public static final Duration STATUS_REST = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(ApiWriter.class);

    private record Failure(int inARow, Deadline retry) {}

    private final KubernetesClient client;
    private final Consumer<HasMetadata> onWrite;
    private final Runnable onSilence;
    private final Ticker ticker;
    private final BooleanSupplier leading;
    private final WriteGuard guard;
    private final RateLimiter statuses;
    private final Map<String, Failure> failures = new ConcurrentHashMap<>();
    private final Map<String, Deadline> resting = new ConcurrentHashMap<>();

    /** @param onSilence is called when a write gets no answer */
    ApiWriter(
            KubernetesClient client,
            Consumer<HasMetadata> onWrite,
            Runnable onSilence,
            Ticker ticker,
            BooleanSupplier leading) {
        this.client = client;
        this.onWrite = onWrite;
        this.onSilence = onSilence;
        this.ticker = ticker;
        this.leading = leading;
        guard = new WriteGuard(ticker);
        statuses = new RateLimiter(STATUSES_PER_SECOND, ticker);
    }

    /**
     * For an object that differs from what is wanted. Returns when to try again, unless it was written.
     *
     * @param key its kind and name
     * @param seenVersion null if it does not exist
     */
    public Optional<Duration> write(
            String key, @Nullable String seenVersion, Object wanted, Function<KubernetesClient, HasMetadata> write) {
        return patch(key, seenVersion, WriteGuard.Change.whole(wanted), write);
    }

    /** Like {@link #write}, for a patch that has only the differences between what is there and what is wanted. */
    public Optional<Duration> patch(
            String key,
            @Nullable String seenVersion,
            WriteGuard.Change change,
            Function<KubernetesClient, HasMetadata> write) {
        Optional<Duration> wait = held(key, seenVersion, change);
        if (wait.isPresent()) {
            return wait;
        }
        try {
            HasMetadata result = write.apply(client);
            guard.wrote(key, seenVersion, change, result);
            failures.remove(key);
            onWrite.accept(result);
            return Optional.empty();
        } catch (KubernetesClientException e) {
            int inARow =
                    Optional.ofNullable(failures.get(key)).map(Failure::inARow).orElse(0) + 1;
            Duration delay = Backoff.API.after(inARow);
            failures.put(key, new Failure(inARow, ticker.in(delay)));
            if (ApiErrors.unanswered(e)) {
                onSilence.run();
            }
            // A conflict or a vanished object only means that the cache was behind.
            LOG.atLevel(ApiErrors.logLevel(e.getCode() == 404 || e.getCode() == 409))
                    .log("cannot write {}: {}", key, ApiErrors.describe(e));
            return Optional.of(delay);
        }
    }

    /** How long a write must wait, if it must. */
    public Optional<Duration> held(String key, @Nullable String seenVersion, WriteGuard.Change change) {
        return left(Optional.ofNullable(failures.get(key)).map(Failure::retry))
                .or(() -> Optional.of(RECHECK)
                        .filter(soon -> !leading.getAsBoolean() || !guard.due(key, seenVersion, change)));
    }

    /**
     * Counts change with every pod, so a status rests after each write, and what happens meanwhile goes into the next.
     *
     * @param paced whether it takes its turn with those of all pools and profiles
     */
    public <S, T> Optional<Duration> status(
            CustomResource<S, T> shell,
            String name,
            Mirror.Seen<StoredResource<S, T>> seen,
            T wanted,
            Duration rest,
            boolean paced)
            throws InterruptedException {
        String key = shell.getKind() + " " + name;
        if (wanted.equals(seen.view().status())) {
            return done(key);
        }
        Optional<Duration> wait = left(Optional.ofNullable(resting.get(key)))
                .or(() -> held(key, seen.resourceVersion(), WriteGuard.Change.whole(wanted)));
        if (wait.isPresent()) {
            return wait;
        }
        if (paced) {
            statuses.awaitTurn();
        }
        resting.values().removeIf(Deadline::passed);
        resting.put(key, ticker.in(rest));
        return write(
                key,
                seen.resourceVersion(),
                wanted,
                api -> new JsonPatch().add("/status", wanted).applyToStatus(api, Resources.named(shell, name)));
    }

    /** For an object that is as wanted, or gone. */
    public Optional<Duration> done(String key) {
        guard.forget(key);
        failures.remove(key);
        return Optional.empty();
    }

    public void event(Events.Notice notice, Instant now) {
        if (leading.getAsBoolean()) {
            Events.record(client, Node.class, notice, now);
        }
    }

    private static Optional<Duration> left(Optional<Deadline> deadline) {
        return deadline.filter(time -> !time.passed())
                .map(time -> Duration.ofMillis(time.millisLeftUpTo(Duration.ofMinutes(1))));
    }
}
