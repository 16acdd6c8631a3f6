package io.gpuinventory.facts;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a probe saw of a GPU's health that is no finding.
 *
 * @param suspicions signs that count only if they last, or grow
 * @param soundAt when the driver was asked and said that the GPU needs no recovery, on the probes' monotonic clock
 */
public record Vitals(List<String> suspicions, @Nullable Duration soundAt) {
    public static final Vitals NONE = new Vitals(List.of(), null);
}
