package io.gpuinventory.command;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.compat.Compat;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The flags for the vendors' own labels. */
final class CompatOptions {
    @Option(
            names = "--compat",
            paramLabel = "VENDOR",
            split = PlainText.LIST_SEPARATOR,
            splitSynopsisLabel = ",",
            description = "nvidia, amd or both: also write the labels that the vendor's own labeller would.")
    private List<Vendor> vendors = new ArrayList<>();

    @Option(
            names = "--mig-strategy",
            paramLabel = "STRATEGY",
            description = "With --compat nvidia, the device plugin's MIG strategy: none (default), single or mixed.")
    private Compat.MigStrategy migStrategy = Compat.MigStrategy.NONE;

    Compat compat() {
        return new Compat(Set.copyOf(vendors), migStrategy);
    }
}
