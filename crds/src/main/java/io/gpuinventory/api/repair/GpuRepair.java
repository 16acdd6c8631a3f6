package io.gpuinventory.api.repair;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.gpuinventory.api.Api;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "The latest repair of the Node of the same name. The operator makes it, and keeps all its state here.")
@JsonIgnoreProperties(ignoreUnknown = true)
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Fault", jsonPath = ".status.faults[0].reason")
@AdditionalPrinterColumn(name = "Card", jsonPath = ".status.faults[0].card", priority = 1)
@AdditionalPrinterColumn(name = "Status", jsonPath = ".status.message")
public final class GpuRepair extends CustomResource<Void, RepairStatus> {
    /** On a Node, with the value "off": it is never repaired. */
    public static final String OPT_OUT_ANNOTATION = Api.GROUP + "/repair";

    /** On a Node that a repair keeps out of service: whose cordon it has, {@link #OURS} or {@link #THEIRS}. */
    public static final String CORDON_ANNOTATION = Api.GROUP + "/repair-cordon";

    public static final String OURS = "ours";
    public static final String THEIRS = "theirs";

    public static final String REBOOT_CONDITION = "GpuRebootRequired";
    public static final String REPLACE_CONDITION = "GpuReplaceRequired";
}
