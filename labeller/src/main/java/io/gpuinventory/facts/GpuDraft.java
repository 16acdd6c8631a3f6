package io.gpuinventory.facts;

import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.inventory.Capabilities;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuMemory;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.host.FileInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A GPU's description while its sources are being read. What stays null is unknown. */
public final class GpuDraft {

    public final Vendor vendor;
    public final String id;
    public @Nullable String pciAddress;
    public @Nullable String deviceId;
    public @Nullable String uuid;
    public @Nullable String product;
    public @Nullable GpuArch arch;
    public @Nullable Boolean integrated;
    public @Nullable GpuMemory memory;
    public @Nullable Integer computeUnits;
    public @Nullable String partitioning;
    public List<Partition> partitions = List.of();
    public @Nullable Integer numaNode;
    public @Nullable Interconnect interconnect;
    public @Nullable Capabilities capabilities;
    public @Nullable String serial;
    public @Nullable String slot;
    public @Nullable String vbios;
    public List<String> heldBy = List.of();
    public List<String> recentFaults = List.of();
    public @Nullable Boolean dynamicMig;

    public final List<Symptom> symptoms = new ArrayList<>();
    public final List<FileInfo> devices = new ArrayList<>();
    public final Set<Source> unheard = EnumSet.noneOf(Source.class);
    public final List<String> suspicions = new ArrayList<>();
    public @Nullable Duration soundAt;
    public @Nullable Integer steadyLinks;
    public final Set<String> migUuids = new TreeSet<>();
    public @Nullable Long freeBytes;
    public @Nullable Details details;

    public GpuDraft(Vendor vendor, String id) {
        this.vendor = vendor;
        this.id = id;
    }

    public static GpuDraft at(Vendor vendor, PciAddress address) {
        var draft = new GpuDraft(vendor, address.gpuId());
        draft.pciAddress = address.toString();
        return draft;
    }

    public static GpuDraft of(Vendor vendor, Gpu gpu) {
        var draft = new GpuDraft(vendor, gpu.id());
        draft.fillFrom(gpu);
        return draft;
    }

    /** Takes from another description whatever this one lacks. */
    public void fillFrom(Gpu other) {
        pciAddress = either(pciAddress, other.pciAddress());
        deviceId = either(deviceId, other.deviceId());
        uuid = either(uuid, other.uuid());
        product = either(product, other.product());
        arch = either(arch, other.parsedArch().orElse(null));
        integrated = either(integrated, other.integrated());
        memory = either(memory, other.memory());
        computeUnits = either(computeUnits, other.computeUnits());
        numaNode = either(numaNode, other.numaNode());
        interconnect = either(interconnect, other.interconnect());
        capabilities = either(capabilities, other.capabilities());
        serial = either(serial, other.serial());
        slot = either(slot, other.slot());
        vbios = either(vbios, other.vbios());
        dynamicMig = either(dynamicMig, other.dynamicMig());
        if (partitioning == null) {
            partitioning = other.partitioning();
            partitions = other.partitions();
        }
    }

    /** Notes that a source has answered, and what it showed if it showed anything. */
    public void heard(Source source, Optional<Symptom> symptom) {
        unheard.remove(source);
        symptom.map(shown -> shown.from(source)).ifPresent(symptoms::add);
    }

    public ObservedGpu observed() {
        return new ObservedGpu(
                judged(Verdict.UNKNOWN, 0),
                List.copyOf(symptoms),
                List.copyOf(devices),
                freeBytes,
                details,
                Set.copyOf(unheard),
                new Vitals(List.copyOf(suspicions), soundAt, steadyLinks, Set.copyOf(migUuids)));
    }

    public Gpu judged(Verdict verdict, int failedProbes) {
        return new Gpu(
                id,
                pciAddress,
                vendor.id(),
                deviceId,
                uuid,
                product,
                Objects.toString(arch, null),
                arch == null ? null : arch.family().orElse(null),
                integrated,
                verdict.status(),
                failedProbes == 0 ? null : failedProbes,
                memory,
                computeUnits,
                partitioning,
                partitions,
                numaNode,
                interconnect,
                arch == null ? List.of() : arch.features(),
                capabilities,
                serial,
                slot,
                vbios,
                heldBy,
                recentFaults,
                dynamicMig);
    }

    private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first != null ? first : second;
    }
}
