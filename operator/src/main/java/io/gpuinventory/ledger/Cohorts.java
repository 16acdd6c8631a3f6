package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.profile.ProfileMatches;
import io.gpuinventory.supply.Cohort;
import io.gpuinventory.supply.Multiset;
import io.gpuinventory.view.NodeShape;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every probed node in its cohort, with the cohorts of each pool and the profiles' verdicts on each shape. */
final class Cohorts {
    private final Map<Cohort.Traits, Cohort> all = new HashMap<>();
    private final Map<PoolSpec, Set<Cohort>> byPool = new HashMap<>();
    private final Map<NodeShape, ProfileMatches> verdicts = new HashMap<>();
    private final Multiset<NodeShape> shapes = new Multiset<>();
    private Collection<Profile> profiles = List.of();

    void judgeBy(Collection<Profile> newProfiles) {
        profiles = List.copyOf(newProfiles);
        verdicts.values().forEach(known -> known.update(profiles));
    }

    /** For a shape that a member has, or is about to have. */
    ProfileMatches verdicts(NodeShape shape) {
        return verdicts.computeIfAbsent(shape, absent -> new ProfileMatches(shape, profiles));
    }

    /** Either may be null, for a node that comes or goes. */
    void move(Cohort.@Nullable CohortNode from, Cohort.@Nullable CohortNode to) {
        if (from != null) {
            requireNonNull(all.get(from.traits())).count(from, -1);
        }
        if (to != null) {
            all.computeIfAbsent(to.traits(), this::found).count(to, 1);
        }
        if (from != null && requireNonNull(all.get(from.traits())).size() == 0) {
            dissolve(from.traits());
        }
    }

    /** The one copy of these traits that members should hold. */
    Cohort.Traits shared(Cohort.Traits traits) {
        Cohort cohort = all.get(traits);
        return cohort == null ? traits : cohort.traits();
    }

    Collection<Cohort> all() {
        return all.values();
    }

    /** How many nodes have each shape. */
    Map<NodeShape, Integer> shapes() {
        return all.values().stream().collect(toMap(cohort -> cohort.traits().shape(), Cohort::size, Integer::sum));
    }

    Set<PoolSpec> pools() {
        return byPool.keySet();
    }

    Collection<Cohort> of(PoolSpec pool) {
        return byPool.getOrDefault(pool, Set.of());
    }

    private Cohort found(Cohort.Traits traits) {
        var cohort = new Cohort(traits);
        shapes.count(traits.shape(), 1);
        if (traits.pool() != null) {
            byPool.computeIfAbsent(traits.pool(), absent -> new HashSet<>()).add(cohort);
        }
        return cohort;
    }

    private void dissolve(Cohort.Traits traits) {
        Cohort cohort = all.remove(traits);
        shapes.count(traits.shape(), -1);
        if (shapes.of(traits.shape()) == 0) {
            verdicts.remove(traits.shape());
        }
        if (traits.pool() != null) {
            byPool.computeIfPresent(
                    traits.pool(), (pool, members) -> members.remove(cohort) && members.isEmpty() ? null : members);
        }
    }
}
