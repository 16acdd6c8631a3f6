package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A watched set of resources, of which only a small view is kept. A view cannot be written back by mistake. */
public final class Mirror<T extends HasMetadata, V> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final long PAGE_SIZE = 250;

    public record Seen<V>(String resourceVersion, V view) {
        public static <V> Seen<V> of(HasMetadata resource, V view) {
            return new Seen<>(resource.getMetadata().getResourceVersion(), view);
        }
    }

    private final Map<String, Seen<V>> entries = new ConcurrentHashMap<>();
    private final SharedIndexInformer<T> informer;
    private final Supplier<T> shell;
    private final Function<T, @Nullable V> viewer;
    private final Runnable onChange;

    /** Resources for which the viewer gives null are not kept. {@code onChange} runs when a view changes. */
    public Mirror(Informable<T> source, Supplier<T> shell, Function<T, @Nullable V> viewer, Runnable onChange) {
        this.shell = shell;
        this.viewer = viewer;
        this.onChange = onChange;
        informer = source.withLimit(PAGE_SIZE)
                .runnableInformer(0)
                .itemStore(new Store())
                .removeNamespaceIndex();
        informer.exceptionHandler((started, failure) -> {
            LOG.warn(
                    "cannot watch {} objects, and will try again: {}",
                    shell.get().getKind(),
                    ApiErrors.describe(failure));
            return true;
        });
    }

    /** Completes when the first list is whole. */
    public CompletableFuture<Void> start() {
        return informer.start().toCompletableFuture();
    }

    /** False while the watch is broken, when the views may be behind. */
    public boolean live() {
        return informer.hasSynced() && informer.isWatching();
    }

    /** By name, or namespace/name. */
    public Optional<Seen<V>> get(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    public List<V> views() {
        return entries.values().stream().map(Seen::view).toList();
    }

    public Map<String, Seen<V>> snapshot() {
        return new HashMap<>(entries);
    }

    @Override
    public void close() {
        informer.close();
    }

    /** The informer needs its store only to find what a new list lacks, so it gets shells with a name back. */
    private final class Store implements ItemStore<T> {
        @Override
        public String getKey(T resource) {
            return Cache.metaNamespaceKeyFunc(resource);
        }

        @Override
        public @Nullable T put(String key, T resource) {
            V view = viewer.apply(resource);
            if (view == null) {
                return remove(key);
            }
            Seen<V> before = entries.put(key, Seen.of(resource, view));
            if (before == null || !before.view().equals(view)) {
                onChange.run();
            }
            return null;
        }

        @Override
        public @Nullable T remove(String key) {
            if (entries.remove(key) != null) {
                onChange.run();
            }
            return null;
        }

        @Override
        public T get(String key) {
            int slash = key.indexOf('/');
            T resource = Resources.named(shell.get(), key.substring(slash + 1));
            resource.getMetadata().setNamespace(slash < 0 ? null : key.substring(0, slash));
            return resource;
        }

        @Override
        public Stream<String> keySet() {
            return entries.keySet().stream();
        }

        @Override
        public Stream<T> values() {
            return keySet().map(this::get);
        }

        @Override
        public int size() {
            return entries.size();
        }

        @Override
        public boolean isFullState() {
            return false;
        }
    }
}
