package io.gpuinventory.api.image;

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
        "What one image has code for. The operator makes it for the images of profiles and GPU pods. Delete it to have the image read again.")
@JsonIgnoreProperties(ignoreUnknown = true)
@AdditionalPrinterColumn(name = "Image", jsonPath = ".spec.reference")
@AdditionalPrinterColumn(name = "Verdict", jsonPath = ".status.verdict")
@AdditionalPrinterColumn(name = "Pods", jsonPath = ".status.podCount", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Nodes", jsonPath = ".status.nodeCount", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Status", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Targets", jsonPath = ".status.builtFor", priority = 1)
public final class GpuImage extends CustomResource<GpuImageSpec, GpuImageStatus> {
    /** On a Namespace, with the value "true": its GPU pods are held until they have been steered. */
    public static final String STEER_LABEL = Api.GROUP + "/steer-by-image";

    /** The scheduling gate that holds such a pod. */
    public static final String GATE = Api.GROUP + "/image";
}
