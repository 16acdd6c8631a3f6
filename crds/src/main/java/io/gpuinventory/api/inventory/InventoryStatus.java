package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.Condition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@ApiObject
public record InventoryStatus(
        @JsonPropertyDescription("The columns of kubectl get.") @Nullable
        Summary summary,

        @JsonPropertyDescription("Every physical GPU, usable or not, sorted by id.")
        List<Gpu> gpus,

        @JsonPropertyDescription("NVIDIA's software on the host.") @Nullable
        NvidiaSoftware nvidia,

        @JsonPropertyDescription("AMD's software on the host, and who may open its devices.") @Nullable
        AmdSoftware amd,

        @JsonPropertyDescription("The GPU resources in the Node's allocatable.")
        List<Advertised> advertised,

        @JsonPropertyDescription("The machine around the GPUs.") @Nullable
        Host host,

        @JsonPropertyDescription("What is wrong or worth knowing, biggest prerequisite first.")
        List<Finding> findings,

        @JsonPropertyDescription(
                "Set while a new Node keeps the labels that it registered with: the time at which it no longer does.")
        @Nullable
        String graceUntil,

        @JsonPropertyDescription("Ready, which follows the usable label.")
        List<Condition> conditions) {

    public InventoryStatus {
        gpus = Api.orEmpty(gpus);
        advertised = Api.orEmpty(advertised);
        findings = Api.orEmpty(findings);
        conditions = Api.orEmpty(conditions);
    }

    public InventoryStatus withOutcome(Summary newSummary, Condition ready) {
        return new InventoryStatus(
                newSummary, gpus, nvidia, amd, advertised, host, findings, graceUntil, List.of(ready));
    }

    public InventoryStatus withGraceUntil(@Nullable String time) {
        return new InventoryStatus(summary, gpus, nvidia, amd, advertised, host, findings, time, conditions);
    }

    public List<Gpu> gpusOf(Vendor vendor) {
        return gpus.stream().filter(gpu -> gpu.madeBy(vendor)).toList();
    }

    public List<Finding> findingsOf(Gpu gpu) {
        return findings.stream()
                .filter(finding -> finding.gpuIds().contains(gpu.id()))
                .toList();
    }

    /** The finding that made a GPU False or Unknown. It ended the GPU's list, so it is the last one that could. */
    public Optional<Finding> cause(Gpu gpu) {
        return findingsOf(gpu).stream()
                .filter(finding -> finding.canCause(gpu.verdict()))
                .reduce((first, last) -> last);
    }

    public @Nullable String bootId() {
        return host == null ? null : host.bootId();
    }
}
