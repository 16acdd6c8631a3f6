package io.gpuinventory.explain;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeChoice;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says in words why a node's labels do not meet a pod's selector. */
final class SelectorCauses {
    private static final String AT_LEAST = LabelKeys.PREFIX + "memory-at-least.";
    private static final Set<String> MEMORY_KEYS = Set.of(LabelKeys.MEMORY_MIB, LabelKeys.MEMORY_TIER);
    private static final Set<String> ARCH_KEYS = Set.of(
            LabelKeys.ARCH,
            LabelKeys.arch(Vendor.AMD),
            LabelKeys.arch(Vendor.NVIDIA),
            LabelKeys.PREFIX + "cuda.compute-capability");

    private final Profiles profiles;
    private final Set<String> keysInUse;

    /** @param keysInUse the label keys that any node has */
    SelectorCauses(Profiles profiles, Set<String> keysInUse) {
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
        if ((MEMORY_KEYS.contains(key) || key.startsWith(AT_LEAST)) && labels.containsKey(LabelKeys.MEMORY_MIB)) {
            return memory(key, wants, labels);
        }
        if (ARCH_KEYS.contains(key)) {
            return Cause.blocking("WrongArch", wants + has, null);
        }
        return Cause.blocking(
                "SelectorMismatch",
                wants + has,
                keysInUse.contains(key)
                        ? null
                        : Spelling.closest(key, keysInUse)
                                .map(other -> "No node has that label. Did you mean " + other + "?")
                                .orElse(null));
    }

    private static Cause memory(String key, String wants, Map<String, String> labels) {
        String tiers = InventoryLabels.MEMORY_TIERS_GB.stream()
                .map(tier -> tier + "gb")
                .collect(joining(" "));
        if (key.startsWith(AT_LEAST)
                && InventoryLabels.MEMORY_TIERS_GB.stream().noneMatch(tier -> key.endsWith("." + tier + "gb"))) {
            return Cause.blocking(
                    "SelectorMismatch",
                    wants + ", which no node ever has.",
                    "Choose one of " + tiers + ", or put minMemory in a GpuProfile.");
        }
        return Cause.blocking(
                key.equals(LabelKeys.MEMORY_TIER) ? "SelectorMismatch" : "NotEnoughMemory",
                wants + "; a device here has " + labels.get(LabelKeys.MEMORY_MIB) + " MiB.",
                null);
    }

    private Cause ofProfile(String name, @Nullable InventoryView inventory) {
        Profile profile = profiles.named(name).orElse(null);
        if (profile == null) {
            return Cause.blocking(
                    "UnknownProfile",
                    "There is no GpuProfile named " + name + ".",
                    Spelling.closest(name, profiles.names())
                            .map(other -> "Did you mean " + other + "?")
                            .orElse("List them with: kubectl get gpuprofile"));
        }
        if (inventory == null) {
            return Cause.blocking(
                    "NotProbed", "The node has no inventory to match profile " + name + " against.", null);
        }
        return Profiles.rejection(profile, inventory)
                .orElse(Cause.blocking(
                        "NotLabelledYet",
                        "The node matches profile " + name + " but lacks its label.",
                        "See whether the operator runs: kubectl get pods -A -l app.kubernetes.io/name=gpu-inventory"));
    }
}
