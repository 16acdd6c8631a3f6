package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the previous inventory said of one card.
 *
 * @param gpu null for a card that it did not have
 * @param findings one that several sources showed is here once for each, since each has to show it gone
 */
record PreviousGpu(
        @Nullable Gpu gpu, List<Finding> findings, @Nullable Reason cause, boolean sameBoot) {

    static final PreviousGpu NONE = new PreviousGpu(null, List.of(), null, false);

    static PreviousGpu of(Gpu gpu, InventoryStatus previous, boolean sameBoot) {
        return new PreviousGpu(
                gpu,
                previous.findingsOf(gpu).stream()
                        .flatMap(PreviousGpu::perSource)
                        .toList(),
                previous.cause(gpu)
                        .flatMap(finding -> Reason.of(finding.reason()))
                        .orElse(null),
                sameBoot);
    }

    private static Stream<Finding> perSource(Finding finding) {
        return Stream.concat(
                Stream.of(finding),
                finding.otherSources().stream()
                        .map(source -> new Finding(
                                finding.reason(),
                                finding.severity(),
                                finding.vendor(),
                                finding.gpuIds(),
                                finding.message(),
                                finding.remedy(),
                                finding.since(),
                                source)));
    }

    Verdict verdict() {
        return gpu == null ? Verdict.UNKNOWN : gpu.verdict();
    }

    int failedProbes() {
        return gpu == null || !sameBoot ? 0 : requireNonNullElse(gpu.failedProbes(), 0);
    }

    Optional<Finding> finding(Reason reason) {
        return findings.stream().filter(finding -> finding.hasReason(reason)).findFirst();
    }

    /** The finding that a symptom continues. One of health continues only what its own source showed. */
    Optional<Finding> continuedBy(Symptom symptom) {
        Source source = symptom.source();
        return findings.stream()
                .filter(old -> old.hasReason(symptom.reason()))
                .filter(old -> (old.source() == null || source == null || !source.ofHealth())
                        ? !isLogged(old)
                        : source.id().equals(old.source()))
                .findFirst();
    }

    static boolean isLogged(Finding finding) {
        return Source.of(finding.source()).filter(Source::ofLog).isPresent();
    }

    /** By their reasons, since earlier releases stored no action. */
    List<Finding> faults(String action) {
        return findings.stream()
                .filter(finding ->
                        Reason.of(finding.reason()).flatMap(Reason::action).equals(Optional.of(action)))
                .toList();
    }

    List<Finding> loggedFindings() {
        return findings.stream().filter(PreviousGpu::isLogged).toList();
    }

    /** Whether the verdict was False for no other reason than the kernel log. */
    boolean condemnedByTheLogAlone() {
        return verdict() == Verdict.FALSE
                && !loggedFindings().isEmpty()
                && symptoms().stream().noneMatch(symptom -> symptom.verdict() == Verdict.FALSE);
    }

    boolean hadFault(Reason reason) {
        return symptoms().stream()
                .anyMatch(symptom -> symptom.reason() == reason && symptom.verdict() == Verdict.FALSE);
    }

    /** Without those of the kernel log, which {@link LogVerdicts} keeps. */
    List<Symptom> symptoms() {
        return findings.stream()
                .filter(finding -> !isLogged(finding))
                .flatMap(finding -> symptom(finding).stream())
                .toList();
    }

    Optional<Symptom> symptom(Finding finding) {
        return Reason.of(finding.reason()).map(reason -> symptom(finding, reason));
    }

    /**
     * The findings that this probe has not shown to be gone, since their source gave no answer. A new boot or another
     * driver ends most of them, but not on a card that never answered: as Unknown it would take the others' labels away.
     */
    List<Symptom> unrefuted(ObservedGpu now) {
        boolean unbound = now.symptoms().stream()
                .anyMatch(symptom -> symptom.source() == Source.BUS && symptom.reason() != Reason.GPU_LOST);
        boolean sameDriver = !unbound && (sameBoot || (gpu != null && gpu.arch() == null));
        return symptoms().stream()
                .filter(old -> old.source() != null
                        && now.unheard().contains(old.source())
                        && (sameDriver
                                || (old.source().outlivesTheDriver()
                                        && !old.reason().healthWarning())))
                .filter(old -> now.symptoms().stream().noneMatch(fresh -> supersedes(fresh, old)))
                .toList();
    }

    private static boolean supersedes(Symptom fresh, Symptom old) {
        if (fresh.source() == old.source()) {
            return fresh.reason() == old.reason() || fresh.verdict() == Verdict.FALSE;
        }
        return fresh.reason() == old.reason()
                && Stream.of(fresh.source(), old.source()).noneMatch(source -> source != null && source.ofHealth());
    }

    /** A reason that can condemn a GPU was stored as a Warning where it did not. */
    private Symptom symptom(Finding finding, Reason reason) {
        boolean decided = verdict() == Verdict.FALSE
                ? reason.verdict() == Verdict.FALSE && !finding.severity().equals(Finding.WARNING)
                : reason == cause;
        var symptom = new Symptom(
                reason,
                decided ? verdict() : Verdict.TRUE,
                requireNonNullElse(finding.message(), ""),
                requireNonNullElse(finding.remedy(), reason.remedy()));
        return Source.of(finding.source()).map(symptom::from).orElse(symptom);
    }
}
