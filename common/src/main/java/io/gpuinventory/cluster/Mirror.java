package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A watched set of resources, of which only a small view is kept. A view cannot be written back by mistake.
 *
 * <p>It lists and watches by itself, because the client's informer takes a silent connection for a live one, and can
 * renew a watch only by listing again.
 */
public final class Mirror<T extends HasMetadata, V> implements AutoCloseable {
    /** The API server sends a bookmark each minute. On a kind that never changes it sends none, and that costs a renewal. */
    public static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
    /** A watch that ends sooner has failed, and the next one waits longer. */
    private static final Duration SHORTEST_GOOD_WATCH = Duration.ofSeconds(10);

    private static final Duration RETRY_WHEN_ABSENT = Duration.ofMinutes(10);
    /** A watch that has been broken for less than this is no news: API servers restart. */
    private static final Duration BRIEF_OUTAGE = Duration.ofSeconds(30);

    private static final int FORBIDDEN = 403;
    private static final int NOT_FOUND = 404;
    private static final int GONE = 410;
    private static final int TOO_MANY_REQUESTS = 429;

    public record Seen<V>(String resourceVersion, V view) {
        public static <V> Seen<V> of(HasMetadata resource, V view) {
            return new Seen<>(resource.getMetadata().getResourceVersion(), view);
        }
    }

    /** Is told of each view that changes, one at a time and in order. It must not call the mirror's writing methods. */
    public interface Listener<V> {
        /** @param view null for one that is gone */
        void changed(String key, @Nullable V view);
    }

    /** @param noteworthy when it will have lasted long enough to be told */
    private record Outage(String why, Deadline noteworthy) {}

    private final Class<T> kind;
    private final ResourceQuery<T> query;
    private final ResourceReader reader;
    private final KubernetesClient client;
    private final ViewStore<T, V> views;
    private final Ticker ticker;
    private final Thread thread;
    private final CompletableFuture<Void> synced = new CompletableFuture<>();
    private final CompletableFuture<Void> failedOnce = new CompletableFuture<>();
    private volatile @Nullable WatchStream stream;
    private volatile @Nullable Outage outage;
    private volatile @Nullable Mirror<?, ?> companion;
    private volatile boolean served;
    private final AtomicInteger recoveries = new AtomicInteger();
    private volatile boolean live;
    private volatile boolean closed;

    /**
     * @param name of the one resource to watch; null for all
     * @param viewer resources for which it gives null are not kept
     * @param onChange runs when a view changes
     */
    public Mirror(
            KubernetesClient client,
            Class<T> kind,
            @Nullable String name,
            Function<T, @Nullable V> viewer,
            Runnable onChange,
            Ticker ticker) {
        this(
                client,
                name == null ? ResourceQuery.all(kind) : ResourceQuery.named(kind, name),
                ResourceReader.WHOLE,
                viewer,
                (key, view) -> onChange.run(),
                ticker);
    }

    public Mirror(
            KubernetesClient client,
            ResourceQuery<T> query,
            ResourceReader reader,
            Function<T, @Nullable V> viewer,
            Listener<V> onChange,
            Ticker ticker) {
        this.client = client;
        this.query = query;
        this.reader = reader;
        this.ticker = ticker;
        kind = query.kind();
        views = new ViewStore<>(kindName(), viewer, onChange);
        thread = Threads.daemon("watch-" + HasMetadata.getPlural(kind), this::follow);
    }

    /** Gives an object that has never been readable this view, where leaving it out would look like its deletion. */
    public Mirror<T, V> standingIn(V view) {
        views.standIn(view);
        return this;
    }

    public String kindName() {
        return HasMetadata.getKind(query.kind());
    }

    /** Why each of these objects cannot be read, in whole or in part. */
    public SortedMap<String, String> unreadable() {
        return Collections.unmodifiableSortedMap(views.flaws());
    }

    /** Those of the unreadable objects whose views no longer follow them. */
    public Set<String> outdated() {
        return Set.copyOf(views.outdated());
    }

    /** Why the kind cannot be watched, once the API server has refused it or it has been so for a while. */
    public Optional<String> outage() {
        return Optional.ofNullable(outage)
                .filter(known -> !live && known.noteworthy().passed())
                .map(Outage::why);
    }

    /** Completes when the first list is whole, or has failed. */
    public CompletableFuture<?> attempted() {
        return CompletableFuture.anyOf(synced, failedOnce);
    }

    /** Lists once, on the caller's thread, in the place of {@link #start}. */
    public void listOnce() {
        list();
        served = true;
        live = true;
    }

    /**
     * Makes it count as empty and live while the cluster lacks the kind, or we have never been allowed to watch it. It tries again now and
     * then, and when the companion's watch comes back: an API appears only with a restart of the API server.
     */
    public Mirror<T, V> optional(Mirror<?, ?> companion) {
        this.companion = companion;
        return this;
    }

    /** False until the first list is whole, and while it goes on without an optional kind. */
    public boolean served() {
        return served;
    }

    /** Gives it what was fetched before it starts. */
    public void seed(String key, Seen<V> seen) {
        views.entries().put(key, seen);
    }

    /** Completes when the first list is whole. */
    public CompletableFuture<Void> start() {
        thread.start();
        return synced;
    }

