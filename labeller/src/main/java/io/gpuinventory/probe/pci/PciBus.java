package io.gpuinventory.probe.pci;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.probe.Attributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists one vendor's GPUs. It reads only what the kernel has cached, so no card is woken. */
public final class PciBus {
    private static final String DEVICES = "/sys/bus/pci/devices";
    private static final Pattern HEX = Pattern.compile("(?:0x)?([0-9a-f]{1,6})");
    private static final Pattern UEVENT_DRIVER = Pattern.compile("^DRIVER=(.*)$", Pattern.MULTILINE);

    /** A server has hundreds of other devices, and one becomes a GPU only by leaving the bus first. */
    private static final int CENSUSES_PER_WHOLE = 10;

    private static final int DISPLAY_CLASS = 0x03;
    private static final int ACCELERATOR_CLASS = 0x12;

    /**
     * @param visible false in sandboxes and WSL, which have no PCI tree
     * @param functions the SR-IOV virtual functions of those GPUs; a guest sees one as a GPU of its own
     */
    public record BusScan(
            boolean visible,
            SortedMap<PciAddress, PciGpu> gpus,
            SortedMap<PciAddress, PciGpu> functions,
            List<Symptom> blindSpots) {

        /** Counts these virtual functions as GPUs all the same. */
        public BusScan counting(Predicate<PciGpu> inUse) {
            var all = new TreeMap<>(gpus);
            functions.values().stream().filter(inUse).forEach(function -> all.put(function.address(), function));
            var rest = new TreeMap<>(functions);
            rest.keySet().removeAll(all.keySet());
            return new BusScan(visible, all, rest, blindSpots);
        }

        public Set<String> functionIds() {
            return functions.keySet().stream().map(PciAddress::gpuId).collect(toSet());
        }
    }

    private final Vendor vendor;
    private final Set<String> ofNoGpuVendor = new HashSet<>();
    private long censuses;
    private List<String> lastListing = List.of();
    private List<String> lastGpuFolders = List.of();

    public PciBus(Vendor vendor) {
        this.vendor = vendor;
    }

    public BusScan scan(HostFiles files) {
        var gpus = new TreeMap<PciAddress, PciGpu>();
        var functions = new TreeMap<PciAddress, PciGpu>();
        List<Symptom> blindSpots = new ArrayList<>();
        List<String> listing = List.of();
        try {
            listing = files.names(DEVICES, "").orElse(List.of());
        } catch (UnreadableException e) {
            blindSpots.add(Symptom.of(e));
        }
        if (censuses++ % CENSUSES_PER_WHOLE == 0 || !listing.equals(lastListing)) {
            ofNoGpuVendor.clear();
        }
        for (String name : listing) {
            if (ofNoGpuVendor.contains(name)) {
                continue;
            }
            try {
                read(files, name)
                        .ifPresent(gpu -> (files.link(gpu.folder() + "/physfn").isPresent() ? functions : gpus)
                                .put(gpu.address(), gpu));
            } catch (UnreadableException e) {
                blindSpots.add(Symptom.of(e));
            }
        }
        lastListing = listing;
        lastGpuFolders = gpus.values().stream().map(PciGpu::folder).toList();
        return new BusScan(
                !listing.isEmpty(),
                gpus,
                functions,
                blindSpots.stream().limit(1).toList());
    }

    /** The other devices are read again only when the bus has changed. */
    void recountIfChanged(HostFiles files) {
        if (!new Attributes(files).names(DEVICES, "").equals(lastListing)) {
            scan(files);
        }
    }

    /** Those of the last scan. */
    List<String> gpuFolders() {
        return lastGpuFolders;
    }

    /** By those folders. */
    Map<String, String> drivers(HostFiles files) {
        var read = new Attributes(files);
        return lastGpuFolders.stream()
                .collect(toMap(
                        folder -> folder,
                        folder -> read.attempt(() -> driver(files, folder)).orElse("")));
    }

    private Optional<PciGpu> read(HostFiles files, String name) {
        String folder = DEVICES + "/" + name;
        int maker = hex(files, folder + "/vendor").orElse(0);
        if (maker != vendor.pciId()) {
            if (maker != 0 && Arrays.stream(Vendor.values()).noneMatch(other -> other.pciId() == maker)) {
                ofNoGpuVendor.add(name);
            }
            return Optional.empty();
        }
        int pciClass = hex(files, folder + "/class").orElse(0);
        if (pciClass >> 16 != DISPLAY_CLASS && pciClass >> 16 != ACCELERATOR_CLASS) {
            return Optional.empty();
        }
        return hex(files, folder + "/device")
                .flatMap(device -> PciAddress.parse(name)
                        .map(address -> new PciGpu(
                                address,
                                folder,
                                pciClass,
                                HexFormat.of().toHexDigits(device.shortValue()),
                                driver(files, folder).orElse(null))));
    }

    private static Optional<String> driver(HostFiles files, String folder) {
        return files.link(folder + "/driver")
                .map(target -> target.substring(target.lastIndexOf('/') + 1))
                .or(() -> files.text(folder + "/uevent")
                        .map(UEVENT_DRIVER::matcher)
                        .filter(Matcher::find)
                        .map(found -> found.group(1)))
                .flatMap(DriverText::clean);
    }

    /** Empty for a device that left while we read. */
    private static Optional<Integer> hex(HostFiles files, String path) {
        return files.text(path).map(text -> {
            Matcher number = HEX.matcher(text.strip().toLowerCase(Locale.ROOT));
            if (!number.matches()) {
                throw UnreadableException.malformed(path, "does not hold a hex number");
            }
            return Integer.parseInt(number.group(1), 16);
        });
    }
}
