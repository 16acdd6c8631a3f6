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
        List<Condition> conditions,

        @JsonPropertyDescription(
                "The last 20 times that an Error or a Warning began or ended, or a card or driver changed, oldest first.")
        List<HistoryEntry> history,

        @JsonPropertyDescription("How far the kernel log has been judged.") @Nullable
        LogPosition kernelLog,

        @JsonPropertyDescription("The RDMA network. Absent on a node without GPUs, or where no port is seen.") @Nullable
        Rdma rdma) {
    public InventoryStatus {
        gpus = Api.orEmpty(gpus);
        advertised = Api.orEmpty(advertised);
        findings = Api.orEmpty(findings);
        conditions = Api.orEmpty(conditions);
        history = Api.orEmpty(history);
    }

    public InventoryStatus(
            @Nullable Summary summary,
            List<Gpu> gpus,
            @Nullable NvidiaSoftware nvidia,
            @Nullable AmdSoftware amd,
            List<Advertised> advertised,
            @Nullable Host host,
            List<Finding> findings,
            @Nullable String graceUntil,
            List<Condition> conditions) {
        this(summary, gpus, nvidia, amd, advertised, host, findings, graceUntil, conditions, List.of(), null);
    }

    public InventoryStatus(
            @Nullable Summary summary,
            List<Gpu> gpus,
            @Nullable NvidiaSoftware nvidia,
            @Nullable AmdSoftware amd,
            List<Advertised> advertised,
            @Nullable Host host,
            List<Finding> findings,
            @Nullable String graceUntil,
            List<Condition> conditions,
            List<HistoryEntry> history,
            @Nullable LogPosition kernelLog) {
        this(summary, gpus, nvidia, amd, advertised, host, findings, graceUntil, conditions, history, kernelLog, null);
    }

    public Optional<RdmaFabric> rdmaFabric() {
        return Optional.ofNullable(rdma).map(Rdma::fabric);
    }

    public InventoryStatus withOutcome(Summary newSummary, Condition ready) {
        return new InventoryStatus(
                newSummary,
                gpus,
                nvidia,
                amd,
                advertised,
                host,
                findings,
                graceUntil,
                List.of(ready),
                history,
                kernelLog,
                rdma);
    }

    public InventoryStatus withGraceUntil(@Nullable String time) {
        return new InventoryStatus(
                summary, gpus, nvidia, amd, advertised, host, findings, time, conditions, history, kernelLog, rdma);
    }

    public InventoryStatus withGpus(List<Gpu> others) {
        return new InventoryStatus(
                summary,
                others,
                nvidia,
                amd,
                advertised,
                host,
                findings,
                graceUntil,
                conditions,
                history,
                kernelLog,
                rdma);
    }

    public List<Gpu> gpusOf(Vendor vendor) {
        return gpus.stream().filter(gpu -> gpu.madeBy(vendor)).toList();
    }

    public List<Finding> findingsOf(Gpu gpu) {
        return findings.stream()
                .filter(finding -> finding.gpuIds().contains(gpu.id()))
                .toList();
    }

    /**
     * The finding that made a GPU False or Unknown: the first of its faults. Where severities do not tell, as on a GPU
     * that is no candidate, it is the last one that could, since the cause ends a GPU's list.
     */
    public Optional<Finding> cause(Gpu gpu) {
        List<Finding> possible = findingsOf(gpu).stream()
                .filter(finding -> finding.canCause(gpu.verdict()))
                .toList();
        return possible.stream()
                .filter(finding -> finding.reserves() || finding.severity().equals(Finding.ERROR))
                .findFirst()
                .or(() -> possible.stream().filter(Finding::troubling).reduce((first, last) -> last))
                .or(() -> possible.stream().reduce((first, last) -> last));
    }

    /** The GPU's first finding with an action. */
    public Optional<Finding> fault(Gpu gpu) {
        return findingsOf(gpu).stream()
                .filter(finding -> finding.action() != null)
                .findFirst();
    }

    public @Nullable String bootId() {
        return host == null ? null : host.bootId();
    }

    public Optional<String> driverVersion(Vendor vendor) {
        return switch (vendor) {
            case AMD -> Optional.ofNullable(amd).map(AmdSoftware::driverVersion);
            case NVIDIA -> Optional.ofNullable(nvidia).map(NvidiaSoftware::driverVersion);
        };
    }
}
