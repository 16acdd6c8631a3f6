package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.FreeDevices;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.VendorView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Judges a pod's requests for devices against what one node's DRA drivers publish. */
record ClaimCauses(LabelledNode labelledNode, DraSupply dra, DeviceClasses classes, Profiles profiles) {
    /** More than a node takes pods. */
    private static final int MOST_PODS = 512;

    /** @param requests each as its alternatives, all of which are for GPUs */
    NodeFit fit(List<List<DeviceRequestView>> requests) {
        List<Cause> causes = new ArrayList<>();
        List<DeviceRequestView> chosen = new ArrayList<>();
        for (List<DeviceRequestView> alternatives : requests) {
            Optional<DeviceRequestView> met = alternatives.stream()
                    .filter(deviceRequest -> obstacle(deviceRequest).isEmpty())
                    .findFirst();
            met.ifPresent(chosen::add);
            causes.addAll(met.map(this::doubts)
                    .orElseGet(() -> obstacle(alternatives.get(0)).stream().toList()));
        }
        if (chosen.size() < requests.size()) {
            return new NodeFit(causes, 0);
        }
        if (room(chosen, deviceState -> true) == 0) {
            return NodeFit.none(Cause.blocking(
                    "NoFreeDevices",
                    "Each of the pod's requests could be met here, but not all of them together.",
                    null));
        }
        return new NodeFit(causes, room(chosen, DraSupply.DeviceState::usable));
    }

    /** For a claim that has its devices already, which ties the pod to their node. */
    NodeFit held(Workload.PodClaim claim) {
        List<DraSupply.DeviceState> own = dra.deviceStates().stream()
                .filter(deviceState -> claim.held().contains(deviceState.ref()))
                .toList();
        if (own.isEmpty()
                && claim.held().stream().noneMatch(device -> device.pool().equals(labelledNode.name()))) {
            return NodeFit.none(Cause.blocking(
                    "ClaimElsewhere", "The claim " + claim.name() + " has its devices on another node.", null));
        }
        return NodeFit.of(sick(own, "The claim " + claim.name() + " holds a GPU that is not usable.").stream()
                .toList());
    }

    private Optional<Cause> obstacle(DeviceRequestView deviceRequest) {
        List<DraSupply.DeviceState> all = selected(deviceRequest);
        if (all.isEmpty()) {
            return Optional.of(nothingSelected(deviceRequest));
        }
        String asks = "The pod claims " + deviceRequest.describe();
        long count = deviceRequest.count().orElse(all.size());
        if (all.size() < count) {
            return Optional.of(Cause.blocking("TooFewDevices", asks + "; the node has " + all.size() + ".", null));
        }
        List<DraSupply.DeviceState> tainted = all.stream()
                .filter(deviceState -> deviceRequest.repelledBy(deviceState).isPresent())
                .toList();
        if (take(
                                dra.freeDevices(deviceState ->
                                        deviceRequest.repelledBy(deviceState).isEmpty()),
                                deviceRequest)
                        .isPresent()
                && (!deviceRequest.admin() || all.size() - tainted.size() >= count)) {
            return Optional.empty();
        }
        if (all.size() - tainted.size() < count
                || (!tainted.isEmpty()
                        && take(dra.freeDevices(deviceState -> true), deviceRequest)
                                .isPresent())) {
            Taint taint = deviceRequest.repelledBy(tainted.get(0)).orElseThrow();
            return Optional.of(Cause.blocking(
                    "DeviceTainted",
                    asks + "; it would need a device that has the taint " + taint.getKey()
                            + (taint.getValue() == null ? "" : "=" + taint.getValue()) + ".",
                    sick(tainted, "").map(Cause::remedy).orElse(null)));
        }
        if (all.stream().noneMatch(DraSupply.DeviceState::held)
                && !deviceRequest.amounts().isEmpty()) {
            return Optional.of(
                    Cause.blocking("NotEnoughCapacity", asks + "; too few devices here have that much.", null));
        }
        long free = dra.freeDevices(
                        deviceState -> deviceRequest.repelledBy(deviceState).isEmpty())
                .count(deviceType -> selects(deviceRequest, deviceType), false);
        return Optional.of(Cause.blocking(
                "NoFreeDevices",
                asks
                        + (free < count
                                ? "; other claims leave " + free + " of " + all.size() + " free."
                                : "; other claims leave too little of each device."),
                null));
    }

