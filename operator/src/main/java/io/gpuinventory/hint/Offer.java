package io.gpuinventory.hint;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.VendorView;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way to ask a node for a GPU: a vendor's resource, or none where it advertises nothing. */
public record Offer(GpuNode node, VendorView gpus, @Nullable String resourceName) {

    /** A resource at 0 counts only while the device plugin is down. */
    public static Stream<Offer> of(GpuNode node, VendorView gpus) {
        List<Advertised> own = Advertised.of(gpus.vendor(), node.node().advertised());
        boolean pluginDown = Advertised.pluginDown(gpus.vendor(), own);
        return own.isEmpty()
                ? Stream.of(new Offer(node, gpus, null))
                : own.stream()
                        .filter(resource -> resource.count() > 0 || pluginDown)
                        .map(resource -> new Offer(node, gpus, resource.resourceName()));
    }

    /** Free devices on each node that advertises any. */
    private static LongSummaryStatistics free(List<Offer> offers) {
        return offers.stream()
                .filter(offer -> offer.resourceName != null)
                .mapToLong(Offer::free)
                .summaryStatistics();
    }

    /** Null where nothing is advertised, and so nothing can be counted. */
    public static @Nullable Long totalFree(List<Offer> offers) {
        var free = free(offers);
        return free.getCount() == 0 ? null : free.getSum();
    }

    public static @Nullable Long largestFree(List<Offer> offers) {
        var free = free(offers);
        return free.getCount() == 0 ? null : free.getMax();
    }

    /** Whether a device of it is a whole GPU. */
    public boolean whole() {
        return resourceName == null || !resourceName.matches(".*/(mig-.*|[dtqc]px_.*)");
    }

    private long free() {
        return resourceName != null && gpus.usable() && node.available()
                ? GpuNode.free(node.node(), node.pods(), resourceName)
                : 0;
    }
}
