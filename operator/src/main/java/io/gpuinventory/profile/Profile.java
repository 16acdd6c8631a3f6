package io.gpuinventory.profile;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.VendorView;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    private final ProfileInput input;
    private final @Nullable Requirements requirements;
    private final String fault;
    private @Nullable List<CapabilityRange> capabilities;
    private @Nullable FleetDevices ruledDevices;
    private @Nullable DeviceRule rule;

    /** One that cannot be read, or whose image has not been, knows of no node whether it matches, and so changes no label. */
    public Profile(String name, ProfileInput input) {
        this.name = name;
        this.input = input;
        label = LabelKeys.PROFILE_PREFIX + name;
        Requirements parsed = null;
        String why = "";
        try {
            parsed = new Requirements(input.effectiveSpec(), input.mayRunOnMore());
        } catch (IllegalArgumentException e) {
            why = String.valueOf(e.getMessage());
        }
        requirements = input.awaitsImage() || input.imageUnknown() ? null : parsed;
        fault = why;
    }

    public static Profile of(GpuProfile stored) {
        return new Profile(
                stored.getMetadata().getName(),
                ProfileInput.of(stored.getSpec(), stored.getMetadata().getGeneration(), stored.getStatus()));
    }

    public String name() {
        return name;
    }

    public String label() {
        return label;
    }

    public ProfileInput input() {
        return input;
    }

    /** The names of the image whose pods it steers. */
    public List<String> steeredImages() {
        return fault.isEmpty() ? input.steeredImages() : List.of();
    }

    /** Why its spec cannot be read, if it cannot. */
    public Optional<String> fault() {
        return Optional.of(fault).filter(why -> !why.isEmpty());
    }

    /** Empty for one that cannot be read. It is worked out when first asked for, since a cluster without DRA never asks. */
    public Optional<DeviceRule> deviceRule(FleetDevices devices) {
        if (requirements != null && !devices.equals(ruledDevices)) {
            if (capabilities == null) {
                capabilities = requirements.wants(Vendor.NVIDIA) ? CapabilityRange.of(requirements) : List.of();
            }
            rule = new DeviceRule(requirements, capabilities, devices);
            ruledDevices = devices;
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
    public Match judge(NodeShape shape) {
        try {
            return match(shape);
        } catch (RuntimeException e) {
            // A bug that one profile meets must not stop the others, or take its label from the nodes that have it.
            return new Match(Rejection.unknown("judging failed: " + PlainText.line(e.toString(), 200)), Set.of());
        }
    }

    private Match match(NodeShape shape) {
        Requirements wanted = requirements;
        if (wanted == null) {
            return new Match(
                    Rejection.unknown(fault().orElse("it is not known what its image was built for")),
                    shape.vendors().stream().filter(VendorView::leading).collect(toSet()));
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
