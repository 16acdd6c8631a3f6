package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.supply.Stock;
import io.gpuinventory.survey.Place;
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
record ClaimCauses(Place place, DraSupply dra, DeviceClasses classes, Profiles profiles) {
    /** More than a node takes pods. */
    private static final int MOST_PODS = 512;

    /** @param requests each as its alternatives, all of which are for GPUs */
    Fit fit(List<List<Ask>> requests) {
        List<Cause> causes = new ArrayList<>();
        List<Ask> chosen = new ArrayList<>();
        for (List<Ask> alternatives : requests) {
            Optional<Ask> met =
                    alternatives.stream().filter(ask -> obstacle(ask).isEmpty()).findFirst();
            met.ifPresent(chosen::add);
            causes.addAll(met.map(this::doubts)
                    .orElseGet(() -> obstacle(alternatives.get(0)).stream().toList()));
        }
        if (chosen.size() < requests.size()) {
            return new Fit(causes, 0);
        }
        if (room(chosen, slot -> true) == 0) {
            return Fit.none(Cause.blocking(
                    "NoFreeDevices",
                    "Each of the pod's requests could be met here, but not all of them together.",
                    null));
        }
        return new Fit(causes, room(chosen, DraSupply.Slot::usable));
    }

    /** For a claim that has its devices already, which ties the pod to their node. */
    Fit held(Workload.Claim claim) {
        List<DraSupply.Slot> own = dra.slots().stream()
                .filter(slot -> claim.held().contains(slot.ref()))
                .toList();
        if (own.isEmpty()
                && claim.held().stream().noneMatch(device -> device.pool().equals(place.name()))) {
            return Fit.none(Cause.blocking(
                    "ClaimElsewhere", "The claim " + claim.name() + " has its devices on another node.", null));
        }
        return Fit.of(sick(own, "The claim " + claim.name() + " holds a GPU that is not usable.").stream()
                .toList());
    }

    private Optional<Cause> obstacle(Ask ask) {
        List<DraSupply.Slot> all = selected(ask);
        if (all.isEmpty()) {
            return Optional.of(nothingSelected(ask));
        }
        String asks = "The pod claims " + ask.describe();
        long count = ask.count().orElse(all.size());
        if (all.size() < count) {
            return Optional.of(Cause.blocking("TooFewDevices", asks + "; the node has " + all.size() + ".", null));
        }
        List<DraSupply.Slot> tainted =
                all.stream().filter(slot -> ask.repelledBy(slot).isPresent()).toList();
        if (take(dra.stock(slot -> ask.repelledBy(slot).isEmpty()), ask).isPresent()
                && (!ask.admin() || all.size() - tainted.size() >= count)) {
            return Optional.empty();
        }
        if (all.size() - tainted.size() < count
                || (!tainted.isEmpty() && take(dra.stock(slot -> true), ask).isPresent())) {
            Taint taint = ask.repelledBy(tainted.get(0)).orElseThrow();
            return Optional.of(Cause.blocking(
                    "DeviceTainted",
                    asks + "; it would need a device that has the taint " + taint.getKey()
                            + (taint.getValue() == null ? "" : "=" + taint.getValue()) + ".",
                    sick(tainted, "").map(Cause::remedy).orElse(null)));
        }
        if (all.stream().noneMatch(DraSupply.Slot::held) && !ask.amounts().isEmpty()) {
            return Optional.of(
                    Cause.blocking("NotEnoughCapacity", asks + "; too few devices here have that much.", null));
        }
        long free = dra.stock(slot -> ask.repelledBy(slot).isEmpty()).count(ware -> selects(ask, ware), false);
        return Optional.of(Cause.blocking(
                "NoFreeDevices",
                asks
                        + (free < count
                                ? "; other claims leave " + free + " of " + all.size() + " free."
                                : "; other claims leave too little of each device."),
                null));
    }

