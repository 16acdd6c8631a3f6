package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.dra.GpuIdentity;
import io.gpuinventory.facts.DraFacts;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.hardware.PluginOffer;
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
record AdvertisementCheck(
        Vendor vendor, List<Advertised> resources, @Nullable Set<GpuIdentity> published, DraFacts dra) {
    /** @param advertised with what is remembered of each resource */
    static AdvertisementCheck of(Vendor vendor, Facts facts, List<Advertised> advertised) {
        return new AdvertisementCheck(
                vendor, Advertised.of(vendor, advertised), facts.published().get(vendor), facts.dra());
    }

    /** Under dynamic MIG instances come and go with claims, so the GPU is described as a whole, and needs none. */
    ObservedGpu withDynamicMig(ObservedGpu gpu, PreviousGpu previousGpu) {
        Gpu seen = gpu.description();
        var identity = new GpuIdentity(seen.pciAddress(), seen.uuid());
        // A driver that restarts publishes nothing for a while.
        boolean silent =
                dra.unseen() || (published != null && published.stream().noneMatch(identity::sameAs));
        boolean dynamic = silent
                ? Boolean.TRUE.equals(seen.dynamicMig())
                : dra.dynamicMig().stream().anyMatch(identity::sameAs);
        GpuDraft draft = GpuDraft.of(vendor, seen);
        draft.dynamicMig = dynamic ? true : null;
        if (dynamic && seen.partitioned()) {
            draft.partitioning = Gpu.WHOLE;
            draft.partitions = List.of();
            draft.interconnect = previousGpu.gpu() == null
                    ? seen.interconnect()
                    : previousGpu.gpu().interconnect();
        }
        ObservedGpu described = gpu.describedAs(draft.observed().description());
        return dynamic ? GpuAmendments.excused(described, Reason.MIG_UNCONFIGURED) : described;
    }

    /** A device that names no GPU may be any of them. */
    Optional<Symptom> notAdvertised(Gpu gpu, PreviousGpu previousGpu) {
        if (dra.unseen() && resources.stream().noneMatch(resource -> resource.count() > 0)) {
            return previousGpu.finding(Reason.NOT_ADVERTISED).flatMap(previousGpu::symptom);
        }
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
        String message;
        if (!published.isEmpty()) {
            message =
                    "The GPU is usable, but it is not among the devices that the DRA driver " + driver + " publishes.";
        } else if (resources.isEmpty()) {
            message = "The GPU is usable, but no device plugin offers it, and the DRA driver " + driver
                    + " publishes nothing for this node.";
        } else {
            // AMD's operator installs the class whether or not it installs the driver.
            message = "The GPU is usable, but the Node offers 0 of " + names()
                    + ": the device plugin is down, and the DRA driver " + driver
                    + ", if it is installed, publishes nothing for this node.";
        }
        return Symptom.when(!offered, Reason.NOT_ADVERTISED, message)
                .map(symptom -> symptom.withRemedy(DraDriver.NOT_PUBLISHING_REMEDY));
    }

    /** A GPU that is Unknown or only ignored may be offered or not, and a fault with an action is the one problem to solve. Under time-slicing each device is offered several times. */
    Optional<Symptom> mismatch(List<GpuVerdict> own) {
        List<GpuVerdict> visible =
                own.stream().filter(one -> !one.shows(Reason.PASSTHROUGH_BOUND)).toList();
        List<GpuVerdict> fit = visible.stream()
                .filter(one -> one.gpu().verdict() != Verdict.FALSE
                        || one.shows(Reason.IGNORED)
                        || one.needs(Finding.REBOOT)
                        || one.needs(Finding.REPLACE))
                .toList();
        PluginOffer offer = PluginOffer.of(resources);
        long offered = offer.allocatable();
        if (offered == 0 || fit.stream().anyMatch(one -> one.gpu().deviceCount() == null)) {
            return Optional.empty();
        }
        long capacity = offer.capacity();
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
        return offer.beyond(all, most) > 0
                ? mismatch(figures + "the device plugin still hands out a GPU that cannot be used.")
                : Optional.empty();
    }

    private static Optional<Symptom> mismatch(String message) {
        return Optional.of(new Symptom(Reason.CAPACITY_MISMATCH, message));
    }

    private static long devices(Stream<GpuVerdict> gpus) {
        return gpus.mapToLong(one -> requireNonNullElse(one.gpu().deviceCount(), 1))
                .sum();
    }

    private String names() {
        return resources.stream().map(Advertised::resourceName).collect(joining(", "));
    }
}
