package io.gpuinventory.agent;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.dra.GpuIdentity;
import io.gpuinventory.dra.Slices;
import io.gpuinventory.facts.DraFacts;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.publish.OwnNode;
import java.net.HttpURLConnection;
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
record DraOffers(Map<Vendor, Set<GpuIdentity>> published, DraFacts dra) {
    private static final DraOffers NONE = new DraOffers(Map.of(), DraFacts.NONE);
    private static final Logger LOG = LoggerFactory.getLogger(DraOffers.class);

    /** What the labeller needs of a ResourceSlice. */
    record Slice(Slices.Pool pool, Set<GpuIdentity> gpus, Set<GpuIdentity> dynamicMig) {
        static @Nullable Slice of(ResourceSlice slice) {
            return Slices.Pool.of(slice)
                    .map(pool -> new Slice(
                            pool,
                            slice.getSpec().getDevices().stream()
                                    .map(device -> GpuIdentity.of(pool.driver(), device))
                                    .collect(toSet()),
                            // A partition that draws on its GPU's counters is made when a claim gets it.
                            slice.getSpec().getDevices().stream()
                                    .filter(device -> pool.driver() == DraDriver.NVIDIA
                                            && pool.driver().formOf(device) == DraDriver.Form.PARTITION
                                            && !device.getConsumesCounters().isEmpty())
                                    .map(device -> GpuIdentity.of(pool.driver(), device))
                                    .collect(toSet())))
                    .orElse(null);
        }
    }

    Facts addTo(Facts facts) {
        return new Facts(
                facts.host(),
                facts.notes(),
                facts.vendors(),
                facts.advertised(),
                facts.log(),
                facts.uptime(),
                published,
                dra,
                facts.rdma());
    }

    /** The vendors that have GPUs here and no working device plugin. Of the others DRA can tell us nothing that matters. */
    static List<Vendor> inQuestion(Facts facts, OwnNode node) {
        return facts.vendors().stream()
                .filter(own -> !own.gpus().isEmpty())
                .map(VendorFacts::vendor)
                .filter(vendor ->
                        Advertised.of(vendor, node.advertised()).stream().noneMatch(resource -> resource.count() > 0))
                .toList();
    }

    /** Asks the API server. One that lacks the API, or refuses, has no DRA for us. One that is busy or broken has told us nothing. */
    static DraOffers read(KubernetesClient client, String node, List<Vendor> vendors) {
        if (vendors.isEmpty()) {
            return NONE;
        }
        try {
            List<Slice> slices = new ArrayList<>();
            ResourceReader.WHOLE.forEach(
                    client,
                    ResourceQuery.onNode(ResourceSlice.class, node),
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
            return e.getCode() == HttpURLConnection.HTTP_FORBIDDEN || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND
                    ? NONE
                    : new DraOffers(Map.of(), DraFacts.UNSEEN);
        }
    }

    static DraOffers of(List<Vendor> vendors, List<Slice> slices, Predicate<Vendor> hasClass) {
        var published = new EnumMap<Vendor, Set<GpuIdentity>>(Vendor.class);
        Set<GpuIdentity> dynamicMig = new HashSet<>();
        Slices.current(slices, Slice::pool).stream()
                .flatMap(List::stream)
                .filter(slice -> vendors.contains(slice.pool().driver().vendor()))
                .forEach(slice -> {
                    published
                            .computeIfAbsent(slice.pool().driver().vendor(), absent -> new HashSet<>())
                            .addAll(slice.gpus());
                    dynamicMig.addAll(slice.dynamicMig());
                });
        vendors.stream()
                .filter(vendor -> !published.containsKey(vendor) && hasClass.test(vendor))
                .forEach(vendor -> published.put(vendor, Set.of()));
        return new DraOffers(published, new DraFacts(dynamicMig, false));
    }
}
