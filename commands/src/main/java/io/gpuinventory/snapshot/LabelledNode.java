package io.gpuinventory.snapshot;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.VendorView;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node with all its labels. */
public record LabelledNode(GpuNode node, Map<String, String> labels) {
    public String name() {
        return node.name();
    }

    public @Nullable InventoryView inventory() {
        return node.inventory();
    }

    public Optional<VendorView> gpusOf(Vendor vendor) {
        return Stream.ofNullable(inventory())
                .flatMap(inventory -> inventory.vendors().stream())
                .filter(gpus -> gpus.vendor() == vendor)
                .findFirst();
    }

    /** A cluster has one node of a name, and the rest is costly to hash. */
    @Override
    public int hashCode() {
        return name().hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LabelledNode labelledNode && labelledNode.name().equals(name());
    }
}
