package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSubRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.gpuinventory.dra.DraDriver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a ResourceClaim that holds a GPU or names a profile's class.
 *
 * @param profiles those whose class it asks for
 */
public record ClaimView(List<Use> uses, Set<String> profiles) {
    /** @param share of a device that several claims can have; null for all of it */
    public record Use(DeviceRef device, @Nullable Map<String, Long> share) {}

    /** Null for a claim that is none of our business. */
    public static @Nullable ClaimView of(ResourceClaim claim) {
        List<Use> uses = results(claim)
                // The device can be allocated again beside an administrator's claim.
                .filter(result -> !Boolean.TRUE.equals(result.getAdminAccess()))
                .flatMap(result -> DraDriver.named(result.getDriver())
                        .map(driver -> new Use(
                                new DeviceRef(
                                        driver,
                                        result.getPool().intern(),
                                        result.getDevice().intern()),
                                result.getShareID() == null ? null : Amounts.of(driver, result.getConsumedCapacity())))
                        .stream())
                .toList();
        Set<String> profiles = Set.copyOf(Stream.ofNullable(claim.getSpec().getDevices())
                .flatMap(devices -> devices.getRequests().stream())
                .flatMap(ClaimView::classes)
                .flatMap(name -> ProfileClass.profileOf(name).stream())
                .toList());
        return uses.isEmpty() && profiles.isEmpty() ? null : new ClaimView(uses, profiles);
    }

    public static Stream<DeviceRequestAllocationResult> results(ResourceClaim claim) {
        return Optional.ofNullable(claim.getStatus())
                .map(status -> status.getAllocation())
                .map(allocation -> allocation.getDevices())
                .stream()
                .flatMap(devices -> devices.getResults().stream());
    }

    public static Stream<String> classes(DeviceRequest request) {
        return request.getExactly() != null
                ? Stream.of(request.getExactly().getDeviceClassName())
                : request.getFirstAvailable().stream().map(DeviceSubRequest::getDeviceClassName);
    }
}
