package io.gpuinventory.api;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The API group, and what all its kinds have in common. */
public final class Api {
    public static final String GROUP = "gpuinventory.io";
    public static final String VERSION = "v1alpha1";
    public static final String CATEGORY = "gpu-inventory";

    /** The names under which the two processes write, as the API server records them. */
    public static final String LABELLER = "gpu-inventory-labeller";

    public static final String OPERATOR = "gpu-inventory-operator";

    private Api() {}

    /** JSON leaves empty lists out, and Jackson hands them back as null. */
    public static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : List.copyOf(list);
    }

    /** As for lists; sorted, so that what is written is stable. */
    public static <V> Map<String, V> orEmpty(@Nullable Map<String, V> map) {
        return map == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(map));
    }

    /** Empty for a field that is absent, or no time. */
    public static Optional<Instant> time(@Nullable String text) {
        try {
            return Optional.ofNullable(text).map(Instant::parse);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
