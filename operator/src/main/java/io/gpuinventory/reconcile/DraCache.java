package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.SliceView;
import io.gpuinventory.view.TaintRule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the operator watches of DRA. A cluster may serve all of it, some or none. */
final class DraCache {
    final Mirror<DeviceClass, ProfileClass> classes;
    private final Ledger ledger;
    private final Map<Class<? extends HasMetadata>, Mirror<?, TaintRule>> rules = new LinkedHashMap<>();
    private final List<Mirror<?, ?>> all = new ArrayList<>();

    /** @param companion a watch that every cluster serves */
    DraCache(ClusterCache.Watcher pruned, ClusterCache.Watcher withOwners, Ledger ledger, Mirror<?, ?> companion) {
        this.ledger = ledger;
        classes = withOwners.all(
                DeviceClass.class,
                ProfileClass::of,
                (name, stored) -> ProfileClass.profileOf(name).ifPresent(ledger::storedClass));
        TaintRule.VERSIONS.forEach(version ->
                rules.put(version, withOwners.all(version, TaintRule::of, (name, rule) -> ruleChanged(name))));
        all.add(classes);
        all.add(pruned.all(ResourceSlice.class, SliceView::of, ledger::slice));
        all.add(pruned.all(ResourceClaim.class, ClaimView::of, ledger::claim));
        all.addAll(rules.values());
        all.forEach(mirror -> mirror.optional(companion));
    }

    List<Mirror<?, ?>> all() {
        return all;
    }

    /** Which of its kinds are served. */
    List<Boolean> served() {
        return all.stream().map(Mirror::served).toList();
    }

    /** The newest version of DeviceTaintRule that is served. */
    Optional<Class<? extends HasMetadata>> ruleVersion() {
        return rules.entrySet().stream()
                .filter(version -> version.getValue().served())
                .findFirst()
                .map(Map.Entry::getKey);
    }

    /** Several versions show the same rule, and the newest that has it speaks. */
    Optional<Mirror.Seen<TaintRule>> rule(String name) {
        return rules.values().stream()
                .flatMap(mirror -> mirror.get(name).stream())
                .findFirst();
    }

    private synchronized void ruleChanged(String name) {
        ledger.storedRule(name, rule(name).map(Mirror.Seen::view).orElse(null));
    }
}
