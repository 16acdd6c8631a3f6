package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.supply.NameIndex;
import io.gpuinventory.view.TaintRule;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Our DeviceTaintRules, as they are stored and as each node wants them. */
final class RuleRegister {
    private final Map<String, TaintRule> stored = new HashMap<>();
    private final NameIndex storedByNode = new NameIndex();
    private final Map<String, Map<String, TaintRule>> wantedByNode = new HashMap<>();

    /** Two nodes may publish one pool's name, and must not take turns at its rule. */
    private final NameIndex wantersByName = new NameIndex();

    private Set<String> changed = new HashSet<>();

    /** Returns the nodes that it concerns. */
    Set<String> stored(String name, @Nullable TaintRule rule) {
        Set<String> nodes = new HashSet<>();
        BiConsumer<TaintRule, Boolean> file = (each, present) -> {
            String node = requireNonNull(each.origin()).node();
            storedByNode.file(node, name, present);
            nodes.add(node);
        };
        Optional.ofNullable(stored.remove(name)).ifPresent(before -> file.accept(before, false));
        if (rule != null && rule.origin() != null) {
            stored.put(name, rule);
            file.accept(rule, true);
        }
        if (!nodes.isEmpty()) {
            changed.add(name);
        }
        return nodes;
    }

    Map<String, TaintRule> storedOn(String node) {
        return storedByNode.of(node).stream().collect(toMap(name -> name, stored::get));
    }

    void want(String node, Map<String, TaintRule> rules) {
        Map<String, TaintRule> before = requireNonNullElse(
                rules.isEmpty() ? wantedByNode.remove(node) : wantedByNode.put(node, rules), Map.of());
        Stream.concat(before.keySet().stream(), rules.keySet().stream())
                .filter(name -> !Objects.equals(before.get(name), rules.get(name)))
                .forEach(name -> {
                    wantersByName.file(name, node, rules.containsKey(name));
                    changed.add(name);
                });
    }

    Optional<TaintRule> wanted(String name) {
        return wantersByName.of(name).stream()
                .findFirst()
                .map(node -> requireNonNull(wantedByNode.get(node)).get(name));
    }

    /** The node whose rule this is as stored. */
    Optional<String> nodeOf(String name) {
        return Optional.ofNullable(stored.get(name)).map(TaintRule::origin).map(TaintRule.Origin::node);
    }

    void touchAll() {
        changed.addAll(wantersByName.keys());
    }

    /** Returns the names that have changed since the last time. */
    Set<String> settle() {
        Set<String> names = changed;
        changed = new HashSet<>();
        return names;
    }
}
