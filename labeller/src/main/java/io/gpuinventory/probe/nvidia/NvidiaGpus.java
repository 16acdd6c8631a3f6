package io.gpuinventory.probe.nvidia;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Source;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Joins what the bus, the module, NVML and libcuda each list: by PCI address, then by UUID, never by position. */
final class NvidiaGpus {
    private final SortedMap<String, GpuDraft> drafts = new TreeMap<>();
    /** Why a GPU is not the driver's to answer for, should the driver not list it. */
    private final Map<String, Symptom> notTheDrivers = new HashMap<>();

    private final Set<String> answered = new HashSet<>();
    private final List<Symptom> namelessFailures = new ArrayList<>();
    private final Map<String, Supplier<DriverChoice>> choices = new HashMap<>();
    private final Map<String, Integer> pciClasses = new HashMap<>();
    private final Map<String, DriverFiles.ListedGpu> listedByModule = new HashMap<>();

    private final Map<GpuDraft, NvmlDevice> devices = new LinkedHashMap<>();
    private final Attributes read;
    private DriverReplies replies = DriverReplies.NONE;

    NvidiaGpus(
            Collection<PciGpu> onBus,
            List<DriverFiles.ListedGpu> listed,
            Attributes read,
            Function<PciGpu, DriverChoice> choice) {
        this.read = read;
        for (PciGpu device : onBus) {
            GpuDraft gpu = device.draft(Vendor.NVIDIA, read);
            drafts.put(gpu.id, gpu);
            pciClasses.put(gpu.id, device.pciClass());
            choices.put(gpu.id, () -> choice.apply(device));
            device.bindingSymptom(Vendor.NVIDIA, () -> choice.apply(device).remedy())
                    .ifPresent(symptom -> notTheDrivers.put(gpu.id, symptom));
        }
        for (DriverFiles.ListedGpu entry : listed) {
            GpuDraft gpu = join(Optional.of(entry.address()), Optional.empty()).orElseThrow();
            listedByModule.put(gpu.id, entry);
            gpu.product = entry.model();
            gpu.uuid = entry.uuid();
            notTheDrivers.computeIfPresent(gpu.id, (id, why) -> why.reason().reserves() ? why : null);
            if (entry.excluded()) {
                notTheDrivers.put(
                        gpu.id,
                        new Symptom(Reason.IGNORED, "The kernel module was told to exclude the GPU.")
                                .withRemedy(
                                        "To use it again, take its UUID out of NVreg_ExcludedGpus and reboot: grep -r NVreg_ExcludedGpus /etc/modprobe.d")
                                .from(Source.BUS));
            }
        }
    }

    /** Whether there are GPUs, and none that the driver could answer for. */
    boolean noneIsTheDrivers() {
        return !drafts.isEmpty() && notTheDrivers.keySet().containsAll(drafts.keySet());
    }

