package io.gpuinventory.probe.amd;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.probe.pci.PciGpu;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** amdgpu's RAS files. Reading xgmi_error would clear it, so it is never read. */
final class AmdRas {
    /** Reading the counts makes the driver collect them from the hardware, so it is done rarely. The driver keeps the totals. */
    static final Duration COUNTS_LAST = Duration.ofMinutes(10);

    /** A reset keeps the counts from us for seconds. */
    private static final Duration LONGEST_RESET = Duration.ofMinutes(5);

    private static final Pattern KERNEL = Pattern.compile("([0-9]{1,3})\\.([0-9]{1,3})");
    private static final int MAX_BAD_PAGES_BYTES = 1024 * 1024;
    private static final Pattern UNCORRECTED = Pattern.compile("^ue: ([0-9]+)", Pattern.MULTILINE);
    private static final Pattern EVENT =
            Pattern.compile("^ *(Fatal Error|Poison Creation|Poison Consumption): count:([0-9]+)", Pattern.MULTILINE);
    private static final Pattern UNRETIRED_PAGE = Pattern.compile(" : ([PF])\\s*$", Pattern.MULTILINE);

    /**
     * @param events what event_state said then; a change there is a reason to look again
     * @param inaccessible whether the driver refused, as it does during a reset
     */
    private record ErrorCounts(
            boolean answered,
            boolean inaccessible,
            Optional<Symptom> symptom,
            Optional<String> events,
            Deadline expiry) {}

    private final Ticker ticker;
    private final Map<PciAddress, ErrorCounts> counts = new HashMap<>();
    private final Map<PciAddress, Deadline> resets = new HashMap<>();

    AmdRas(Ticker ticker) {
        this.ticker = ticker;
    }

    void describe(GpuDraft gpu, PciGpu card, Attributes read) {
        gpu.unheard.addAll(List.of(Source.RAS_COUNTS, Source.RAS_EVENTS, Source.BAD_PAGES, Source.RAS_ACCESS));
        if (!card.boundTo(Vendor.AMD)) {
            counts.remove(card.address());
            resets.remove(card.address());
            return;
        }
        String folder = card.folder() + "/ras";
        Optional<String> events = read.text(folder + "/event_state", HostFiles.MAX_BYTES);
        events.filter(text -> EVENT.matcher(text).find()).ifPresent(text -> gpu.heard(Source.RAS_EVENTS, events(text)));
        read.text(folder + "/gpu_vram_bad_pages", MAX_BAD_PAGES_BYTES)
                .ifPresent(text -> gpu.heard(Source.BAD_PAGES, badPages(text, read)));
        ErrorCounts known = counts.get(card.address());
        if (known == null
                || known.inaccessible()
                || known.expiry().passed()
                || !known.events().equals(events)) {
            if (!card.awake(read)) {
                return;
            }
            known = readCounts(folder, events, read);
            counts.put(card.address(), known);
        }
        if (known.answered()) {
            gpu.heard(Source.RAS_COUNTS, known.symptom());
        }
        if (!known.inaccessible()) {
            resets.remove(card.address());
            gpu.heard(Source.RAS_ACCESS, Optional.empty());
        } else if (resets.computeIfAbsent(card.address(), absent -> ticker.in(LONGEST_RESET))
                .passed()) {
            // It only warns, since the driver gives the same answer where a hypervisor keeps the counts from it.
            gpu.heard(
                    Source.RAS_ACCESS,
                    Optional.of(
                            new Symptom(
                                    Reason.HARDWARE_ERRORS,
                                    "The GPU's error counts have been inaccessible for minutes, as during a reset that does not end.")));
        }
    }

    private ErrorCounts readCounts(String folder, Optional<String> events, Attributes read) {
        boolean all = true;
        boolean inaccessible = false;
        List<String> blocks = new ArrayList<>();
        List<String> files = read.names(folder, "").stream()
                .filter(name -> name.matches("[a-z0-9_]{1,24}_err_count"))
                .toList();
        for (String file : files) {
            String text = read.text(folder + "/" + file, HostFiles.MAX_BYTES).orElse("");
            inaccessible |= text.startsWith("Query currently inaccessible");
            Matcher count = UNCORRECTED.matcher(text);
            if (!count.find()) {
                all = false;
            } else if (!count.group(1).matches("0+")) {
                blocks.add(file.replace("_err_count", ""));
            }
        }
        return new ErrorCounts(
                !blocks.isEmpty() || (all && !files.isEmpty()),
                inaccessible,
                Symptom.when(
                        !blocks.isEmpty(),
                        Reason.HARDWARE_ERRORS,
                        "The GPU has had uncorrected errors since its driver started, in: " + PlainText.firstFew(blocks)
                                + "."),
                events,
                ticker.in(COUNTS_LAST));
    }

    private static Optional<Symptom> events(String text) {
        return EVENT.matcher(text)
                .results()
                .filter(event -> !event.group(2).matches("0+"))
                .findFirst()
                .map(event -> new Symptom(
                        Reason.HARDWARE_ERRORS,
                        "The GPU has had a RAS event since its driver started: " + event.group(1) + "."));
    }

    /** Pages that are retired (R) are no finding. */
    private static Optional<Symptom> badPages(String text, Attributes read) {
        Set<String> flags = UNRETIRED_PAGE
                .matcher(text)
                .results()
                .map(page -> page.group(1))
                .collect(toSet());
        return Symptom.when(
                        flags.contains("F") && tellsFailedPagesApart(read),
                        Reason.HARDWARE_ERRORS,
                        "A bad page of the GPU's memory could not be retired.")
                .or(
                        () -> Symptom.when(
                                        flags.contains("P"),
                                        Reason.MEMORY_REPAIR_PENDING,
                                        "A bad page of the GPU's memory is still to be retired.")
                                .map(
                                        symptom -> symptom.withRemedy(
                                                "Pods can keep running. When the GPU is next idle, reboot the node or reset it: sudo amd-smi reset --gpureset -g <address>")));
    }

    /** Before Linux 6.12 every retired page is shown as failed (F). */
    private static boolean tellsFailedPagesApart(Attributes read) {
        Matcher version = KERNEL.matcher(read.line("/proc/sys/kernel/osrelease").orElse(""));
        return version.lookingAt()
                && Integer.parseInt(version.group(1)) * 1000 + Integer.parseInt(version.group(2)) >= 6012;
    }
}
