package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.dra.GpuIdentity;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.Symptom;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one vendor's device plugin and DRA driver offer on the Node, held against what we see.
 *
 * @param published null where the cluster has no DRA driver of this vendor
 */
record Offering(
        Vendor vendor, List<Advertised> resources, @Nullable Set<GpuIdentity> published) {
    static Offering of(Vendor vendor, Facts facts) {
        return new Offering(
                vendor,
                Advertised.of(vendor, facts.advertised()),
                facts.published().get(vendor));
    }

    /** A device that names no GPU may be any of them. */
    Optional<Symptom> notAdvertised(Gpu gpu) {
        if (published == null) {
            return Symptom.when(
                    Advertised.pluginDown(vendor, resources),
                    Reason.NOT_ADVERTISED,
                    "The GPU is usable, but the Node offers 0 of " + names() + ": the device plugin is down.");
        }
        var identity = new GpuIdentity(gpu.pciAddress(), gpu.uuid());
        boolean offered = resources.stream().anyMatch(resource -> resource.count() > 0)
                || published.stream().anyMatch(device -> device.equals(GpuIdentity.UNKNOWN) || device.sameAs(identity));
        String driver = DraDriver.of(vendor).id();
        String message = published.isEmpty()
                ? "The GPU is usable, but the DRA driver " + driver
                        + " publishes nothing for this node, and no device plugin offers it."
                : "The GPU is usable, but it is not among the devices that the DRA driver " + driver + " publishes.";
        return Symptom.when(!offered, Reason.NOT_ADVERTISED, message)
                .map(symptom -> symptom.withRemedy(DraDriver.NOT_PUBLISHING_REMEDY));
    }

    /** A GPU that is Unknown or only ignored may be offered or not. Under time-slicing each device is offered several times. */
    Optional<Symptom> mismatch(List<Judgement> own) {
        List<Judgement> visible =
                own.stream().filter(one -> !one.shows(Reason.PASSTHROUGH_BOUND)).toList();
        List<Judgement> fit = visible.stream()
                .filter(one -> one.gpu().verdict() != Verdict.FALSE || one.shows(Reason.IGNORED))
                .toList();
        long offered = resources.stream().mapToLong(Advertised::count).sum();
        if (offered == 0 || fit.stream().anyMatch(one -> one.gpu().deviceCount() == null)) {
            return Optional.empty();
        }
        long capacity = resources.stream()
                .mapToLong(resource -> requireNonNullElse(resource.capacity(), resource.count()))
                .sum();
        long all = devices(visible.stream());
        long most = devices(fit.stream());
        long usable = devices(fit.stream().filter(one -> one.gpu().verdict() == Verdict.TRUE));
        boolean shared = capacity > all;
        String figures = "The Node offers " + offered + " of " + names() + ", and " + PlainText.count(usable, "device")
                + " can be used: ";
        if (shared ? offered < capacity && usable == all : offered < usable) {
            return mismatch(figures
                    + (offered < capacity
                            ? "the device plugin has marked " + (capacity - offered) + " of its " + capacity
                                    + " unhealthy, and may keep them so until it restarts."
                            : "the device plugin started before they were all there, or is set to leave some out."));
        }
        // A capacity that divides among the fit devices may be theirs alone.
        boolean offersUnfit =
                shared ? offered == capacity && most < all && (most == 0 || capacity % most != 0) : offered > most;
        return offersUnfit
                ? mismatch(figures + "the device plugin still hands out a GPU that cannot be used.")
                : Optional.empty();
    }

    private static Optional<Symptom> mismatch(String message) {
        return Optional.of(new Symptom(Reason.CAPACITY_MISMATCH, message));
    }

    private static long devices(Stream<Judgement> gpus) {
        return gpus.mapToLong(one -> requireNonNullElse(one.gpu().deviceCount(), 1))
                .sum();
    }

    private String names() {
        return resources.stream().map(Advertised::resourceName).collect(joining(", "));
    }
}
