package io.gpuinventory.profile;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.view.Shape;
import io.gpuinventory.view.VendorView;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One GpuProfile, which judges shapes. */
public final class Profile {

    /**
     * What a profile makes of one shape.
     *
     * @param rejection empty if the GPUs of any one vendor will do
     * @param possible the GPUs that match, or that may once more is known or the node has booted
     */
    public record Match(Optional<Rejection> rejection, Set<VendorView> possible) {}

    private final String name;
    private final String label;
    private final @Nullable ProfileSpec spec;
    private final @Nullable Requirements requirements;
    private final String fault;
    private @Nullable List<CapabilityRange> capabilities;
    private @Nullable AmdChips ruledChips;
    private @Nullable DeviceRule rule;

    /** One that cannot be read knows of no node whether it matches, and so changes no label. */
    public Profile(String name, @Nullable ProfileSpec spec) {
        this.name = name;
        this.spec = spec;
        label = LabelKeys.PROFILE_PREFIX + name;
        Requirements parsed = null;
        String why = "";
        try {
            parsed = new Requirements(requireNonNullElse(spec, ProfileSpec.ANY));
        } catch (IllegalArgumentException e) {
            why = String.valueOf(e.getMessage());
        }
        requirements = parsed;
        fault = why;
    }

    public String name() {
        return name;
    }

    public String label() {
        return label;
    }

    public boolean madeFrom(@Nullable ProfileSpec other) {
        return Objects.equals(spec, other);
    }

    /** Why its spec cannot be read, if it cannot. */
    public Optional<String> fault() {
        return Optional.of(fault).filter(why -> requirements == null);
    }

    /** Empty for one that cannot be read. It is worked out when first asked for, since a cluster without DRA never asks. */
    public Optional<DeviceRule> deviceRule(AmdChips chips) {
        if (requirements != null && !chips.equals(ruledChips)) {
            if (capabilities == null) {
                capabilities = requirements.wants(Vendor.NVIDIA) ? CapabilityRange.of(requirements) : List.of();
            }
            rule = new DeviceRule(requirements, capabilities, chips);
            ruledChips = chips;
        }
        return Optional.ofNullable(rule);
    }

    /** False for a vendor that it leaves out, or has no code for. */
    public boolean isMeantFor(Vendor vendor) {
        return requirements == null || requirements.isMeantFor(vendor);
    }

    Optional<Requirements> requirements() {
        return Optional.ofNullable(requirements);
    }

    int minCount() {
        return requirements == null ? 1 : requirements.minCount();
    }

    /** Where no vendor's GPUs will do, the least sure speaks, and of those the one that the profile is likeliest to mean. */
    public Match judge(Shape shape) {
        Requirements wanted = requirements;
        if (wanted == null) {
            return new Match(Rejection.unknown(fault), Set.of());
        }
        if (shape.vendors().isEmpty()) {
            return new Match(
                    shape.state() == NodeState.UNKNOWN
                            ? Rejection.unknown("the node could not be probed")
                            : Rejection.because(shape.state().id(), "the node has no GPU for pods"),
                    Set.of());
        }
        Map<VendorView, Rejection> rejections = new LinkedHashMap<>();
        shape.vendors().stream()
                .sorted(Comparator.comparing((VendorView gpus) -> !wanted.wants(gpus.vendor()))
                        .thenComparing(gpus -> !gpus.leading()))
                .forEach(gpus -> wanted.rejection(gpus).ifPresent(rejection -> rejections.put(gpus, rejection)));
        Optional<Rejection> rejection = rejections.size() < shape.vendors().size()
                ? Optional.empty()
                : rejections.values().stream().min(Comparator.comparing(Rejection::certainty));
        Rejection.Certainty tolerated = rejection
                        .filter(why -> why.certainty() != Rejection.Certainty.UNKNOWN)
                        .isEmpty()
                ? Rejection.Certainty.UNKNOWN
                : Rejection.Certainty.UNLESS_BOOTING;
        return new Match(
                rejection,
                shape.vendors().stream()
                        .filter(gpus -> !rejections.containsKey(gpus)
                                || rejections.get(gpus).certainty().compareTo(tolerated) <= 0)
                        .collect(toSet()));
    }
}
