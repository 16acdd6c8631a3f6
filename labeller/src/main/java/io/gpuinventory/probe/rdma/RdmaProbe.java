package io.gpuinventory.probe.rdma;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.RdmaFacts;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.probe.Attributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the host's RDMA ports. It always returns, and a device that cannot be read costs only its own ports. Used by one thread at a time. */
public final class RdmaProbe {
    /** In a card's Vital Product Data, this marks one that manages the NVSwitches of an HGX B200 or B300. */
    public static final String SWITCH_MANAGEMENT = "SMDL=SW_MNG";

    /** A host with SR-IOV has a device for each virtual function. */
    private static final int MAX_DEVICES = 4096;

    /** What a device is hardly ever changes unless the list of devices does. */
    private static final int PROBES_PER_IDENTITY = 30;

    private static final List<String> PEER_MEMORY = List.of(
            "/sys/module/nvidia_peermem/version",
            "/sys/kernel/mm/memory_peers/nv_mem/version",
            "/sys/kernel/mm/memory_peers/amdkfd/version",
            "/sys/kernel/memory_peers/amdkfd/version",
            "/sys/memory_peers/amdkfd/version");

    /** For each PCI driver, the module that makes its RDMA devices. */
    private static final Map<String, String> RDMA_MODULES = Map.of(
            "mlx5_core",
            "mlx5_ib",
            "mlx4_core",
            "mlx4_ib",
            "efa",
            "efa",
            "bnxt_en",
            "bnxt_re",
            "ionic",
            "ionic_rdma",
            "ice",
            "irdma",
            "hfi1",
            "hfi1");

    private final Supplier<HostFiles> files;
    private final DeviceReads reads = new DeviceReads();
    private final Map<String, RdmaDevice> devices = new TreeMap<>();

    /** By function. Product data is slow to read and a failed read may log a kernel error, so each is tried only once. */
    private final Map<PciAddress, Boolean> managesSwitches = new HashMap<>();

    private List<String> names = List.of();
    private long probes;

    public RdmaProbe(Supplier<HostFiles> files) {
        this.files = files;
    }

    public RdmaFacts probe() {
        try {
            HostFiles look = files.get();
            Optional<List<String>> listed = reads.of(RdmaDevice.CLASS, () -> look.names(RdmaDevice.CLASS, ""));
            // A host whose RDMA modules are not loaded has the parent folder. A capture of an earlier release has
            // neither.
            return listed.isEmpty() && !look.exists("/sys/class")
                    ? RdmaFacts.NOT_SEEN
                    : ofDevices(
                            listed.orElse(List.of()).stream()
                                    // A ConnectX-8 has a second device, for subnet management, at the same address.
                                    .filter(name -> !name.startsWith("smi"))
                                    .limit(MAX_DEVICES)
                                    .toList(),
                            listed.isPresent());
        } catch (UnreadableException e) {
            return RdmaFacts.notSeen(List.of(e.detail()));
        }
    }

    private RdmaFacts ofDevices(List<String> listed, boolean hasRdma) {
        boolean anew = probes++ % PROBES_PER_IDENTITY == 0 || !listed.equals(names);
        names = listed;
        // A device that cannot be read again stays what it was.
        devices.keySet().retainAll(Set.copyOf(listed));
        List<String> notes = new ArrayList<>();
        Set<String> unseen = new HashSet<>();
        for (String name : listed) {
            if (anew || !devices.containsKey(name)) {
                attempt(name, () -> RdmaDevice.read(files.get(), name), notes)
                        .filter(device -> !device.ports().isEmpty())
                        .ifPresentOrElse(device -> devices.put(name, device), () -> unseen.add(name));
            }
        }
        Set<String> noNics = noNics(unseen, notes);
        List<RdmaPort> ports = devices.values().stream()
                .filter(device -> !device.subfunction()
                        && !noNics.contains(String.valueOf(device.address()))
                        && !unseen.contains(String.valueOf(device.address())))
                .limit(RdmaFacts.MAX_PORTS)
                .flatMap(device -> states(device, notes).stream())
                .toList();
        if (!hasRdma) {
            return new RdmaFacts(true, ports, unseen, noNics, null, notes);
        }
        var read = new Attributes(files.get());
        unseen.addAll(mayBeInPods(read));
        return new RdmaFacts(
                true,
                ports,
                unseen,
                noNics,
                PEER_MEMORY.stream().anyMatch(path -> read.info(path).isPresent()),
                notes);
    }