    /** False while the watch is broken, when the views may be behind. */
    public boolean live() {
        return live;
    }

    /** Takes in what the API server answered to a write of ours. Other kinds are passed over. */
    public void wrote(HasMetadata result) {
        // Only the API server can tell whether a label selector takes the object.
        if (kind.isInstance(result) && !query.selectors().containsKey("labelSelector")) {
            views.wrote(kind.cast(result));
        }
    }

    /** For when a write got no answer: it may have been made, and the watch's connection may be as dead. */
    public void renew() {
        Optional.ofNullable(stream).ifPresent(WatchStream::giveUp);
    }

    /** By name, or namespace/name. */
    public Optional<Seen<V>> get(String key) {
        return Optional.ofNullable(views.entries().get(key));
    }

    public Map<String, Seen<V>> snapshot() {
        return new HashMap<>(views.entries());
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }

    private void follow() {
        int failures = 0;
        try {
            while (!closed) {
                Deadline good = ticker.in(SHORTEST_GOOD_WATCH);
                try {
                    boolean broke = listAndWatch();
                    failures = good.passed() ? 0 : failures;
                    endOutageAfter(good);
                    if (!broke) {
                        continue;
                    }
                    startOutage("each watch ends at once", BRIEF_OUTAGE);
                } catch (RuntimeException e) {
                    endOutageAfter(good);
                    Mirror<?, ?> sign = companion;
                    if (sign != null
                            && e instanceof KubernetesClientException refusal
                            && ((refusal.getCode() == FORBIDDEN && !served) || refusal.getCode() == NOT_FOUND)) {
                        doWithout(refusal, sign);
                        continue;
                    }
                    noteOutage(e);
                }
                live = false;
                Thread.sleep(Backoff.API.after(++failures).toMillis());
            }
        } catch (InterruptedException e) {
            LOG.debug("stopped watching {}", kind.getSimpleName());
        } finally {
            live = false;
        }
    }

    private void doWithout(KubernetesClientException refusal, Mirror<?, ?> sign) throws InterruptedException {
        int seen = sign.recoveries.get();
        LOG.atLevel(refusal.getCode() == NOT_FOUND ? Level.DEBUG : Level.INFO)
                .log("going on without {} objects: {}", kind.getSimpleName(), ApiErrors.describe(refusal));
        served = false;
        outage = null;
        if (refusal.getCode() == NOT_FOUND) {
            views.startList();
            views.endList(null);
        }
        Deadline retry = ticker.in(RETRY_WHEN_ABSENT);
        live = true;
        synced.complete(null);
        while (!retry.passed() && sign.recoveries.get() == seen) {
            Thread.sleep(retry.millisLeftUpTo(LOOK_EVERY));
        }
    }

    private void list() {
        views.startList();
        views.endList(reader.list(client, query, item -> views.seen(item, true)));
    }

    /** Returns whether the watch broke. If it was only given up, the views count as live while it is renewed. */
    private boolean listAndWatch() throws InterruptedException {
        if (views.position() == null) {
            list();
        }
        try (var current = new WatchStream(this::take, ticker)) {
            stream = current;
            current.open(client, query, requireNonNullElse(views.position(), ""));
            if (!live && synced.isDone()) {
                recoveries.incrementAndGet();
            }
            served = true;
            live = true;
            synced.complete(null);
            boolean broke = current.awaitEnd();
            if (current.garbled()) {
                views.moveTo(null);
            }
            return broke;
        }
    }

    private void take(String text) {
        try {
            ResourceReader.WatchEvent<T> event = reader.event(text, kind);
            if (!event.type().equals("BOOKMARK")) {
                views.seen(event.item(), !event.type().equals("DELETED"));
            }
            views.moveTo(event.item().version());
        } catch (RuntimeException e) {
            // Only a list gets past a version that is too old, or an event that cannot be handled.
            views.moveTo(null);
            throw e;
        }
    }

    private void noteOutage(RuntimeException failure) {
        int code = failure instanceof KubernetesClientException answer ? answer.getCode() : 0;
        if (code == GONE || code == NOT_FOUND) {
            views.moveTo(null);
        }
        // A version that has become too old is in the normal course of things.
        if (!closed && code != GONE) {
            String why = ApiErrors.describe(failure);
            // The API server asks for patience while it fills its cache of a kind, as it does after each install.
            Outage known = outage;
            boolean brief = known == null || !known.noteworthy().passed();
            LOG.atLevel(code == TOO_MANY_REQUESTS && brief ? Level.INFO : Level.WARN)
                    .log("cannot watch {} objects, and will try again: {}", kind.getSimpleName(), why);
            startOutage(why, code == FORBIDDEN || code == NOT_FOUND ? Duration.ZERO : BRIEF_OUTAGE);
            failedOnce.complete(null);
        }
    }

    /** An outage that goes on keeps its deadline. */
    private void startOutage(String why, Duration toldAfter) {
        Outage before = outage;
        outage = new Outage(why, before == null || toldAfter.isZero() ? ticker.in(toldAfter) : before.noteworthy());
    }

    /** Only a watch that lasts ends an outage: a proxy may accept each one and close it at once. */
    private void endOutageAfter(Deadline good) {
        if (live && good.passed()) {
            outage = null;
        }
    }
}
