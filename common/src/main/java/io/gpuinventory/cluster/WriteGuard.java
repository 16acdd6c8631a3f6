package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a write from being repeated while the watch has yet to show it, or when the API server did not keep all of it,
 * as happens with a CRD that is older than this program.
 */
public final class WriteGuard {
    /** How long a watch may take to show a write before the write is made again. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private record Write(Object wanted, @Nullable String versionBefore, String versionAfter, Deadline shown) {}

    private final Map<String, Write> writes = new ConcurrentHashMap<>();
    private final Ticker ticker;

    public WriteGuard(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Whether an object that differs from what is wanted should be written. A null version: it does not exist. */
    public boolean due(String key, @Nullable String seenVersion, Object wanted) {
        Write last = writes.get(key);
        if (last == null || !last.wanted().equals(wanted)) {
            return true;
        }
        boolean watchIsBehind = seenVersion == null
                ? last.versionBefore() == null
                : Resources.isOlder(seenVersion, last.versionAfter());
        return watchIsBehind ? last.shown().passed() : !last.versionAfter().equals(seenVersion);
    }

    public void wrote(String key, @Nullable String seenVersion, Object wanted, HasMetadata result) {
        writes.put(key, new Write(wanted, seenVersion, result.getMetadata().getResourceVersion(), ticker.in(PATIENCE)));
    }

    /** For an object that is as wanted, or gone. */
    public void forget(String key) {
        writes.remove(key);
    }
}
