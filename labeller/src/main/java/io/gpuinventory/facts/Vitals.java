package io.gpuinventory.facts;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a probe saw of a GPU that is neither its description nor a finding.
 *
 * @param suspicions signs that count only if they last, or grow
 * @param soundAt when a whole, clean probe showed that the GPU needs no recovery, on the probes' monotonic clock
 * @param steadyLinks the most NVLinks that were up in the last three probes; null until three in a row could tell
 * @param migUuids those of its MIG instances, by which a device plugin knows them
 */
public record Vitals(
        List<String> suspicions,
        @Nullable Duration soundAt,
        @Nullable Integer steadyLinks,
        Set<String> migUuids) {
    public static final Vitals NONE = new Vitals(List.of(), null, null, Set.of());
}
