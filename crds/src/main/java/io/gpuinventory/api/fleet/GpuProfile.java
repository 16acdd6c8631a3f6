package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.gpuinventory.api.Api;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "What a workload needs. The operator labels each node that can run it profile.gpuinventory.io/NAME=true, and says why the others cannot.")
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "the name becomes a label key: use 63 characters or fewer")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(
        name = "Nodes",
        jsonPath = ".status.matchingNodeCount",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Free", jsonPath = ".status.freeDevices", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Largest",
        jsonPath = ".status.largestFreeOnOneNode",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Fit", jsonPath = ".status.podsThatFit", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Pods", jsonPath = ".status.podCount", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Rejected", jsonPath = ".status.rejected[0].reason")
public final class GpuProfile extends CustomResource<ProfileSpec, ProfileStatus> {}