    private Cause nothingSelected(DeviceRequestView deviceRequest) {
        Set<Vendor> vendors = classes.of(deviceRequest).orElseThrow().vendors();
        InventoryView inventory = labelledNode.inventory();
        if (vendors.stream().anyMatch(dra::publishes)) {
            return ProfileClass.profileOf(deviceRequest.deviceClass())
                    .flatMap(profiles::named)
                    .flatMap(profile ->
                            Optional.ofNullable(inventory).flatMap(known -> Profiles.rejection(profile, known)))
                    .or(() -> classes.rejection(deviceRequest, dra))
                    .orElse(Cause.blocking(
                            "NoMatchingDevice",
                            "The pod claims " + deviceRequest.describe()
                                    + ", which selects none of the node's devices.",
                            null));
        }
        String offered = labelledNode.node().node().advertised().stream()
                .filter(resource -> resource.count() > 0
                        && vendors.stream().anyMatch(vendor -> vendor.owns(resource.resourceName())))
                .map(Advertised::resourceName)
                .collect(joining(", "));
        if (!offered.isEmpty()) {
            return Cause.blocking(
                    "OfferedByDevicePlugin",
                    "The pod has a claim, and the node offers its GPUs only as " + offered + ".",
                    "Request that resource under limits, or move the node to DRA.");
        }
        return vendors.stream()
                        .flatMap(vendor -> labelledNode.gpusOf(vendor).stream())
                        .anyMatch(VendorView::usable)
                ? Cause.blocking(
                        Reason.NOT_ADVERTISED.id(),
                        "The GPUs are usable, but no DRA driver publishes them.",
                        DraDriver.NOT_PUBLISHING_REMEDY)
                : Cause.blocking("NoMatchingDevice", "No DRA driver publishes a GPU of the node.", null);
    }

    private List<Cause> doubts(DeviceRequestView deviceRequest) {
        List<DraSupply.DeviceState> reachable = selected(deviceRequest).stream()
                .filter(deviceState -> deviceState.offer() != null
                        && deviceRequest.repelledBy(deviceState).isEmpty())
                .toList();
        Stream<Cause> unjudged = classes.of(deviceRequest).orElseThrow().exact()
                ? Stream.empty()
                : Stream.of(
                        Cause.unsure(
                                "SelectorNotJudged",
                                "There are enough devices, but explain does not evaluate the claim's CEL selector. If the pod stays Pending, check that selector: it fails if even one device lacks an attribute that it reads."));
        return Stream.concat(
                        sick(
                                reachable,
                                "A GPU that is not usable is published without a taint, and the pod may be given it.")
                                .stream(),
                        unjudged)
                .toList();
    }

    private Optional<Cause> sick(List<DraSupply.DeviceState> deviceStates, String message) {
        return deviceStates.stream()
                .flatMap(deviceState -> Stream.ofNullable(deviceState.gpu()))
                .filter(gpu -> !gpu.usable())
                .findFirst()
                .map(gpu -> Cause.mayFail(
                        gpu.reason(),
                        message,
                        requireNonNull(labelledNode.inventory()).remedies().get(gpu.reason())));
    }

    private long room(List<DeviceRequestView> asks, Predicate<DraSupply.DeviceState> among) {
        Optional<FreeDevices> left = Optional.of(dra.freeDevices(among.and(deviceState -> asks.stream()
                .anyMatch(deviceRequest -> deviceRequest.repelledBy(deviceState).isEmpty()))));
        for (int pods = 0; pods < MOST_PODS; pods++) {
            for (DeviceRequestView deviceRequest : asks) {
                left = left.flatMap(freeDevices -> take(freeDevices, deviceRequest));
            }
            if (left.isEmpty()) {
                return pods;
            }
        }
        return MOST_PODS;
    }

    /** An administrator's claim takes nothing from the others, and may have what they hold. */
    private Optional<FreeDevices> take(FreeDevices freeDevices, DeviceRequestView deviceRequest) {
        return deviceRequest.admin()
                ? Optional.of(freeDevices)
                : freeDevices.take(
                        deviceType -> selects(deviceRequest, deviceType),
                        deviceRequest
                                .count()
                                .orElseGet(() -> selected(deviceRequest).size()),
                        deviceRequest.unqualifiedAmounts());
    }

    private List<DraSupply.DeviceState> selected(DeviceRequestView deviceRequest) {
        return dra.deviceStates().stream()
                .filter(deviceState -> selects(deviceRequest, deviceState.deviceType()))
                .toList();
    }

    private boolean selects(DeviceRequestView deviceRequest, FreeDevices.DeviceType deviceType) {
        return classes.of(deviceRequest).orElseThrow().rule().test(deviceType.kind());
    }
}
