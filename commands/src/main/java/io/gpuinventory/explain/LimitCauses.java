package io.gpuinventory.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.snapshot.LabelledNode;
import io.gpuinventory.supply.PluginSupply;
import io.gpuinventory.supply.Supply;
import io.gpuinventory.view.VendorView;
import java.util.List;
import java.util.Optional;

/** Judges a pod's limit of one resource against a node's device plugin. */
record LimitCauses(LabelledNode labelledNode, Supply supply, String resource, long count) {
    NodeFit fit() {
        Vendor vendor = Vendor.ofResource(resource).orElseThrow();
        List<Advertised> own = Advertised.of(vendor, labelledNode.node().node().advertised());
        String live = own.stream()
                .filter(each -> each.count() > 0)
                .map(Advertised::resourceName)
                .collect(joining(", "));
        long allocatable = labelledNode.node().node().allocatable(resource);
        Optional<VendorView> gpus = labelledNode.gpusOf(vendor);
        String asks = "The pod asks for " + count + " of " + resource;
        if (live.isEmpty() && supply.dra().publishes(vendor)) {
            return NodeFit.none(
                    Cause.blocking(
                            "OfferedByDra",
                            asks + ", and the node offers its GPUs through DRA.",
                            "Request the GPU with a ResourceClaim instead of a limit. A pool's or a profile's hint has one: kubectl get gpupool -o yaml"));
        }
        if (live.isEmpty() && gpus.filter(VendorView::usable).isPresent()) {
            return NodeFit.none(notOffered(vendor, own.isEmpty()));
        }
        if (allocatable < count) {
            return NodeFit.none(Cause.blocking(
                    "TooFewDevices",
                    asks + "; the node has " + allocatable
                            + (allocatable == 0 && !live.isEmpty() ? ", but offers " + live : "") + ".",
                    null));
        }
        PluginSupply plugins = supply.plugins();
        if (plugins.unheld(resource) < count) {
            return NodeFit.none(Cause.blocking(
                    "NoFreeDevices",
                    asks + "; other pods leave " + plugins.unheld(resource) + " of " + allocatable + " free.",
                    null));
        }
        // Where no GPU is usable, that is said of the GPUs themselves.
        Optional<Cause> sick = Optional.ofNullable(labelledNode.inventory())
                .map(inventory -> inventory.sick().get(vendor))
                .filter(devices -> plugins.offersSick(resource)
                        && gpus.filter(all -> !all.usable()).isEmpty())
                .map(devices -> Cause.mayFail(
                        devices.reason(),
                        "The device plugin still offers a GPU that is not usable, and the pod may be given it. Usable and free: "
                                + plugins.free(resource) + " of " + resource + ".",
                        devices.remedy()));
        return new NodeFit(sick.stream().toList(), plugins.free(resource) / count);
    }

    /** Only the labeller's own finding shows that nothing offers them: someone who may not see slices cannot tell that from DRA. */
    private Cause notOffered(Vendor vendor, boolean never) {
        if (never) {
            return Cause.blocking(
                    "NoDevicePlugin",
                    "The GPUs are usable, but no device plugin has ever offered " + resource + ".",
                    "Install the " + vendor.id()
                            + " device plugin, and let it tolerate the node's taints. If the node offers its GPUs through DRA, use a ResourceClaim.");
        }
        return Cause.blocking(
                Reason.NOT_ADVERTISED.id(),
                "The GPUs are usable, but the node offers 0 of " + resource + ": its device plugin is down.",
                requireNonNull(labelledNode.inventory())
                        .remedies()
                        .getOrDefault(
                                Reason.NOT_ADVERTISED.id(),
                                "If the node has moved to DRA, use a ResourceClaim. Otherwise: "
                                        + Reason.NOT_ADVERTISED.remedy()));
    }
}
