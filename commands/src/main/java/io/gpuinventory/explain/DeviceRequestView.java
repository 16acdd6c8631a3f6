package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequirements;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceToleration;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.Amounts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One request of a claim, or one of the alternatives that it gives.
 *
 * @param count empty for all that a node has
 * @param amounts of each device
 */
public record DeviceRequestView(
        String deviceClass,
        OptionalLong count,
        List<String> selectors,
        Map<String, Quantity> amounts,
        List<DeviceToleration> tolerations,
        boolean admin) {
    /** In the order in which the scheduler tries them. */
    static List<DeviceRequestView> alternatives(DeviceRequest request) {
        var exactly = request.getExactly();
        if (exactly != null) {
            return List.of(new DeviceRequestView(
                    requireNonNullElse(exactly.getDeviceClassName(), ""),
                    count(exactly.getAllocationMode(), exactly.getCount()),
                    expressions(exactly.getSelectors()),
                    amounts(exactly.getCapacity()),
                    exactly.getTolerations(),
                    Boolean.TRUE.equals(exactly.getAdminAccess())));
        }
        return request.getFirstAvailable().stream()
                .map(one -> new DeviceRequestView(
                        requireNonNullElse(one.getDeviceClassName(), ""),
                        count(one.getAllocationMode(), one.getCount()),
                        expressions(one.getSelectors()),
                        amounts(one.getCapacity()),
                        one.getTolerations(),
                        false))
                .toList();
    }

    static DeviceRequestView plain(String deviceClass, long count) {
        return new DeviceRequestView(deviceClass, OptionalLong.of(count), List.of(), Map.of(), List.of(), false);
    }

    /** "8 of the class gpu.nvidia.com". */
    public String describe() {
        return (count.isPresent() ? Long.toString(count.getAsLong()) : "all") + " of the class " + deviceClass
                + new TreeMap<>(amounts)
                        .entrySet().stream()
                                .map(amount -> ", with " + amount.getValue() + " of " + amount.getKey())
                                .collect(joining());
    }

    Map<String, Long> unqualifiedAmounts() {
        return amounts.entrySet().stream()
                .collect(toMap(
                        amount -> amount.getKey().replaceFirst(".*/", ""),
                        amount -> Amounts.of(amount.getValue()),
                        Math::max));
    }

    Optional<Taint> repelledBy(DraSupply.DeviceState deviceState) {
        return deviceState.taints().stream()
                .filter(taint -> tolerations.stream()
                        .noneMatch(own -> Taints.tolerates(
                                new Toleration(own.getEffect(), own.getKey(), own.getOperator(), null, own.getValue()),
                                taint)))
                .findFirst();
    }

    private static OptionalLong count(@Nullable String mode, @Nullable Long count) {
        return "All".equals(mode) ? OptionalLong.empty() : OptionalLong.of(Math.max(1, requireNonNullElse(count, 1L)));
    }

    private static List<String> expressions(List<DeviceSelector> selectors) {
        return selectors.stream()
                .filter(selector -> selector.getCel() != null)
                .map(selector -> String.valueOf(selector.getCel().getExpression()))
                .toList();
    }

    private static Map<String, Quantity> amounts(@Nullable CapacityRequirements capacity) {
        return capacity == null ? Map.of() : capacity.getRequests();
    }
}
