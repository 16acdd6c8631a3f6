package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import io.gpuinventory.api.Api;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("gpuinventories")
@ShortNames("gpuinv")
@Categories(Api.CATEGORY)
@JsonClassDescription("The GPUs of one Node, and whether they can be used. Written by the labeller on that Node.")
@JsonIgnoreProperties(ignoreUnknown = true)
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.summary.state")
@AdditionalPrinterColumn(name = "Vendor", jsonPath = ".status.summary.vendor")
@AdditionalPrinterColumn(name = "Product", jsonPath = ".status.summary.product")
@AdditionalPrinterColumn(name = "Arch", jsonPath = ".status.summary.arch")
@AdditionalPrinterColumn(name = "GPUs", jsonPath = ".status.summary.gpus")
@AdditionalPrinterColumn(name = "Memory", jsonPath = ".status.summary.memory")
@AdditionalPrinterColumn(name = "ROCm", jsonPath = ".status.summary.rocm")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.summary.reason")
@AdditionalPrinterColumn(name = "Driver", jsonPath = ".status.summary.driver", priority = 1)
@AdditionalPrinterColumn(name = "Health", jsonPath = ".status.summary.health", priority = 1)
public final class GpuInventory extends CustomResource<InventorySpec, InventoryStatus> {

    public static GpuInventory of(String nodeName, InventoryStatus status) {
        var inventory = new GpuInventory();
        var metadata = new ObjectMeta();
        metadata.setName(nodeName);
        inventory.setMetadata(metadata);
        inventory.setSpec(new InventorySpec(nodeName));
        inventory.setStatus(status);
        return inventory;
    }
}
