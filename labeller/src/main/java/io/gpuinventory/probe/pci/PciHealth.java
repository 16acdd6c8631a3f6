package io.gpuinventory.probe.pci;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.HostProbe;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the kernel knows of a card's place on the bus: its slot, its link's width and its link's errors. */
public final class PciHealth {
    static final Duration ERRORS_LAST = Duration.ofHours(1);

    /** What QEMU's ports claim. No real port has so many. */
    private static final int EMULATED_PORT_LANES = 32;

    private static final Pattern HYPERVISOR = Pattern.compile("^flags\\s*:.* hypervisor\\b", Pattern.MULTILINE);
    private static final String SLOTS = "/sys/bus/pci/slots";
    private static final String ACCOUNT =
            "Drain the node, and reseat the card and its riser. To see the link: sudo lspci -vv -s <address> | grep -E 'Lnk|UESta'";
    private static final Pattern UNCORRECTED =
            Pattern.compile("^TOTAL_ERR_(?:NON)?FATAL ([0-9]{1,17})\\s*$", Pattern.MULTILINE);

    /** @param quiet when the count will have stood still for long enough to end a warning */
    private record Errors(long count, boolean grew, Deadline quiet) {}

    private final Ticker ticker;
    private final Map<PciAddress, Errors> errors = new HashMap<>();
    private @Nullable Boolean virtualMachine;

    public PciHealth(Ticker ticker) {
        this.ticker = ticker;
    }

    public void describe(PciBus.BusScan scan, Collection<GpuDraft> gpus, Attributes read) {
        errors.keySet().retainAll(scan.gpus().keySet());
        Map<PciAddress, String> slots = scan.gpus().isEmpty() ? Map.of() : slots(read);
        for (GpuDraft gpu : gpus) {
            gpu.unheard.addAll(List.of(Source.PCIE_WIDTH, Source.PCIE_ERRORS));
            Optional.ofNullable(gpu.pciAddress)
                    .flatMap(PciAddress::parse)
                    .map(address -> scan.gpus().get(address))
                    .ifPresent(card -> describe(gpu, card, slots, read));
        }
    }

    private void describe(GpuDraft gpu, PciGpu card, Map<PciAddress, String> slots, Attributes read) {
        List<String> bridges = card.bridges(read);
        // A card with a switch of its own is some bridges below its slot.
        gpu.slot = Stream.concat(Stream.of(card.folder()), bridges.stream())
                .flatMap(folder -> PciAddress.parse(folder.substring(folder.lastIndexOf('/') + 1)).stream())
                .map(address -> slots.get(address.firstFunction()))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (card.boundTo(gpu.vendor)) {
            if (!bridges.isEmpty() && !Boolean.TRUE.equals(gpu.integrated) && card.awake(read)) {
                width(gpu, card.folder(), bridges.get(0), read);
            }
            errors(gpu, card, read);
        }
    }

    private static Map<PciAddress, String> slots(Attributes read) {
        var slots = new HashMap<PciAddress, String>();
        for (String name : read.names(SLOTS, "")) {
            read.line(SLOTS + "/" + name + "/address")
                    .flatMap(device -> PciAddress.parse(device + ".0"))
                    .ifPresent(address -> DriverText.clean(name).ifPresent(slot -> slots.putIfAbsent(address, slot)));
        }
        return slots;
    }

    /** The speed is left alone, since it drops at idle. */
    private void width(GpuDraft gpu, String card, String port, Attributes read) {
        Optional<Long> own = lanes(card + "/max_link_width", read);
        Optional<Long> ports = lanes(port + "/max_link_width", read);
        Optional<Long> width = lanes(card + "/current_link_width", read);
        if (own.isEmpty() || ports.isEmpty() || width.isEmpty()) {
            return;
        }
        long possible = Math.min(own.get(), ports.get());
        gpu.heard(
                Source.PCIE_WIDTH,
                Symptom.when(
                                width.get() < possible && ports.get() != EMULATED_PORT_LANES && !virtualMachine(read),
                                Reason.LINK_DEGRADED,
                                "The PCIe link came up at x" + width.get() + ", and both the card and its port can do x"
                                        + possible + ".")
                        .map(symptom -> symptom.withRemedy(ACCOUNT)));
    }

    private static Optional<Long> lanes(String path, Attributes read) {
        return read.line(path).filter(text -> text.matches("[1-9]|[1-3][0-9]")).map(Long::valueOf);
    }

    /** A guest sees a port that the hypervisor made up, which says nothing of the slot. The file is slow, so it is read once. */
    private boolean virtualMachine(Attributes read) {
        if (virtualMachine == null) {
            virtualMachine = read.text("/proc/cpuinfo", HostProbe.MAX_CPUINFO_BYTES)
                    .map(text -> HYPERVISOR.matcher(text).find())
                    .orElse(false);
        }
        return virtualMachine;
    }

    /** The counters run from the boot, so only growth counts. Until they have been watched for long enough, a warning from before stands. */
    private void errors(GpuDraft gpu, PciGpu card, Attributes read) {
        List<Long> totals = Stream.of("/aer_dev_nonfatal", "/aer_dev_fatal")
                .flatMap(file -> read.text(card.folder() + file, HostFiles.MAX_BYTES).stream())
                .map(UNCORRECTED::matcher)
                .filter(Matcher::find)
                .map(total -> Long.valueOf(total.group(1)))
                .toList();
        if (totals.size() < 2) {
            return;
        }
        long count = totals.get(0) + totals.get(1);
        Errors before = errors.get(card.address());
        Errors now = before == null || count > before.count()
                ? new Errors(count, before != null, ticker.in(ERRORS_LAST))
                : new Errors(count, before.grew(), before.quiet());
        errors.put(card.address(), now);
        if (now.quiet().passed()) {
            gpu.heard(Source.PCIE_ERRORS, Optional.empty());
        } else if (now.grew()) {
            gpu.heard(
                    Source.PCIE_ERRORS,
                    Optional.of(new Symptom(
                                    Reason.HARDWARE_ERRORS,
                                    "The PCIe link has had uncorrectable errors within the last hour.")
                            .withRemedy(ACCOUNT)));
        } else if (count > 0) {
            gpu.suspicions.add(
                    "The PCIe link has had " + PlainText.count(count, "uncorrectable error") + " since the boot.");
        }
    }
}
