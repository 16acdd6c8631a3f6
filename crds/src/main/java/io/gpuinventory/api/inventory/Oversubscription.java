package io.gpuinventory.api.inventory;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Whether a Node advertises more devices than it has, as it does under time-slicing and MPS. */
public final class Oversubscription {
    private Oversubscription() {}

    /** Empty where there are partitions that cannot be counted. */
    public static Optional<Boolean> of(InventoryStatus status) {
        List<Optional<Boolean>> answers =
                Arrays.stream(Vendor.values()).map(vendor -> of(status, vendor)).toList();
        if (answers.contains(Optional.of(true))) {
            return Optional.of(true);
        }
        return answers.contains(Optional.<Boolean>empty()) ? Optional.empty() : Optional.of(false);
    }

    public static Optional<Boolean> of(InventoryStatus status, Vendor vendor) {
        // An ignored GPU is still the device plugin's to hand out; one in passthrough is not.
        List<Gpu> gpus = status.gpusOf(vendor).stream()
                .filter(gpu -> status.findingsOf(gpu).stream()
                        .noneMatch(finding -> finding.hasReason(Reason.PASSTHROUGH_BOUND)))
                .toList();
        long advertised = Advertised.of(vendor, status.advertised()).stream()
                .mapToLong(Advertised::usualCount)
                .sum();
        long devices = gpus.stream()
                .mapToLong(gpu -> requireNonNullElse(gpu.deviceCount(), 0))
                .sum();
        if (gpus.isEmpty() || advertised <= devices) {
            return Optional.of(false);
        }
        return gpus.stream().allMatch(gpu -> gpu.deviceCount() != null) ? Optional.of(true) : Optional.empty();
    }
}
