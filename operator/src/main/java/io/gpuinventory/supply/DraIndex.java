package io.gpuinventory.supply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.dra.Slices;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's slices, claims and taint rules, filed by the node that they concern. Each change returns those nodes. */
public final class DraIndex {
    /** A GPU with dynamic MIG takes one slice. More than this would only cost other nodes their time. */
    private static final int MAX_SLICES_OF_A_NODE = 32;

    private static final String ANY_POOL = "";

    private final Map<String, SliceView> slices = new HashMap<>();
    private final Map<String, ClaimView> claims = new HashMap<>();
    private final Map<String, TaintRule> rules = new HashMap<>();
    private final NameIndex slicesByNode = new NameIndex();
    private final NameIndex slicesByPool = new NameIndex();
    private final NameIndex claimsByPool = new NameIndex();
    private final NameIndex rulesByPool = new NameIndex();
    private boolean partialPoolsServe;

    /** Before anything else comes in. */
    public void kubernetes(int minorVersion) {
        partialPoolsServe = minorVersion <= 34;
    }

    public Set<String> slice(String name, @Nullable SliceView slice) {
        Set<String> nodes = new HashSet<>();
        replace(slices, name, slice, (each, present) -> {
            slicesByNode.file(each.nodeName(), name, present);
            slicesByPool.file(each.pool().name(), name, present);
            nodes.add(each.nodeName());
        });
        return nodes;
    }

    public Set<String> claim(String key, @Nullable ClaimView claim) {
        Set<String> nodes = new HashSet<>();
        replace(
                claims,
                key,
                claim,
                (each, present) -> each.uses().forEach(use -> {
                    claimsByPool.file(use.device().pool(), key, present);
                    nodes.addAll(nodesOf(use.device().pool()));
                }));
        return nodes;
    }

    public Set<String> rule(String name, @Nullable TaintRule rule) {
        Set<String> nodes = new HashSet<>();
        replace(rules, name, rule, (each, present) -> {
            String pool = each.pool();
            rulesByPool.file(pool == null ? ANY_POOL : pool, name, present);
            nodes.addAll(pool == null ? slicesByNode.keys() : nodesOf(pool));
        });
        return nodes;
    }

    public NodeDra of(String node) {
        List<SliceView> own = slicesByNode.of(node).stream()
                .limit(MAX_SLICES_OF_A_NODE)
                .map(slices::get)
                .toList();
        if (own.isEmpty()) {
            return NodeDra.NONE;
        }
        Set<String> pools = own.stream().map(slice -> slice.pool().name()).collect(toSet());
        return new NodeDra(
                Slices.current(own, SliceView::pool),
                pools.stream()
                        .flatMap(pool -> claimsByPool.of(pool).stream())
                        .distinct()
                        .flatMap(key -> requireNonNull(claims.get(key)).uses().stream())
                        .toList(),
                Stream.concat(pools.stream(), Stream.of(ANY_POOL))
                        .flatMap(pool -> rulesByPool.of(pool).stream())
                        .map(rules::get)
                        .toList(),
                partialPoolsServe);
    }

    private Set<String> nodesOf(String pool) {
        return slicesByPool.of(pool).stream()
                .map(name -> requireNonNull(slices.get(name)).nodeName())
                .collect(toSet());
    }

    /** Files the old value out, and then the new one in. */
    private static <V> void replace(Map<String, V> all, String key, @Nullable V value, BiConsumer<V, Boolean> file) {
        V before = value == null ? all.remove(key) : all.put(key, value);
        if (before != null) {
            file.accept(before, false);
        }
        if (value != null) {
            file.accept(value, true);
        }
    }
}
