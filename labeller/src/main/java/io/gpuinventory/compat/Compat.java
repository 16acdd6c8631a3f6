package io.gpuinventory.compat;

import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.api.labels.PeerKeys;
import io.gpuinventory.facts.Details;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.VendorFacts;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The labels of the vendors' own labellers, for the selectors and dashboards that were written for them. */
public record Compat(Set<Vendor> vendors, MigStrategy migStrategy) {
    public static final Compat NONE = new Compat(Set.of(), MigStrategy.NONE);

    /** As GPU Feature Discovery's flag of that name. */
    public enum MigStrategy {
        NONE,
        SINGLE,
        MIXED
    }

    /** A GPU that its driver answered for. */
    record Answered<D extends Details>(Gpu gpu, D details) {}

    /** A vendor whose driver did not answer this time is absent, and its labels are to stay as they are. */
    public Map<Vendor, Map<String, String>> labels(Facts facts, InventoryStatus status) {
        var labels = new EnumMap<Vendor, Map<String, String>>(Vendor.class);
        for (VendorFacts own : facts.vendors()) {
            boolean whole =
                    own.blindSpots().isEmpty() && !own.shows(Reason.PROBE_FAILED) && !own.shows(Reason.PROBE_DENIED);
            boolean anyAnswer = own.gpus().stream().anyMatch(gpu -> gpu.details() != null)
                    || Candidates.of(status, own.vendor()).isEmpty();
            if (vendors.contains(own.vendor()) && whole && anyAnswer) {
                labels.put(
                        own.vendor(),
                        valid(
                                own.vendor(),
                                switch (own.vendor()) {
                                    case NVIDIA ->
                                        new GfdLabels(status, answered(own, status, Details.Nvidia.class))
                                                .all(migStrategy);
                                    case AMD -> AmdLabellerLabels.of(status, answered(own, status, Details.Amd.class));
                                }));
            }
        }
        return labels;
    }

    private static <D extends Details> List<Answered<D>> answered(
            VendorFacts facts, InventoryStatus status, Class<D> kind) {
        return status.gpusOf(facts.vendor()).stream()
                .flatMap(gpu -> facts.gpus().stream()
                        .filter(seen -> seen.description().id().equals(gpu.id()))
                        .map(ObservedGpu::details)
                        .filter(kind::isInstance)
                        .map(details -> new Answered<>(gpu, kind.cast(details))))
                .toList();
    }

    /** The peers do not shorten what is too long, and another value would not be theirs: that one label is left out. */
    private static Map<String, String> valid(Vendor vendor, Map<String, String> labels) {
        labels.entrySet()
                .removeIf(label -> !LabelValues.isValid(label.getValue())
                        || !LabelValues.isValid(
                                label.getKey().substring(label.getKey().indexOf('/') + 1))
                        || PeerKeys.vendorOf(label.getKey())
                                .filter(vendor::equals)
                                .isEmpty());
        return labels;
    }
}
