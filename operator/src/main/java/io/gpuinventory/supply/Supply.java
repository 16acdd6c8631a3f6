package io.gpuinventory.supply;

import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.VendorView;
import java.util.List;
import java.util.stream.Stream;

/** What is offered and free on one node, now, from its two sources. Pools, profiles, taints and the commands all go by this. */
public record Supply(PluginSupply plugins, DraSupply dra) {
    public static Supply of(GpuNode node) {
        var dra = new DraSupply(node);
        return new Supply(new PluginSupply(node, dra), dra);
    }

    /**
     * How many devices the node's candidates have for pods. Under dynamic MIG a claim for one instance turns a whole GPU into
     * several devices, so there can be more than an idle node has.
     */
    long total() {
        long whenIdle = whenIdle(plugins.node());
        if (dra.free().counters().isEmpty()) {
            return whenIdle;
        }
        return Math.max(
                whenIdle,
                free()
                        + dra.deviceStates().stream()
                                .filter(deviceState -> deviceState.held()
                                        && deviceState.usable()
                                        && deviceState.deviceType().forPools())
                                .count());
    }

    private static long whenIdle(GpuNode node) {
        NodeDra dra = node.dra();
        return of(new GpuNode(
                        node.node(),
                        node.inventory(),
                        List.of(),
                        new NodeDra(dra.pools(), List.of(), dra.rules(), dra.partialPoolsServe())))
                .free();
    }

    private long free() {
        return Stream.ofNullable(plugins.node().inventory())
                .flatMap(inventory -> inventory.vendors().stream())
                .filter(gpus -> gpus.leading() && gpus.usable())
                .mapToLong(this::free)
                .sum();
    }

    private long free(VendorView gpus) {
        List<Offer> offers = plugins.offers(gpus);
        return offers.isEmpty()
                ? dra.free()
                        .count(
                                deviceType -> deviceType.forPools()
                                        && deviceType.kind().driver().vendor() == gpus.vendor(),
                                true)
                : offers.stream()
                        .flatMap(offer -> offer.name().stream())
                        .mapToLong(plugins::free)
                        .sum();
    }
}
