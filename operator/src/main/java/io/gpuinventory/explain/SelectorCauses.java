package io.gpuinventory.explain;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeChoice;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says in words why a node's labels do not meet a pod's selector. */
final class SelectorCauses {
    private final Map<String, Optional<ProfileSpec>> profiles;
    private final Set<String> keysInUse;
    private final Map<String, Profile> parsed = new HashMap<>();

    /** @param keysInUse the label keys that any node has */
    SelectorCauses(Map<String, Optional<ProfileSpec>> profiles, Set<String> keysInUse) {
        this.profiles = profiles;
        this.keysInUse = keysInUse;
    }

    Cause of(NodeSelectorRequirement unmet, Map<String, String> labels, @Nullable InventoryView inventory) {
        if (unmet.equals(NodeChoice.EMPTY_TERM)) {
            return Cause.blocking(
                    "SelectorMismatch",
                    "A term of the pod's node affinity is empty, and an empty term matches no node.",
                    "Fill the term in, or take it out.");
        }
        String key = unmet.getKey();
        if (key.startsWith(LabelKeys.PROFILE_PREFIX) && !labels.containsKey(key)) {
            return ofProfile(key.substring(LabelKeys.PROFILE_PREFIX.length()), inventory);
        }
        String wants = "The pod wants " + NodeChoice.describe(unmet);
        if (!key.startsWith(LabelKeys.PREFIX)) {
            return Cause.blocking("SelectorMismatch", wants + ", which the node does not meet.", null);
        }
        String has =
                labels.containsKey(key) ? "; the node has " + labels.get(key) + "." : "; the node has no such label.";
        if (inventory == null && !labels.containsKey(LabelKeys.USABLE)) {
            return Cause.blocking(
                    "NotProbed",
                    wants + ", and no labeller has probed the node.",
                    "See whether one runs there: kubectl get pods -A -o wide -l app.kubernetes.io/name=gpu-inventory");
        }
        if (key.matches(".*(memory-mib|memory-tier|memory-at-least\\.[0-9]+gb)")
                && labels.containsKey(LabelKeys.MEMORY_MIB)) {
            return memory(key, wants, labels);
        }
        if (key.matches(".*(arch|compute-capability)")) {
            return Cause.blocking("WrongArch", wants + has, null);
        }
        return Cause.blocking(
                "SelectorMismatch",
                wants + has,
                keysInUse.contains(key)
                        ? null
                        : closest(key, keysInUse)
                                .map(other -> "No node has that label. Did you mean " + other + "?")
                                .orElse(null));
    }

    private static Cause memory(String key, String wants, Map<String, String> labels) {
        String tiers = InventoryLabels.MEMORY_TIERS_GB.stream()
                .map(tier -> tier + "gb")
                .collect(joining(" "));
        if (key.contains("at-least")
                && InventoryLabels.MEMORY_TIERS_GB.stream().noneMatch(tier -> key.endsWith("." + tier + "gb"))) {
            return Cause.blocking(
                    "SelectorMismatch",
                    wants + ", which no node ever has.",
                    "Choose one of " + tiers + ", or put minMemory in a GpuProfile.");
        }
        return Cause.blocking(
                key.endsWith("tier") ? "SelectorMismatch" : "NotEnoughMemory",
                wants + "; a device here has " + labels.get(LabelKeys.MEMORY_MIB) + " MiB.",
                null);
    }

    private Cause ofProfile(String name, @Nullable InventoryView inventory) {
        Optional<ProfileSpec> spec = profiles.get(name);
        if (spec == null) {
            return Cause.blocking(
                    "UnknownProfile",
                    "There is no GpuProfile named " + name + ".",
                    closest(name, profiles.keySet())
                            .map(other -> "Did you mean " + other + "?")
                            .orElse("List them with: kubectl get gpuprofile"));
        }
        if (inventory == null) {
            return Cause.blocking(
                    "NotProbed", "The node has no inventory to match profile " + name + " against.", null);
        }
        Profile profile = parsed.computeIfAbsent(name, absent -> new Profile(name, spec.orElse(null)));
        return profile.fault()
                .map(fault -> Cause.blocking("InvalidSpec", "Profile " + name + ": " + fault + ".", null))
                .or(() -> profile.judge(inventory.shape())
                        .rejection()
                        .map(rejection -> Cause.blocking(
                                rejection.reason(),
                                "Profile " + name + " rejects the node: " + rejection.message() + ".",
                                null)))
                .orElse(Cause.blocking(
                        "NotLabelledYet",
                        "The node matches profile " + name + " but lacks its label.",
                        "See whether the operator runs: kubectl get pods -A -l app.kubernetes.io/name=gpu-inventory"));
    }

    private static Optional<String> closest(String typed, Set<String> known) {
        return known.stream()
                .filter(other -> distance(typed, other) <= 3)
                .min(Comparator.comparingInt((String other) -> distance(typed, other))
                        .thenComparing(other -> other));
    }

    /** Levenshtein's. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
