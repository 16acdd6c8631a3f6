package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a write from being repeated while the watch has yet to show it, or when the API server did not keep all of it,
 * as happens with a CRD that is older than this program.
 */
public final class WriteGuard {
    /** How long a watch may take to show a write before the write is made again. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    /** The versions of one resource are decimal numbers that grow. */
    private static final Comparator<String> OLDER_FIRST =
            Comparator.comparingInt(String::length).thenComparing(version -> version);

    private record Write(Object wanted, @Nullable String versionBefore, String versionAfter, Instant at) {}

    private final Map<String, Write> writes = new ConcurrentHashMap<>();
    private final InstantSource clock;

    public WriteGuard(InstantSource clock) {
        this.clock = clock;
    }

    /** Whether an object that differs from what is wanted should be written. A null version: it does not exist. */
    public boolean due(String key, @Nullable String seenVersion, Object wanted) {
        Write last = writes.get(key);
        if (last == null || !last.wanted().equals(wanted)) {
            return true;
        }
        boolean watchIsBehind = seenVersion == null
                ? last.versionBefore() == null
                : OLDER_FIRST.compare(seenVersion, last.versionAfter()) < 0;
        return watchIsBehind
                ? clock.instant().isAfter(last.at().plus(PATIENCE))
                : !last.versionAfter().equals(seenVersion);
    }

    public void wrote(String key, @Nullable String seenVersion, Object wanted, HasMetadata result) {
        writes.put(key, new Write(wanted, seenVersion, result.getMetadata().getResourceVersion(), clock.instant()));
    }

    /** Forgets the writes to all other objects. */
    public void retain(Set<String> keys) {
        writes.keySet().retainAll(keys);
    }
}