    private List<RdmaPort> states(RdmaDevice device, List<String> notes) {
        return attempt(
                        device.name(),
                        () -> {
                            var read = new Attributes(files.get());
                            return Map.entry(
                                    device.ports().stream()
                                            .map(port -> device.withState(port, read))
                                            .toList(),
                                    read.fault());
                        },
                        notes)
                .map(found -> {
                    found.getValue().ifPresent(fault -> notes.add(fault.message()));
                    return found.getKey();
                })
                .orElse(device.ports());
    }

    /**
     * The functions that are no ports of their own: a virtual function beside its physical one, which a guest does not see,
     * the other functions of a bonded card, and every function of a card that manages NVSwitches.
     */
    private Set<String> noNics(Set<String> unseen, List<String> notes) {
        Set<PciAddress> physical = devices.values().stream()
                .filter(device -> device.parent() == null)
                .flatMap(device -> Stream.ofNullable(device.address()))
                .collect(toSet());
        Set<String> found = new HashSet<>();
        for (RdmaDevice device : devices.values()) {
            PciAddress address = device.address();
            PciAddress parent = device.parent();
            if (address == null) {
                continue;
            }
            if (parent != null && functionsOfCard(parent).anyMatch(physical::contains)) {
                found.add(address.toString());
            } else if (RdmaDevice.isBond(device.name())) {
                functionsOfCard(address)
                        .filter(other -> !physical.contains(other))
                        .forEach(other -> found.add(other.toString()));
            } else if (device.mellanox()) {
                Boolean marked = managesSwitches.computeIfAbsent(
                        address, absent -> isMarked(device, notes).orElse(null));
                if (!Boolean.FALSE.equals(marked)) {
                    functionsOfCard(address).forEach(other -> (marked == null ? unseen : found).add(other.toString()));
                }
            }
        }
        return found;
    }

    private static Stream<PciAddress> functionsOfCard(PciAddress address) {
        return IntStream.range(0, 8)
                .mapToObj(function -> new PciAddress(address.domain(), address.bus(), address.device(), function));
    }

    /** Empty while the read is stuck. A read that fails is an answer, and is not tried again. */
    private Optional<Boolean> isMarked(RdmaDevice device, List<String> notes) {
        String path = device.name() + "/device/vpd";
        return attempt(
                path,
                () -> new Attributes(files.get())
                        .text(RdmaDevice.CLASS + "/" + path, HostFiles.MAX_BYTES)
                        .orElse("")
                        .contains(SWITCH_MANAGEMENT),
                notes);
    }

    /** Where each network namespace has its own RDMA devices, one that a pod has been given leaves the host's list. */
    private static List<String> mayBeInPods(Attributes read) {
        String mode = "/sys/module/ib_core/parameters/netns_mode";
        if (read.line(mode).filter("N"::equals).isEmpty() && !read.failed(mode)) {
            return List.of();
        }
        return RDMA_MODULES.entrySet().stream()
                .filter(driver -> read.info("/sys/module/" + driver.getValue()).isPresent())
                .flatMap(driver -> read.names("/sys/bus/pci/drivers/" + driver.getKey(), "").stream())
                .filter(name -> PciAddress.parse(name).isPresent())
                .toList();
    }

    private <T> Optional<T> attempt(String name, Supplier<T> read, List<String> notes) {
        try {
            return Optional.of(reads.of(RdmaDevice.CLASS + "/" + name, read));
        } catch (UnreadableException e) {
            notes.add(e.detail());
            return Optional.empty();
        }
    }
}
