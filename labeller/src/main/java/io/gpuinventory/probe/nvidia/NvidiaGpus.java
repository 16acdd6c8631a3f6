package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.pci.PciGpu;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Joins what the bus, the module, NVML and libcuda each list: by PCI address, then by UUID, never by position. */
final class NvidiaGpus {
    private final SortedMap<String, GpuDraft> drafts = new TreeMap<>();
    /** Why a GPU is not the driver's to answer for, should the driver not list it. */
    private final Map<String, Symptom> excuses = new HashMap<>();

    private final Set<String> answered = new HashSet<>();
    private final List<Symptom> namelessFailures = new ArrayList<>();
    private final Map<String, Integer> pciClasses = new HashMap<>();
    private final Attributes read;

    NvidiaGpus(Collection<PciGpu> onBus, List<DriverFiles.ListedGpu> listed, Attributes read) {
        this.read = read;
        for (PciGpu device : onBus) {
            GpuDraft gpu = device.draft(Vendor.NVIDIA, read);
            drafts.put(gpu.id, gpu);
            pciClasses.put(gpu.id, device.pciClass());
            device.bindingSymptom(Vendor.NVIDIA).ifPresent(symptom -> excuses.put(gpu.id, symptom));
        }
        for (DriverFiles.ListedGpu entry : listed) {
            GpuDraft gpu = join(Optional.of(entry.address()), Optional.empty()).orElseThrow();
            gpu.product = entry.model();
            gpu.uuid = entry.uuid();
            excuses.computeIfPresent(gpu.id, (id, excuse) -> excuse.reason().reserves() ? excuse : null);
            if (entry.excluded()) {
                excuses.put(
                        gpu.id,
                        new Symptom(Reason.IGNORED, "The kernel module was told to exclude the GPU.")
                                .withRemedy(
                                        "To use it again, take its UUID out of NVreg_ExcludedGpus and reboot: grep -r NVreg_ExcludedGpus /etc/modprobe.d"));
            }
        }
    }

    /** Whether there are GPUs, and none that the driver could answer for. */
    boolean allExcused() {
        return !drafts.isEmpty() && excuses.keySet().containsAll(drafts.keySet());
    }

    void add(DriverReplies replies) {
        Set<String> ownMemoryFigure = new HashSet<>();
        String machine = read.line("/sys/class/dmi/id/product_name").orElse(null);
        for (NvmlDevice device : NvmlDevice.all(replies)) {
            join(device.address(), device.uuid())
                    .ifPresentOrElse(
                            gpu -> {
                                device.describe(gpu);
                                gpu.details = device.details(machine, pciClasses.get(gpu.id));
                                answered.add(gpu.id);
                                if (!device.hasNoMemoryFigure()) {
                                    ownMemoryFigure.add(gpu.id);
                                }
                            },
                            () -> namelessFailures.add(device.failure()
                                    .orElse(new Symptom(
                                            Reason.PROBE_FAILED, "NVML lists a GPU without an address or a UUID."))));
        }
        for (CudaDevice device : CudaDevice.all(replies)) {
            // Beside NVML, libcuda only adds to GPUs that answered: it may be remembered, or speak of MIG instances.
            Optional<GpuDraft> match = replies.succeeded("nvmlInit")
                    ? find(device.address(), device.uuid()).filter(gpu -> answered.contains(gpu.id))
                    : join(device.address(), device.uuid());
            match.ifPresent(gpu -> {
                device.describe(gpu, !ownMemoryFigure.contains(gpu.id));
                answered.add(gpu.id);
            });
        }
    }

    /** @param ofDriver what is wrong with the driver as a whole */
    List<ObservedGpu> finish(Optional<Symptom> ofDriver) {
        List<GpuDraft> silent = drafts.values().stream()
                .filter(gpu -> !answered.contains(gpu.id) && !excuses.containsKey(gpu.id))
                .toList();
        for (GpuDraft gpu : drafts.values()) {
            if (answered.contains(gpu.id)) {
                ofDriver.ifPresent(gpu.symptoms::add);
            } else {
                gpu.symptoms.add(Optional.ofNullable(excuses.get(gpu.id))
                        .or(() -> ofDriver)
                        .orElseGet(() -> whySilent(silent.size())));
            }
        }
        return drafts.values().stream().map(GpuDraft::observed).toList();
    }

    /** A failure that no known GPU can be blamed for. */
    Optional<Symptom> unplacedFailure() {
        boolean nobodySilent =
                drafts.keySet().stream().allMatch(id -> answered.contains(id) || excuses.containsKey(id));
        return namelessFailures.stream()
                .filter(failure -> nobodySilent)
                .findFirst()
                .map(failure ->
                        new Symptom(Reason.PROBE_FAILED, "For a GPU that nothing else names, " + failure.message()));
    }

    /** A handle that fails has no address, so it can only be matched by elimination. */
    private Symptom whySilent(int silentGpus) {
        if (namelessFailures.isEmpty()) {
            return new Symptom(
                    Reason.PROBE_DENIED,
                    "The driver has the GPU but does not show it to us, as in a container that was not given it.");
        }
        boolean certain = namelessFailures.size() >= silentGpus
                && namelessFailures.stream().map(Symptom::reason).distinct().count() == 1;
        return certain
                ? Collections.min(namelessFailures, Comparator.comparing(Symptom::message))
                : new Symptom(
                        Reason.PROBE_FAILED,
                        "NVML fails on some GPUs and does not say which; this is one that it did not list.");
    }

    private Optional<GpuDraft> find(Optional<PciAddress> address, Optional<String> uuid) {
        return address.map(known -> drafts.get("pci:" + known))
                .or(() -> uuid.flatMap(known -> drafts.values().stream()
                        .filter(gpu ->
                                known.equalsIgnoreCase(gpu.uuid) && (address.isEmpty() || gpu.pciAddress == null))
                        .findFirst()));
    }

    private Optional<GpuDraft> join(Optional<PciAddress> address, Optional<String> uuid) {
        Optional<GpuDraft> gpu = find(address, uuid)
                .or(() -> address.map(known -> GpuDraft.at(Vendor.NVIDIA, known)))
                .or(() -> uuid.map(known -> new GpuDraft(Vendor.NVIDIA, "uuid:" + known)));
        gpu.ifPresent(found -> {
            drafts.put(found.id, found);
            if (found.uuid == null && found.pciAddress == null) {
                found.uuid = uuid.orElse(null);
            }
        });
        return gpu;
    }
}
