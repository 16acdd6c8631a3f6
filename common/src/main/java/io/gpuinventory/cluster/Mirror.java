package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
    private static final int FORBIDDEN = 403;
    private static final int NOT_FOUND = 404;
    private static final int GONE = 410;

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

    private final Class<T> kind;
    private final @Nullable StreamedList streamed;
    private final KubernetesClient client;
    private final FilterWatchListDeletable<T, KubernetesResourceList<T>, ?> source;
    private final Views<T, V> views;
    private final Ticker ticker;
    private final Thread thread;
    private final CompletableFuture<Void> synced = new CompletableFuture<>();
    private volatile @Nullable Session session;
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
                kind,
                name == null ? Map.of() : Map.of("metadata.name", name),
                null,
                viewer,
                (key, view) -> onChange.run(),
                ticker);
    }

    /** For those of a kind that are on one node. */
    public static <T extends HasMetadata, V> Mirror<T, V> onNode(
            KubernetesClient client,
            Class<T> kind,
            String node,
            Function<T, @Nullable V> viewer,
            Runnable onChange,
            Ticker ticker) {
        return new Mirror<>(
                client, kind, Map.of("spec.nodeName", node), null, viewer, (key, view) -> onChange.run(), ticker);
    }

    /** For all of a kind, however many and however large they are. */
    public Mirror(
            KubernetesClient client,
            Class<T> kind,
            StreamedList streamed,
            Function<T, @Nullable V> viewer,
            Listener<V> onChange,
            Ticker ticker) {
        this(client, kind, Map.of(), streamed, viewer, onChange, ticker);
    }

    private Mirror(
            KubernetesClient client,
            Class<T> kind,
            Map<String, String> fields,
            @Nullable StreamedList streamed,
            Function<T, @Nullable V> viewer,
            Listener<V> onChange,
            Ticker ticker) {
        this.client = client;
        this.streamed = streamed;
        this.kind = kind;
        this.ticker = ticker;
        var all = Connections.with(client, requests -> requests.withWatchReconnectLimit(0))
                .resources(kind)
                .inAnyNamespace();
        source = all.withFields(fields);
        views = new Views<>(viewer, onChange);
        thread = Threads.daemon("watch-" + HasMetadata.getPlural(kind), this::follow);
    }

    /**
     * Makes it count as empty and live while the cluster lacks the kind, or we may not watch it. It tries again now and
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
        if (kind.isInstance(result)) {
            views.wrote(kind.cast(result));
        }
    }

    /** For when a write got no answer: it may have been made, and the watch's connection may be as dead. */
    public void renew() {
        Optional.ofNullable(session).ifPresent(current -> current.ended.countDown());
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
                    if (!broke) {
                        continue;
                    }
                } catch (RuntimeException e) {
                    Mirror<?, ?> sign = companion;
                    if (sign != null
                            && e instanceof KubernetesClientException refusal
                            && (refusal.getCode() == FORBIDDEN || refusal.getCode() == NOT_FOUND)) {
                        doWithout(refusal, sign);
                        continue;
                    }
                    warn(e);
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
        if (refusal.getCode() == NOT_FOUND) {
            views.startList();
            views.endList(null);
        }
        live = true;
        synced.complete(null);
        Deadline retry = ticker.in(RETRY_WHEN_ABSENT);
        while (!retry.passed() && sign.recoveries.get() == seen) {
            Thread.sleep(retry.millisLeftUpTo(LOOK_EVERY));
        }
    }

    /** Returns whether the watch broke. If it was only given up, the views count as live while it is renewed. */
    private boolean listAndWatch() throws InterruptedException {
        if (views.position() == null) {
            views.startList();
            Consumer<T> keep = resource -> views.seen(resource, true);
            views.endList(streamed == null ? Pages.forEach(source, keep) : streamed.forEach(client, kind, keep));
        }
        var current = new Session();
        session = current;
        Watch watch = null;
        try {
            watch = source.watch(
                    new ListOptionsBuilder()
                            .withResourceVersion(views.position())
                            .withAllowWatchBookmarks(true)
                            .build(),
                    current);
            if (!live && synced.isDone()) {
                recoveries.incrementAndGet();
            }
            served = true;
            live = true;
            synced.complete(null);
            boolean ended = false;
            while (!ended && !current.silence.passed()) {
                ended = current.ended.await(current.silence.millisLeftUpTo(LOOK_EVERY), TimeUnit.MILLISECONDS);
            }
            return current.broke;
        } catch (KubernetesClientException e) {
            if (e.getCode() == GONE) {
                views.moveTo(null);
            }
            throw e;
        } finally {
            current.leave();
            Optional.ofNullable(watch).ifPresent(Watch::close);
        }
    }

    private void warn(Throwable failure) {
        if (!closed) {
            LOG.warn(
                    "cannot watch {} objects, and will try again: {}",
                    kind.getSimpleName(),
                    ApiErrors.describe(failure));
        }
    }

    /** One watch request. What it delivers after it was left is dropped, since the next one delivers that too. */
    private final class Session implements Watcher<T> {
        final CountDownLatch ended = new CountDownLatch(1);
        volatile Deadline silence = ticker.in(LONGEST_SILENCE);
        volatile boolean broke;
        private boolean left;

        @Override
        public synchronized void eventReceived(Action action, T resource) {
            if (left) {
                return;
            }
            silence = ticker.in(LONGEST_SILENCE);
            if (action != Action.BOOKMARK) {
                views.seen(resource, action != Action.DELETED);
            }
            views.moveTo(resource.getMetadata().getResourceVersion());
        }

        /** With a cause, the version is too old or an event could not be read, and only a list gets past that. */
        @Override
        public synchronized void onClose(WatcherException ending) {
            if (!left && ending.getCause() != null) {
                views.moveTo(null);
                if (!ending.isHttpGone()) {
                    warn(ending);
                }
            }
            broke = true;
            leave();
        }

        synchronized void leave() {
            left = true;
            ended.countDown();
        }
    }
}
