package io.gpuinventory.view;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableMap;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The devices that a device plugin can make of one vendor's GPUs on a node.
 *
 * @param byProfile the partitions by their profile, and whole GPUs under the empty name
 * @param reason why the first GPU that is not usable is not, with its remedy; else empty
 * @param healthyCapacities of each resource, when all the GPUs were last usable
 */
public record PluginDevices(
        Map<String, Count> byProfile, String reason, String remedy, Map<String, Long> healthyCapacities) {
    public static final String WHOLE = "";

    /** Those that are neither usable nor unusable could not be judged. */
    public record Count(long all, long usable, long unusable) {
        public static final Count NONE = new Count(0, 0, 0);

        public Count plus(Count other) {
            return new Count(all + other.all, usable + other.usable, unusable + other.unusable);
        }

        private static Count of(Gpu gpu, int devices) {
            long count = Math.max(0, devices);
            return new Count(
                    count, gpu.verdict() == Verdict.TRUE ? count : 0, gpu.verdict() == Verdict.FALSE ? count : 0);
        }
    }

    /** Empty where nothing is to be taken off what the plugin offers: all are usable, or the usable ones cannot be counted. */
    static Optional<PluginDevices> ofSick(InventoryStatus status, Vendor vendor, String node) {
        // An ignored GPU is still the device plugin's to hand out; one in passthrough is not.
        List<Gpu> gpus = status.gpusOf(vendor).stream()
                .filter(gpu -> gpu.verdict() == Verdict.TRUE
                        || status.findingsOf(gpu).stream()
                                .noneMatch(finding -> finding.hasReason(Reason.PASSTHROUGH_BOUND)))
                .toList();
        Optional<Gpu> sick = gpus.stream()
                .filter(gpu -> gpu.verdict() != Verdict.TRUE)
                .min(Comparator.comparing(gpu -> gpu.verdict() != Verdict.FALSE));
        if (sick.isEmpty()
                || gpus.stream().anyMatch(gpu -> gpu.verdict() == Verdict.TRUE && gpu.deviceCount() == null)) {
            return Optional.empty();
        }
        var byProfile = new HashMap<String, Count>();
        for (Gpu gpu : gpus) {
            if (gpu.partitions().isEmpty()) {
                byProfile.merge(WHOLE, Count.of(gpu, 1), Count::plus);
            }
            gpu.partitions().stream()
                    .limit(16)
                    .forEach(part -> byProfile.merge(
                            requireNonNullElse(InventoryLimits.word(part.profile()), WHOLE),
                            Count.of(gpu, part.count()),
                            Count::plus));
        }
        Optional<Finding> cause = status.cause(sick.get());
        return Optional.of(new PluginDevices(
                Map.copyOf(byProfile),
                cause.map(InventoryLimits::reason).orElse("Unusable"),
                cause.map(finding -> InventoryLimits.remedy(finding, node)).orElse(""),
                Advertised.of(vendor, status.advertised()).stream()
                        .filter(resource -> resource.healthyCapacity() != null)
                        .limit(16)
                        .collect(toUnmodifiableMap(
                                resource -> requireNonNull(InventoryLimits.word(resource.resourceName())),
                                resource -> requireNonNull(resource.healthyCapacity()),
                                Math::max))));
    }
}
