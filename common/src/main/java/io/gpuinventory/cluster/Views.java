package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Mirror} holds: what its list and its watch have shown, and our own writes while the watch is behind
 * them. So a watch that has gone silent never makes us believe that an object is as it was before we changed it.
 */
final class Views<T extends HasMetadata, V> {
    private final Map<String, Mirror.Seen<V>> entries = new ConcurrentHashMap<>();
    private final Function<T, @Nullable V> viewer;
    private final Mirror.Listener<V> onChange;
    /** The versions of our own writes that the watch has yet to show. */
    private final Map<String, String> ahead = new HashMap<>();

    private final Set<String> unlisted = new HashSet<>();
    private @Nullable String position;

    Views(Function<T, @Nullable V> viewer, Mirror.Listener<V> onChange) {
        this.viewer = viewer;
        this.onChange = onChange;
    }

    Map<String, Mirror.Seen<V>> entries() {
        return entries;
    }

    /** The version up to which all has been seen; null where a list is needed. */
    synchronized @Nullable String position() {
        return position;
    }

    synchronized void moveTo(@Nullable String version) {
        position = version;
    }

    /** A list that starts now has every write that was made before. */
    synchronized void startList() {
        ahead.clear();
        unlisted.addAll(entries.keySet());
    }

    synchronized void endList(@Nullable String version) {
        unlisted.stream().filter(key -> !ahead.containsKey(key)).forEach(key -> put(key, null));
        unlisted.clear();
        position = version;
    }

    synchronized void seen(T resource, boolean exists) {
        String key = Cache.metaNamespaceKeyFunc(resource);
        unlisted.remove(key);
        String written = ahead.get(key);
        if (written == null || !Resources.isOlder(resource.getMetadata().getResourceVersion(), written)) {
            ahead.remove(key);
            put(key, exists ? view(resource) : null);
        }
    }

    synchronized void wrote(T result) {
        String key = Cache.metaNamespaceKeyFunc(result);
        String version = result.getMetadata().getResourceVersion();
        Mirror.Seen<V> known = entries.get(key);
        if ((position == null || Resources.isOlder(position, version))
                && (known == null || Resources.isOlder(known.resourceVersion(), version))) {
            ahead.put(key, version);
            put(key, view(result));
        }
    }

    private Mirror.@Nullable Seen<V> view(T resource) {
        V view = viewer.apply(resource);
        return view == null ? null : Mirror.Seen.of(resource, view);
    }

    private void put(String key, Mirror.@Nullable Seen<V> seen) {
        Mirror.Seen<V> before = seen == null ? entries.remove(key) : entries.put(key, seen);
        if (!Objects.equals(before == null ? null : before.view(), seen == null ? null : seen.view())) {
            onChange.changed(key, seen == null ? null : seen.view());
        }
    }
}
