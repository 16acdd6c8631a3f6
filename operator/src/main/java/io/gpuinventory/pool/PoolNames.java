package io.gpuinventory.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.labels.LabelValues;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Names pools. A name is readable, and ends in a checksum that keeps apart specs which read alike. */
public final class PoolNames {
    private PoolNames() {}

    /**
     * A pool keeps the name that it has. A new one whose usual name is taken gets a longer one.
     *
     * @param known the names that pools have, the surest first
     */
    public static Map<String, PoolSpec> assign(Set<PoolSpec> pools, List<Map<String, PoolSpec>> known) {
        var named = new HashMap<String, PoolSpec>();
        Set<PoolSpec> unnamed = new HashSet<>(pools);
        for (Map<String, PoolSpec> names : known) {
            new TreeMap<>(names).forEach((name, spec) -> {
                if (unnamed.contains(spec)
                        && !named.containsKey(name)
                        && (name.equals(usual(spec)) || name.equals(longer(spec)))) {
                    named.put(name, spec);
                    unnamed.remove(spec);
                }
            });
        }
        unnamed.stream()
                .sorted(Comparator.comparing(PoolSpec::toString))
                .forEach(spec -> named.put(named.containsKey(usual(spec)) ? longer(spec) : usual(spec), spec));
        return named;
    }

    static String usual(PoolSpec spec) {
        return name(
                spec,
                LabelValues.checksum(String.join(",", spec.labels().values())).substring(0, 4));
    }

    /** Not a longer CRC, since a node could choose its product's name to match one. */
    private static String longer(PoolSpec spec) {
        return name(
                spec,
                UUID.nameUUIDFromBytes(spec.labels().toString().getBytes(UTF_8))
                        .toString()
                        .substring(24));
    }

    private static String name(PoolSpec spec, String checksum) {
        String words = Stream.of(
                        spec.product() != null ? spec.product() : spec.vendor(),
                        spec.arch() == null ? null : spec.arch().replace("_", ""),
                        spec.memoryTier(),
                        spec.partitioning(),
                        Boolean.TRUE.equals(spec.oversubscribed()) ? "shared" : null)
                .filter(word -> word != null && !word.equals("none"))
                .distinct()
                .collect(joining("-"));
        return (words.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-") + "-" + checksum)
                .replaceFirst("^-", "pool-");
    }
}
