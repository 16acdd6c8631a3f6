package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a {@link Mirror} holds: what its list and its watch have shown, and our own writes while the watch is behind
 * them. So a watch that has gone silent never makes us believe that an object is as it was before we changed it.
 */
final class ViewStore<T extends HasMetadata, V> {
    private static final Logger LOG = LoggerFactory.getLogger(ViewStore.class);

    private final String kind;
    private final Map<String, Mirror.Seen<V>> entries = new ConcurrentHashMap<>();
    private final Function<T, @Nullable V> viewer;
    private final Mirror.Listener<V> onChange;
    /** The versions of our own writes that the watch has yet to show. */
    private final Map<String, String> ahead = new HashMap<>();

    private final Set<String> unlisted = new HashSet<>();
    /** Why each of these objects cannot be read, in whole or in part. */
    private final SortedMap<String, String> flaws = new ConcurrentSkipListMap<>();

    private final Set<String> outdated = ConcurrentHashMap.newKeySet();
    private @Nullable V standIn;
    private @Nullable String position;

    ViewStore(String kind, Function<T, @Nullable V> viewer, Mirror.Listener<V> onChange) {
        this.kind = kind;
        this.viewer = viewer;
        this.onChange = onChange;
    }

    Map<String, Mirror.Seen<V>> entries() {
        return entries;
    }

    SortedMap<String, String> flaws() {
        return flaws;
    }

    Set<String> outdated() {
        return outdated;
    }

    synchronized void standIn(V view) {
        standIn = view;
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
        unlisted.addAll(flaws.keySet());
    }

    synchronized void endList(@Nullable String version) {
        unlisted.stream().filter(key -> !ahead.containsKey(key)).forEach(this::remove);
        unlisted.clear();
        position = version;
    }

    synchronized void seen(ResourceReader.ParsedResource<T> item, boolean exists) {
        String key = item.key();
        unlisted.remove(key);
        String written = ahead.get(key);
        if (written == null || !Resources.isOlder(requireNonNullElse(item.version(), ""), written)) {
            ahead.remove(key);
            if (exists) {
                keep(item);
            } else {
                remove(key);
            }
        }
    }

    synchronized void wrote(T result) {
        var item = ResourceReader.ParsedResource.of(result);
        String version = result.getMetadata().getResourceVersion();
        Mirror.Seen<V> known = entries.get(item.key());
        if ((position == null || Resources.isOlder(position, version))
                && (known == null || Resources.isOlder(known.resourceVersion(), version))) {
            ahead.put(item.key(), version);
            keep(item);
        }
    }

    /** An object that cannot be read keeps the view that it last had, since it is not gone. */
    private void keep(ResourceReader.ParsedResource<T> item) {
        String flaw = item.flaw();
        V view = Optional.ofNullable(entries.get(item.key()))
                .map(Mirror.Seen::view)
                .orElse(standIn);
        try {
            if (item.resource() == null) {
                outdated.add(item.key());
            } else {
                view = viewer.apply(item.resource());
                outdated.remove(item.key());
            }
        } catch (RuntimeException e) {
            flaw = ResourceReader.describe(e);
            outdated.add(item.key());
        }
        if (flaw == null) {
            flaws.remove(item.key());
        } else if (flaws.put(item.key(), flaw) == null) {
            LOG.warn("cannot read all of the {} {}: {}", kind, item.key(), flaw);
        }
        put(item.key(), view == null ? null : new Mirror.Seen<>(requireNonNullElse(item.version(), ""), view));
    }

    private void remove(String key) {
        outdated.remove(key);
        flaws.remove(key);
        put(key, null);
    }

    private void put(String key, Mirror.@Nullable Seen<V> seen) {
        Mirror.Seen<V> before = seen == null ? entries.remove(key) : entries.put(key, seen);
        if (!Objects.equals(before == null ? null : before.view(), seen == null ? null : seen.view())) {
            onChange.changed(key, seen == null ? null : seen.view());
        }
    }
}
