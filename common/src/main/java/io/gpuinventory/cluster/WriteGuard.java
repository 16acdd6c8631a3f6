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

    /**
     * A patch of differences leaves alone what was right when it was made. If someone has just changed such a part, the
     * result is still wrong, but in another way: the next patch starts from other content, and so is no repeat.
     *
     * @param current what the patch was made from; null for a write that does not depend on it
     */
    public record Change(@Nullable Object current, Object wanted) {
        /** A write of all that is wanted, whatever is there. */
        public static Change whole(Object wanted) {
            return new Change(null, wanted);
        }
    }

    private record Write(Change change, @Nullable String versionBefore, String versionAfter, Deadline shown) {}

    private final Map<String, Write> writes = new ConcurrentHashMap<>();
    private final Ticker ticker;

    public WriteGuard(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Whether an object that differs from what is wanted should be written. A null version: it does not exist. */
    public boolean due(String key, @Nullable String seenVersion, Change change) {
        Write last = writes.get(key);
        if (last == null || !last.change().wanted().equals(change.wanted())) {
            return true;
        }
        boolean watchIsBehind = seenVersion == null
                ? last.versionBefore() == null
                : Resources.isOlder(seenVersion, last.versionAfter());
        if (watchIsBehind) {
            return last.shown().passed();
        }
        return !last.versionAfter().equals(seenVersion) || !last.change().equals(change);
    }

    public void wrote(String key, @Nullable String seenVersion, Change change, HasMetadata result) {
        writes.put(key, new Write(change, seenVersion, result.getMetadata().getResourceVersion(), ticker.in(PATIENCE)));
    }

    /** For an object that is as wanted, or gone. */
    public void forget(String key) {
        writes.remove(key);
    }
}
