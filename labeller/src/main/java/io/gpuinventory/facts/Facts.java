package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.GpuIdentity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of a node at one moment, before any judgement.
 *
 * @param uptime as of the last look at the host; null if unknown
 * @param notes files of the host that were not as they should be, and cost a field
 * @param published the GPUs that DRA offers here, for each vendor whose DRA driver the cluster has
 */
public record Facts(
        Host host,
        List<String> notes,
        List<VendorFacts> vendors,
        List<Advertised> advertised,
        LogFacts log,
        @Nullable Duration uptime,
        Map<Vendor, Set<GpuIdentity>> published,
        DraFacts dra,
        RdmaFacts rdma) {

    public Facts(
            Host host,
            List<String> notes,
            List<VendorFacts> vendors,
            List<Advertised> advertised,
            LogFacts log,
            @Nullable Duration uptime,
            Map<Vendor, Set<GpuIdentity>> published) {
        this(host, notes, vendors, advertised, log, uptime, published, DraFacts.NONE, RdmaFacts.NOT_SEEN);
    }

    public Facts(
            Host host,
            List<String> notes,
            List<VendorFacts> vendors,
            List<Advertised> advertised,
            LogFacts log,
            @Nullable Duration uptime) {
        this(host, notes, vendors, advertised, log, uptime, Map.of());
    }

    public Facts(Host host, List<String> notes, List<VendorFacts> vendors, List<Advertised> advertised) {
        this(host, notes, vendors, advertised, LogFacts.NONE, null);
    }

    public Facts withVendors(List<VendorFacts> newVendors) {
        return new Facts(host, notes, newVendors, advertised, log, uptime, published, dra, rdma);
    }

    public Facts withAdvertised(List<Advertised> newAdvertised) {
        return new Facts(host, notes, vendors, newAdvertised, log, uptime, published, dra, rdma);
    }

    public Facts withLog(LogFacts newLog) {
        return new Facts(host, notes, vendors, advertised, newLog, uptime, published, dra, rdma);
    }

    public Facts withRdma(RdmaFacts newRdma) {
        return new Facts(host, notes, vendors, advertised, log, uptime, published, dra, newRdma);
    }

    public Facts withPublished(Map<Vendor, Set<GpuIdentity>> newPublished) {
        return new Facts(host, notes, vendors, advertised, log, uptime, newPublished, dra, rdma);
    }

    /** By GPU id. It changes all the time, so it is no part of an inventory. */
    public Map<String, Long> freeBytes() {
        var free = new TreeMap<String, Long>();
        vendors.stream()
                .flatMap(vendor -> vendor.gpus().stream())
                .forEach(gpu -> Optional.ofNullable(gpu.freeBytes())
                        .ifPresent(bytes -> free.put(gpu.description().id(), bytes)));
        return free;
    }
}
