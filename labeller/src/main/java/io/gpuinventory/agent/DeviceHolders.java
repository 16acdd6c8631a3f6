package io.gpuinventory.agent;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.probe.DeviceCheckpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says of each GPU that has a fault with an action which pods its device plugin gave it to. Used by one thread. */
final class DeviceHolders {
    /** The kubelet tells no one of a new allocation. */
    static final Duration LOOK_EVERY = Duration.ofSeconds(10);

    private static final int MAX_PODS = 128;

    private final DeviceCheckpoint checkpoint;

    /** By GPU id. A GPU that is lost can no longer name its partitions. */
    private final Map<String, Set<String>> partitions = new HashMap<>();

    private List<Gpu> previous;

    /** @param stored knows the holders of partitions that were lost before this process began */
    DeviceHolders(DeviceCheckpoint checkpoint, Optional<InventoryStatus> stored) {
        this.checkpoint = checkpoint;
        previous = stored.map(InventoryStatus::gpus).orElse(List.of());
    }

    static boolean needed(InventoryStatus status) {
        return status.gpus().stream().anyMatch(gpu -> status.fault(gpu).isPresent());
    }

    InventoryStatus addTo(InventoryStatus status, Facts facts) {
        facts.vendors().stream().flatMap(vendor -> vendor.gpus().stream()).forEach(this::rememberPartitions);
        List<DeviceCheckpoint.Allocation> allocations = needed(status) ? checkpoint.read() : List.of();
        previous = status.gpus().stream()
                .map(gpu -> status.fault(gpu).isPresent() ? held(gpu, status, allocations) : gpu)
                .toList();
        return status.withGpus(previous);
    }

    private void rememberPartitions(ObservedGpu gpu) {
        Set<String> names = Stream.concat(
                        gpu.vitals().migUuids().stream(),
                        gpu.devices().stream().map(FileInfo::name).filter(name -> name.startsWith("renderD")))
                .collect(toSet());
        if (!names.isEmpty()) {
            // A driver that starts again may give a name to another GPU.
            partitions.values().forEach(others -> others.removeAll(names));
            partitions.put(gpu.description().id(), new HashSet<>(names));
        }
    }

    private Gpu held(Gpu gpu, InventoryStatus status, List<DeviceCheckpoint.Allocation> allocations) {
        Vendor vendor = Vendor.of(gpu.vendor()).orElseThrow();
        boolean alone = status.gpusOf(vendor).size() == 1;
        Set<String> known = previous.stream()
                .filter(old -> old.id().equals(gpu.id()))
                .flatMap(old -> old.heldBy().stream())
                .collect(toSet());
        GpuDraft draft = GpuDraft.of(vendor, gpu);
        draft.recentFaults = gpu.recentFaults();
        draft.heldBy = allocations.stream()
                // An id that is an index names no GPU for certain, unless there is only one.
                .filter(one -> names(one.device(), gpu)
                        || known.contains(one.podUid())
                        || (alone && Vendor.ofResource(one.resource()).equals(Optional.of(vendor))))
                .map(DeviceCheckpoint.Allocation::podUid)
                .distinct()
                .sorted()
                .limit(MAX_PODS)
                .toList();
        return draft.judged(gpu.verdict(), requireNonNullElse(gpu.failedProbes(), 0));
    }

    /** Drivers before 470 name a MIG instance MIG-GPU-uuid/gi/ci. */
    private boolean names(String device, Gpu gpu) {
        return partitions.getOrDefault(gpu.id(), Set.of()).contains(device)
                || device.replaceFirst("^MIG-(GPU-[^/]+)/.*", "$1").equalsIgnoreCase(gpu.uuid())
                || PciAddress.parse(device)
                        .filter(address -> address.toString().equals(gpu.pciAddress()))
                        .isPresent();
    }
}
