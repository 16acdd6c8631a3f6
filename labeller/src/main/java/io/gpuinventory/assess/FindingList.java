package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Symptom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects findings, with one entry for all the GPUs of which the same is said. */
final class FindingList {
    private static final int MAX_MESSAGE = 400;
    private static final int MAX_NOTES = 3;

    /** Root's group opens far more than a GPU, so no remedy hands it out. */
    private static final String OWN_GROUP =
            "The devices belong to root's group. Give them one of their own, with a udev rule for the subsystems kfd and drm, or for now: sudo chgrp render /dev/kfd /dev/dri/renderD*";

    /** @param subject the id of a GPU or of a vendor */
    private record Dated(String subject, Symptom symptom) {}

    private final Map<Dated, String> dates = new HashMap<>();
    private final Policy policy;
    private final InventoryStatus previous;
    private final String now;
    private final Map<Finding, SortedSet<String>> gpusByFinding = new HashMap<>();

    FindingList(Policy policy, InventoryStatus previous, Instant now) {
        this.policy = policy;
        this.previous = previous;
        this.now = date(now);
    }

    static String date(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** For findings that began before they were seen. */
    void backdate(String subject, List<LogVerdicts.Logged> logged) {
        logged.forEach(one -> dates.put(new Dated(subject, one.symptom()), date(one.began())));
    }

    void addOfGpu(Diagnosis diagnosis, boolean candidate) {
        GpuVerdict gpuVerdict = diagnosis.gpuVerdict();
        Gpu gpu = gpuVerdict.gpu();
        Map<String, String> values = Map.of(
                "<module>", Vendor.of(gpu.vendor()).orElseThrow().module(),
                "<address>", requireNonNullElse(gpu.pciAddress(), gpu.id().replaceFirst("^uuid:", "")),
                "<arch>", String.valueOf(gpu.arch()),
                "<gid>",
                        RenderAccess.of(gpuVerdict.observed().devices())
                                .map(RenderAccess::gidList)
                                .orElse(""));
        for (Faults.MergedFault fault : diagnosis.faults()) {
            add(finding(
                            fault.symptom(),
                            severity(fault.symptom(), candidate),
                            gpu.vendor(),
                            values,
                            fault.since(),
                            fault.otherSources()))
                    .add(gpu.id());
        }
        for (Symptom symptom : diagnosis.others()) {
            add(continuing(
                            symptom,
                            severity(symptom, candidate),
                            gpu.vendor(),
                            values,
                            gpu.id(),
                            gpuVerdict.previousGpu().continuedBy(symptom)))
                    .add(gpu.id());
        }
    }

    void addOfVendor(Symptom symptom, Vendor vendor) {
        add(continuing(
                symptom, Finding.WARNING, vendor.id(), Map.of(), vendor.id(), earlierOfHost(symptom, vendor.id())));
    }

    /** Left out where the same is said already: both vendors walk the same bus. */
    void addOfHost(Symptom symptom, String severity) {
        Finding finding = continuing(symptom, severity, null, Map.of(), "", earlierOfHost(symptom, null));
        if (gpusByFinding.keySet().stream().noneMatch(other -> Objects.equals(other.message(), finding.message()))) {
            add(finding);
        }
    }

    void addNotes(Stream<String> notes) {
        notes.distinct()
                .sorted()
                .limit(MAX_NOTES)
                .forEach(note -> addOfHost(new Symptom(Reason.PROBE_FAILED, note), Finding.INFO));
    }

    List<Finding> sorted() {
        return gpusByFinding.entrySet().stream()
                .map(entry -> entry.getKey().about(List.copyOf(entry.getValue())))
                .sorted(Comparator.<Finding>comparingInt(finding ->
                                Reason.of(finding.reason()).map(Reason::ordinal).orElse(Integer.MAX_VALUE))
                        .thenComparing(finding -> String.join(" ", finding.gpuIds()))
                        .thenComparing(Finding::toString))
                .toList();
    }

    private SortedSet<String> add(Finding finding) {
        return gpusByFinding.computeIfAbsent(finding, absent -> new TreeSet<>());
    }

    /** The host can have several of one reason, so one with the same message comes first. */
    private Optional<Finding> earlierOfHost(Symptom symptom, @Nullable String vendor) {
        String message = PlainText.line(symptom.message(), MAX_MESSAGE);
        return previous.findings().stream()
                .filter(old -> old.gpuIds().isEmpty()
                        && old.hasReason(symptom.reason())
                        && Objects.equals(old.vendor(), vendor))
                .min(Comparator.comparing(old -> !message.equals(old.message())));
    }

    private Finding continuing(
            Symptom symptom,
            String severity,
            @Nullable String vendor,
            Map<String, String> values,
            String subject,
            Optional<Finding> earlier) {
        String date = dates.get(new Dated(subject, symptom));
        // A health warning keeps the words that it began with, so that a figure which moves causes no write.
        // Which ports are down is no such figure.
        String message = earlier.filter(old -> symptom.reason().healthWarning()
                        && symptom.reason() != Reason.RDMA_PORT_DEGRADED
                        && date == null)
                .map(Finding::message)
                .orElse(symptom.message());
        return finding(
                new Symptom(symptom.reason(), symptom.verdict(), message, symptom.remedy(), symptom.source()),
                severity,
                vendor,
                values,
                date != null ? date : earlier.isPresent() ? earlier.get().since() : now,
                List.of());
    }

    private Finding finding(
            Symptom symptom,
            String severity,
            @Nullable String vendor,
            Map<String, String> values,
            @Nullable String since,
            List<String> otherSources) {
        boolean rootsGroup = symptom.remedy().contains("<gid>")
                && values.getOrDefault("<gid>", "").matches("0(,.*)?");
        String remedy = rootsGroup ? OWN_GROUP : symptom.remedy().replace("<node>", policy.nodeName());
        for (Map.Entry<String, String> value : values.entrySet()) {
            // A remedy is pasted into a shell, and an id may come from a driver.
            remedy = remedy.replace(value.getKey(), value.getValue().replaceAll("[^A-Za-z0-9:.,_-]", "_"));
        }
        return new Finding(
                symptom.reason().id(),
                policy.accepts(symptom.reason()) ? Finding.INFO : severity,
                vendor,
                List.of(),
                PlainText.line(symptom.message(), MAX_MESSAGE),
                remedy,
                since,
                symptom.source() == null ? null : symptom.source().id(),
                symptom.reason().action().orElse(null),
                otherSources);
    }

    private static String severity(Symptom symptom, boolean candidate) {
        if (symptom.reason() == Reason.RENDER_GROUP_REQUIRED
                || (symptom.reason() == Reason.PROBE_PAUSED && symptom.verdict() == Verdict.TRUE)
                || (!candidate && symptom.reason() != Reason.INTEGRATED_BESIDE_DISCRETE)) {
            return Finding.INFO;
        }
        return symptom.verdict() == Verdict.FALSE ? Finding.ERROR : Finding.WARNING;
    }
}
