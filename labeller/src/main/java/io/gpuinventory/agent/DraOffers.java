package io.gpuinventory.agent;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Pages;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.dra.GpuIdentity;
import io.gpuinventory.dra.Slices;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.publish.OwnNode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds which GPUs the vendors' DRA drivers publish for this node. The vendor's DeviceClass shows that one is installed. */
final class DraOffers {
    private static final Logger LOG = LoggerFactory.getLogger(DraOffers.class);

    /** What the labeller needs of a ResourceSlice. */
    record Slice(Slices.Pool pool, Set<GpuIdentity> gpus) {
        static @Nullable Slice of(ResourceSlice slice) {
            return Slices.Pool.of(slice)
                    .map(pool -> new Slice(
                            pool,
                            slice.getSpec().getDevices().stream()
                                    .map(device -> GpuIdentity.of(pool.driver(), device))
                                    .collect(toSet())))
                    .orElse(null);
        }
    }

    private DraOffers() {}

    /** The vendors that have GPUs here and no working device plugin. Of the others DRA can tell us nothing that matters. */
    static List<Vendor> inQuestion(Facts facts, OwnNode node) {
        return facts.vendors().stream()
                .filter(own -> !own.gpus().isEmpty())
                .map(VendorFacts::vendor)
                .filter(vendor ->
                        Advertised.of(vendor, node.advertised()).stream().noneMatch(resource -> resource.count() > 0))
                .toList();
    }

    /** Asks the API server. One that lacks the API, or refuses, has no DRA for us. */
    static Map<Vendor, Set<GpuIdentity>> read(KubernetesClient client, String node, List<Vendor> vendors) {
        if (vendors.isEmpty()) {
            return Map.of();
        }
        try {
            List<Slice> slices = new ArrayList<>();
            Pages.forEach(
                    client.resources(ResourceSlice.class).withField("spec.nodeName", node),
                    slice -> Optional.ofNullable(Slice.of(slice)).ifPresent(slices::add));
            return of(
                    vendors,
                    slices,
                    vendor -> client.resources(DeviceClass.class)
                                    .withName(DraDriver.of(vendor).id())
                                    .get()
                            != null);
        } catch (KubernetesClientException e) {
            if (ApiErrors.unanswered(e)) {
                throw e;
            }
            LOG.debug("going on without DRA: {}", ApiErrors.describe(e));
            return Map.of();
        }
    }

    static Map<Vendor, Set<GpuIdentity>> of(List<Vendor> vendors, List<Slice> slices, Predicate<Vendor> hasClass) {
        var published = new EnumMap<Vendor, Set<GpuIdentity>>(Vendor.class);
        Slices.current(slices, Slice::pool).stream()
                .flatMap(List::stream)
                .filter(slice -> vendors.contains(slice.pool().driver().vendor()))
                .forEach(slice -> published
                        .computeIfAbsent(slice.pool().driver().vendor(), absent -> new HashSet<>())
                        .addAll(slice.gpus()));
        vendors.stream()
                .filter(vendor -> !published.containsKey(vendor) && hasClass.test(vendor))
                .forEach(vendor -> published.put(vendor, Set.of()));
        return published;
    }
}
