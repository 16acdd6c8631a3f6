package io.gpuinventory.probe.amd;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.HostRocm;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.RebootFault;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.probe.pci.Fingerprinter;
import io.gpuinventory.probe.pci.PciBus;
import io.gpuinventory.probe.pci.PciGpu;
import io.gpuinventory.probe.pci.PciHealth;
import io.gpuinventory.time.Ticker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** AMD's GPUs, from the KFD topology and the PCI bus. It starts no process and opens no device. */
public final class AmdProbe implements VendorProbe {
    private final Machine machine;
    private final PciBus bus = new PciBus(Vendor.AMD);
    private final List<String> rocmRoots;

    private final PciHealth pciHealth;
    private final AmdRas ras;
    private final Fingerprinter fingerprinter;

    public AmdProbe(Machine machine, Ticker ticker) {
        pciHealth = new PciHealth(ticker);
        ras = new AmdRas(ticker);
        this.machine = machine;
        rocmRoots = machine.foldersNamedBy(Machine.ROCM_VARIABLES);
        fingerprinter = new Fingerprinter(machine.files(), bus, this::fingerprint);
    }

    @Override
    public Vendor vendor() {
        return Vendor.AMD;
    }

    @Override
    public Object fingerprint() {
        return fingerprinter.take();
    }

    private Object fingerprint(HostFiles files, Map<String, String> onBus) {
        var read = new Attributes(files);
        List<String> nodes = read.names(KfdTopology.FOLDER + "/nodes", "");
        if (onBus.isEmpty() && nodes.isEmpty()) {
            return List.of();
        }
        List<String> watched = new ArrayList<>(read.paths(AmdDevices.DRI, AmdDevices.RENDER));
        watched.add(AmdDevices.KFD);
        RocmSearch.places(read, rocmRoots).forEach(place -> watched.add(place.libraryDir()));
        return List.of(
                onBus,
                nodes,
                read.line(KfdTopology.FOLDER + "/generation_id"),
                watched.stream().map(read::info).toList());
    }

    @Override
    public VendorFacts probe() {
        HostFiles files = machine.files().get();
        var read = new Attributes(files);
        KfdTopology topology = KfdTopology.read(files);
        // A host can run ROCm on a virtual function of its own.
        PciBus.BusScan scan = bus.scan(files)
                .counting(function -> function.boundTo(Vendor.AMD)
                        && topology.nodes().stream()
                                .anyMatch(node -> function.address().equals(node.location())));
        Set<PciAddress> bound = scan.gpus().values().stream()
                .filter(gpu -> gpu.boundTo(Vendor.AMD))
                .map(PciGpu::address)
                .collect(toSet());
        SortedMap<String, List<KfdNode>> nodesByGpu = topology.byGpu(bound);

        var drafts = new TreeMap<String, GpuDraft>();
        var onBus = new HashMap<String, PciGpu>();
        for (PciGpu device : scan.gpus().values()) {
            GpuDraft gpu = device.draft(Vendor.AMD, read);
            drafts.put(gpu.id, gpu);
            onBus.put(gpu.id, device);
        }
        nodesByGpu.forEach((id, nodes) -> drafts.computeIfAbsent(
                id,
                absent -> KfdTopology.address(nodes.get(0), bound)
                        .map(address -> GpuDraft.at(Vendor.AMD, address))
                        .orElseGet(() -> new GpuDraft(Vendor.AMD, id))));

        var hives = new HashMap<String, List<GpuDraft>>();
        for (GpuDraft gpu : drafts.values()) {
            Optional<PciGpu> device = Optional.ofNullable(onBus.get(gpu.id));
            List<KfdNode> nodes = nodesByGpu.getOrDefault(gpu.id, List.of());
            var reader = new AmdGpuReader(read, gpu, device.map(PciGpu::folder), nodes);
            reader.describe();
            device.ifPresent(card -> {
                ras.describe(gpu, card, read);
                describePower(gpu, card, read);
            });
            reader.hive()
                    .ifPresent(hive -> hives.computeIfAbsent(hive, absent -> new ArrayList<>())
                            .add(gpu));
            if (nodes.isEmpty()) {
                gpu.symptoms.add(
                        device.flatMap(pci -> AmdBinding.symptom(pci, read)).orElseGet(() -> whyNoNode(topology)));
                gpu.unheard.add(Source.DEVICE_FILES);
                continue;
            }
            gpu.interconnect = Interconnect.PCIE;
            AmdDevices.check(files, gpu, device.map(PciGpu::folder), nodes);
            if (topology.fault() != null && !gpu.partitions.isEmpty()) {
                gpu.symptoms.add(topology.fault()); // A node that we could not read may be one of its partitions.
            } else {
                AmdCapacity.mismatch(gpu, nodes.size()).ifPresent(gpu.symptoms::add);
            }
        }
        hives.forEach((hive, members) -> {
            if (members.size() > 1) {
                members.forEach(gpu -> gpu.interconnect = new Interconnect("xgmi", hive));
            }
        });
        pciHealth.describe(scan, drafts.values(), read);
        return facts(files, read, drafts.values(), scan, topology);
    }

    private VendorFacts facts(
            HostFiles files, Attributes read, Collection<GpuDraft> gpus, PciBus.BusScan scan, KfdTopology topology) {
        List<Symptom> blindSpots = new ArrayList<>(scan.blindSpots());
        List<String> notes = new ArrayList<>();
        Symptom fault = topology.fault();
        if (fault != null && bound(scan) == 0) {
            blindSpots.add(fault);
        } else if (fault != null && gpus.stream().noneMatch(gpu -> gpu.symptoms.contains(fault))) {
            notes.add(fault.message());
        }
        var software = VendorFacts.Software.UNKNOWN;
        if (!gpus.isEmpty()) {
            var search = new Attributes(files);
            HostRocm rocm = RocmSearch.find(search, rocmRoots).orElse(null);
            var amd = new AmdSoftware(read.line("/sys/module/amdgpu/version").orElse(null), rocm, null, List.of());
            software = new VendorFacts.Software(
                    null, amd, rocm == null ? search.fault().orElse(null) : null);
            notes.addAll(search.notes());
        }
        notes.addAll(read.notes());
        return new VendorFacts(
                Vendor.AMD,
                gpus.stream().map(GpuDraft::observed).toList(),
                software,
                blindSpots,
                notes,
                VendorFacts.Stage.FRESH,
                scan.functionIds(),
                false);
    }

    private static long bound(PciBus.BusScan scan) {
        return scan.gpus().values().stream()
                .filter(gpu -> gpu.boundTo(Vendor.AMD))
                .count();
    }

    private static Symptom whyNoNode(KfdTopology topology) {
        return requireNonNullElse(
                topology.fault(),
                new Symptom(
                        Reason.KFD_UNAVAILABLE,
                        topology.present()
                                ? "amdgpu drives the GPU, but its compute driver (KFD) has no entry for it."
                                : "amdgpu drives the GPU, but the kernel lacks its compute driver (KFD)."));
    }

    /** After a failed resume or suspend the kernel refuses to wake the card, so no program can open it. */
    private static void describePower(GpuDraft gpu, PciGpu card, Attributes read) {
        String status = card.power(read);
        if (status.isEmpty() || !card.boundTo(Vendor.AMD)) {
            gpu.unheard.add(Source.RUNTIME_POWER);
        } else if (status.equals("error")) {
            gpu.heard(
                    Source.RUNTIME_POWER,
                    Optional.of(RebootFault.of("The GPU failed to wake: its power/runtime_status is error.")));
        }
    }
}
