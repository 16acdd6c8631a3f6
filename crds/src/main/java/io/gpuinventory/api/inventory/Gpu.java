package io.gpuinventory.api.inventory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@ApiObject
public record Gpu(
        @Required
        @JsonPropertyDescription(
                "pci:ADDRESS, else uuid:UUID, else kfd:NODE. For one that is gone and has none of them, missing:N.")
        String id,

        @JsonPropertyDescription("In lower case, with a domain of at least four digits.") @Nullable
        String pciAddress,

        @Required @JsonPropertyDescription("amd or nvidia.") String vendor,

        @JsonPropertyDescription("The PCI device id, as four hex digits.") @Nullable
        String deviceId,

        @JsonPropertyDescription("The UUID, as the vendor's tools print it.") @Nullable
        String uuid,

        @JsonPropertyDescription("The product name.") @Nullable
        String product,

        @JsonPropertyDescription("What code must be built for, such as sm_120 or gfx942.") @Nullable
        String arch,

        @JsonPropertyDescription("The generation, such as hopper or cdna3.") @Nullable
        String family,

        @JsonPropertyDescription("Whether the GPU is part of the processor.") @Nullable
        Boolean integrated,

        @Required @JsonPropertyDescription("True, False or Unknown. The findings say why.")
        String usable,

        @JsonPropertyDescription("Probes in a row that have failed, counted up to three.") @Nullable
        Integer failedProbes,

        @JsonPropertyDescription("Memory of the whole GPU.") @Nullable
        GpuMemory memory,

        @JsonPropertyDescription("CUs or SMs of the whole GPU.") @Nullable
        Integer computeUnits,

        @JsonPropertyDescription("none, mig, or AMD's compute partition mode, such as cpx.") @Nullable
        String partitioning,

        @JsonPropertyDescription("The partitions, by profile. Absent if the GPU is whole.")
        List<Partition> partitions,

        @JsonPropertyDescription("The nearest NUMA node.") @Nullable
        Integer numaNode,

        @JsonPropertyDescription("How the GPU reaches other GPUs.") @Nullable
        Interconnect interconnect,

        @JsonPropertyDescription("Number formats that it computes in: bf16, fp8, fp4.")
        List<String> features,

        @JsonPropertyDescription("The limits that a kernel launch must keep to, and peak rates.") @Nullable
        Capabilities capabilities,

        @JsonPropertyDescription("The serial number on the card.") @Nullable
        String serial,

        @JsonPropertyDescription("The firmware's name for the slot that it is in.") @Nullable
        String slot,

        @JsonPropertyDescription("The version of its firmware.") @Nullable
        String vbios,

        @JsonPropertyDescription(
                "While it has a fault with an action: the UIDs of the pods that its device plugin gave it to. Absent if that cannot be seen.")
        List<String> heldBy,

        @JsonPropertyDescription("When this card's faults with an action began, in the last seven days.")
        List<String> recentFaults,

        @JsonPropertyDescription(
                "True if a DRA driver makes its MIG instances on demand. It is then described as a whole.")
        @Nullable
        Boolean dynamicMig) {

    public static final String WHOLE = "none";
    public static final String MIG = "mig";

    public Gpu {
        partitions = Api.orEmpty(partitions);
        features = Api.orEmpty(features);
        heldBy = Api.orEmpty(heldBy);
        recentFaults = Api.orEmpty(recentFaults);
        // Only a GPU that nothing could look at may be partitioned without saying so.
        if (partitioning == null && !partitions.isEmpty()) {
            partitioning =
                    Vendor.NVIDIA.id().equals(vendor) ? MIG : partitions.get(0).profile();
        } else if (partitioning == null && Verdict.of(usable) == Verdict.TRUE) {
            partitioning = WHOLE;
        }
    }

    public Gpu(
            String id,
            @Nullable String pciAddress,
            String vendor,
            @Nullable String deviceId,
            @Nullable String uuid,
            @Nullable String product,
            @Nullable String arch,
            @Nullable String family,
            @Nullable Boolean integrated,
            String usable,
            @Nullable Integer failedProbes,
            @Nullable GpuMemory memory,
            @Nullable Integer computeUnits,
            @Nullable String partitioning,
            List<Partition> partitions,
            @Nullable Integer numaNode,
            @Nullable Interconnect interconnect,
            List<String> features,
            @Nullable Capabilities capabilities) {
        this(
                id,
                pciAddress,
                vendor,
                deviceId,
                uuid,
                product,
                arch,
                family,
                integrated,
                usable,
                failedProbes,
                memory,
                computeUnits,
                partitioning,
                partitions,
                numaNode,
                interconnect,
                features,
                capabilities,
                null,
                null,
                null);
    }

    public Gpu(
            String id,
            @Nullable String pciAddress,
            String vendor,
            @Nullable String deviceId,
            @Nullable String uuid,
            @Nullable String product,
            @Nullable String arch,
            @Nullable String family,
            @Nullable Boolean integrated,
            String usable,
            @Nullable Integer failedProbes,
            @Nullable GpuMemory memory,
            @Nullable Integer computeUnits,
            @Nullable String partitioning,
            List<Partition> partitions,
            @Nullable Integer numaNode,
            @Nullable Interconnect interconnect,
            List<String> features,
            @Nullable Capabilities capabilities,
            @Nullable String serial,
            @Nullable String slot,
            @Nullable String vbios) {
        this(
                id,
                pciAddress,
                vendor,
                deviceId,
                uuid,
                product,
                arch,
                family,
                integrated,
                usable,
                failedProbes,
                memory,
                computeUnits,
                partitioning,
                partitions,
                numaNode,
                interconnect,
                features,
                capabilities,
                serial,
                slot,
                vbios,
                List.of(),
                List.of(),
                null);
    }

    /** What tells this card from every other: its serial, else its UUID. */
    public Optional<String> card() {
        return Optional.ofNullable(serial != null ? serial : uuid);
    }

    public Verdict verdict() {
        return Verdict.of(usable);
    }

    public boolean madeBy(Vendor maker) {
        return maker.id().equals(vendor);
    }

    public boolean knownIntegrated() {
        return Boolean.TRUE.equals(integrated);
    }

    public Optional<GpuArch> parsedArch() {
        return Optional.ofNullable(arch).flatMap(GpuArch::parse);
    }

    public Optional<Gfx> gfx() {
        return parsedArch().filter(Gfx.class::isInstance).map(Gfx.class::cast);
    }

    /** Our short name for its device id, such as h100; null for an id that our table lacks. */
    public @Nullable String model() {
        return DeviceModels.nameOf(this).orElse(null);
    }

    public boolean partitioned() {
        return partitioning != null && !partitioning.equals(WHOLE);
    }

    /** Memory of the smallest thing that a pod can get of this GPU. */
    public @Nullable Long deviceMemoryBytes() {
        if (!partitioned()) {
            return memory == null ? null : memory.totalBytes();
        }
        List<Long> sizes = partitions.stream()
                .map(Partition::memoryBytes)
                .filter(Objects::nonNull)
                .toList();
        return sizes.isEmpty() || sizes.size() < partitions.size() ? null : Collections.min(sizes);
    }

    /** How many devices a device plugin makes of this GPU; null where its partitions cannot be seen. */
    public @Nullable Integer deviceCount() {
        if (!partitioned()) {
            return 1;
        }
        return partitions.isEmpty()
                ? null
                : partitions.stream().mapToInt(Partition::count).sum();
    }

    public @Nullable String interconnectType() {
        return interconnect == null ? null : interconnect.type();
    }
}