    void add(DriverReplies answers) {
        replies = answers;
        Set<String> ownMemoryFigure = new HashSet<>();
        String machine = read.line("/sys/class/dmi/id/product_name").orElse(null);
        // Those that cannot be placed come last, when it is clear which GPUs are left.
        Map<Boolean, List<NvmlDevice>> byPlaced = NvmlDevice.all(replies).stream()
                .collect(partitioningBy(device -> device.address().isPresent()
                        || find(Optional.empty(), device.uuid()).isPresent()));
        List<NvmlDevice> unplaced = requireNonNull(byPlaced.get(false));
        for (NvmlDevice device : Stream.concat(requireNonNull(byPlaced.get(true)).stream(), unplaced.stream())
                .toList()) {
            (unplaced.contains(device) ? byElimination(device, unplaced.size()) : join(device.address(), device.uuid()))
                    .ifPresentOrElse(
                            gpu -> {
                                device.describe(gpu);
                                gpu.details = device.details(machine, pciClasses.get(gpu.id));
                                answered.add(gpu.id);
                                devices.put(gpu, device);
                                if (!device.hasNoMemoryFigure()) {
                                    ownMemoryFigure.add(gpu.id);
                                }
                            },
                            () -> namelessFailures.add(device.failure()
                                    .orElse(new Symptom(
                                            Reason.PROBE_FAILED, "NVML lists a GPU without its address."))));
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
    Collection<GpuDraft> finish(Optional<Symptom> ofDriver) {
        List<GpuDraft> silent = silent();
        Set<Source> heardOfAll = DriverErrors.heard(replies);
        boolean cudaFails = ofDriver.filter(symptom -> symptom.reason() == Reason.CUDA_INIT_FAILED)
                .isPresent();
        boolean oneErrs = devices.values().stream().anyMatch(NvmlDevice::erring);
        for (GpuDraft gpu : drafts.values()) {
            Optional<NvmlDevice> device = Optional.ofNullable(devices.get(gpu));
            gpu.unheard.addAll(Source.ofDrivers());
            gpu.unheard.removeAll(heardOfAll);
            device.map(NvmlDevice::heard).ifPresent(gpu.unheard::removeAll);
            if (answered.contains(gpu.id)) {
                if (replies.interruption() == null
                        && device.filter(known ->
                                        known.erring() || known.failure().isPresent())
                                .isEmpty()) {
                    gpu.unheard.remove(Source.DRIVER_LIST);
                }
                // One sick GPU fails cuInit for all, while pods that are given only the others still run.
                if (!cudaFails || !oneErrs || device.filter(NvmlDevice::erring).isPresent()) {
                    ofDriver.ifPresent(gpu.symptoms::add);
                }
            } else {
                gpu.symptoms.add(Optional.ofNullable(notTheDrivers.get(gpu.id))
                        .or(() -> misfit(gpu))
                        .or(() -> ofDriver.filter(symptom -> symptom.verdict() != Verdict.TRUE
                                && !(cudaFails && DriverErrors.noGpuStarted(replies))))
                        .orElseGet(() -> whySilent(gpu, silent.size())));
            }
        }
        return drafts.values();
    }

    /** Each GPU that NVML answered for. */
    Map<GpuDraft, NvmlDevice> devices() {
        return devices;
    }

    /** A failure that no known GPU can be blamed for. */
    Optional<Symptom> unplacedFailure() {

        return namelessFailures.stream()
                .filter(failure -> silent().isEmpty())
                .findFirst()
                .map(failure ->
                        new Symptom(Reason.PROBE_FAILED, "For a GPU that nothing else names, " + failure.message()));
    }

    private List<GpuDraft> silent() {
        return drafts.values().stream()
                .filter(gpu -> !answered.contains(gpu.id) && !notTheDrivers.containsKey(gpu.id))
                .toList();
    }

    /** A UUID that no other source knows is a GPU of its own only if none is left that it could belong to. */
    private Optional<GpuDraft> byElimination(NvmlDevice device, int unplaced) {
        List<GpuDraft> left = silent();
        if (left.isEmpty()) {
            return join(Optional.empty(), device.uuid());
        }
        return Optional.of(left.get(0))
                .filter(gpu -> left.size() == 1
                        && unplaced == 1
                        && gpu.uuid == null
                        && device.uuid().isPresent());
    }

    /** Only for a GPU that a working NVML has left out: our table of generations never overrules a driver that runs the card. */
    private Optional<Symptom> misfit(GpuDraft gpu) {
        return Optional.ofNullable(choices.get(gpu.id))
                .filter(choice -> replies.succeeded("nvmlInit") && replies.interruption() == null)
                .flatMap(choice -> choice.get().misfit());
    }

    /** A handle that fails has no address, so it can only be matched by elimination. */
    private Symptom whySilent(GpuDraft gpu, int silentGpus) {
        if (namelessFailures.isEmpty()) {
            return replies.succeeded("nvmlInit") && !hiddenFromUs(gpu)
                    ? new Symptom(
                            Reason.GPU_NOT_STARTED,
                            "The nvidia module holds the GPU, but NVML does not list it: the driver could not start it, as after \"RmInitAdapter failed\".")
                    : new Symptom(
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

    /** A container runtime hides a GPU by masking it in the module's list, or by keeping its device file from us. */
    private boolean hiddenFromUs(GpuDraft gpu) {
        DriverFiles.ListedGpu listed = listedByModule.get(gpu.id);
        if (listed == null) {
            return true;
        }
        List<String> files = replies.calls().keySet().stream()
                .filter(call -> call.startsWith("access/"))
                .toList();
        return listed.deviceMinor() == null
                ? !files.stream().allMatch(replies::succeeded)
                : !files.isEmpty() && !replies.succeeded("access/nvidia" + listed.deviceMinor());
    }

    private Optional<GpuDraft> find(Optional<PciAddress> address, Optional<String> uuid) {
        return address.map(known -> drafts.get(known.gpuId()))
                .or(() -> uuid.flatMap(known -> drafts.values().stream()
                        .filter(gpu ->
                                DriverText.sameUuid(known, gpu.uuid) && (address.isEmpty() || gpu.pciAddress == null))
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