    private Cause nothingSelected(Ask ask) {
        Set<Vendor> vendors = classes.of(ask).orElseThrow().vendors();
        InventoryView inventory = place.inventory();
        if (vendors.stream().anyMatch(dra::publishes)) {
            return ProfileClass.profileOf(ask.deviceClass())
                    .flatMap(profiles::named)
                    .flatMap(profile ->
                            Optional.ofNullable(inventory).flatMap(known -> Profiles.rejection(profile, known)))
                    .or(() -> classes.rejection(ask, dra))
                    .orElse(Cause.blocking(
                            "NoMatchingDevice",
                            "The pod claims " + ask.describe() + ", which takes none of the node's devices.",
                            null));
        }
        String offered = place.node().node().advertised().stream()
                .filter(resource -> resource.count() > 0
                        && vendors.stream().anyMatch(vendor -> vendor.owns(resource.resourceName())))
                .map(Advertised::resourceName)
                .collect(joining(", "));
        if (!offered.isEmpty()) {
            return Cause.blocking(
                    "OfferedByDevicePlugin",
                    "The pod has a claim, and the node offers its GPUs only as " + offered + ".",
                    "Ask with a limit of that resource, or move the node to DRA.");
        }
        return vendors.stream().flatMap(vendor -> place.gpusOf(vendor).stream()).anyMatch(VendorView::usable)
                ? Cause.blocking(
                        Reason.NOT_ADVERTISED.id(),
                        "The GPUs are usable, but no DRA driver publishes them.",
                        DraDriver.NOT_PUBLISHING_REMEDY)
                : Cause.blocking("NoMatchingDevice", "No DRA driver publishes a GPU of the node.", null);
    }

    private List<Cause> doubts(Ask ask) {
        List<DraSupply.Slot> reachable = selected(ask).stream()
                .filter(slot -> slot.offer() != null && ask.repelledBy(slot).isEmpty())
                .toList();
        Stream<Cause> unjudged = classes.of(ask).orElseThrow().exact()
                ? Stream.empty()
                : Stream.of(
                        Cause.unsure(
                                "SelectorNotJudged",
                                "There are enough devices, but explain does not evaluate the CEL that selects among them. If the pod stays Pending, look there: one device that lacks an attribute which it reads is enough."));
        return Stream.concat(
                        sick(
                                reachable,
                                "A GPU that is not usable is published without a taint, and the pod may be given it.")
                                .stream(),
                        unjudged)
                .toList();
    }

    private Optional<Cause> sick(List<DraSupply.Slot> slots, String message) {
        return slots.stream()
                .flatMap(slot -> Stream.ofNullable(slot.gpu()))
                .filter(gpu -> !gpu.usable())
                .findFirst()
                .map(gpu -> Cause.mayFail(
                        gpu.reason(),
                        message,
                        requireNonNull(place.inventory()).remedies().get(gpu.reason())));
    }

    private long room(List<Ask> asks, Predicate<DraSupply.Slot> among) {
        Optional<Stock> left = Optional.of(dra.stock(among.and(
                slot -> asks.stream().anyMatch(ask -> ask.repelledBy(slot).isEmpty()))));
        for (int pods = 0; pods < MOST_PODS; pods++) {
            for (Ask ask : asks) {
                left = left.flatMap(stock -> take(stock, ask));
            }
            if (left.isEmpty()) {
                return pods;
            }
        }
        return MOST_PODS;
    }

    /** An administrator's claim takes nothing from the others, and may have what they hold. */
    private Optional<Stock> take(Stock stock, Ask ask) {
        return ask.admin()
                ? Optional.of(stock)
                : stock.take(
                        ware -> selects(ask, ware),
                        ask.count().orElseGet(() -> selected(ask).size()),
                        ask.unqualifiedAmounts());
    }

    private List<DraSupply.Slot> selected(Ask ask) {
        return dra.slots().stream().filter(slot -> selects(ask, slot.ware())).toList();
    }

    private boolean selects(Ask ask, Stock.Ware ware) {
        return classes.of(ask).orElseThrow().rule().test(ware.kind());
    }
}
