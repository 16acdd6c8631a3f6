package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The verdict on one GPU, and the symptoms that become its findings. The first row that fits decides:
 *
 * <pre>
 * This look                                       Verdict
 * the driver is yet to be asked, or is paused     the last one with its findings, unless the log has a fault
 * a fault, seen now or not yet seen to be gone    False
 * the first or second failed probe in a row       the last one, with ProbeFailed beside it
 * anything else that leaves us unable to tell     Unknown
 * nothing in the way                              True
 * </pre>
 *
 * The last verdict counts only within its boot, and only until the driver is overdue.
 */
record GpuVerdict(ObservedGpu observed, Gpu gpu, List<Symptom> symptoms, PreviousGpu previousGpu) {

    static final int FAILURES_UNTIL_UNKNOWN = 3;

    /**
     * @param ruled what the policy and the rest of the node add to the probe's own symptoms
     * @param logged what stands of the kernel log, which needs no driver to be current
     */
    static GpuVerdict of(
            VendorFacts facts,
            ObservedGpu observed,
            List<Symptom> ruled,
            List<Symptom> logged,
            PreviousGpu previousGpu) {
        GpuDraft draft = GpuDraft.of(facts.vendor(), observed.description());
        List<Symptom> listed = listed(
                Stream.of(observed.symptoms(), ruled, logged)
                        .flatMap(List::stream)
                        .toList(),
                previousGpu.unrefuted(observed),
                previousGpu);
        Verdict verdict = worst(listed);
        Optional<Symptom> silence =
                listed.stream().filter(GpuVerdict::isSilence).findFirst();
        if (silence.isEmpty()) {
            return new GpuVerdict(observed, draft.judged(verdict, 0), listed, previousGpu);
        }
        int failures = Math.min(
                FAILURES_UNTIL_UNKNOWN,
                previousGpu.failedProbes() + (facts.stage() == VendorFacts.Stage.FRESH ? 1 : 0));
        Reason cause = previousGpu.cause();
        if (previousGpu.sameBoot() && !facts.overdue()) {
            if (facts.stage() == VendorFacts.Stage.PENDING) {
                boolean condemned = worst(logged) == Verdict.FALSE;
                if ((cause == null || !cause.reserves()) && (condemned || !previousGpu.condemnedByTheLogAlone())) {
                    return new GpuVerdict(
                            observed,
                            draft.judged(condemned ? Verdict.FALSE : previousGpu.verdict(), failures),
                            Stream.concat(whileWaiting(silence.get(), previousGpu).stream(), logged.stream())
                                    .toList(),
                            previousGpu);
                }
            } else if (verdict != Verdict.FALSE && failures < FAILURES_UNTIL_UNKNOWN && survivesAFailure(previousGpu)) {
                List<Symptom> kept = Stream.of(
                                previousGpu.symptoms().stream().filter(old -> !isSilence(old)),
                                silence.stream(),
                                logged.stream())
                        .flatMap(part -> part)
                        .toList();
                return new GpuVerdict(observed, draft.judged(previousGpu.verdict(), failures), kept, previousGpu);
            }
        }
        return new GpuVerdict(observed, draft.judged(verdict, failures), listed, previousGpu);
    }

    boolean shows(Reason reason) {
        return symptoms.stream().anyMatch(symptom -> symptom.reason() == reason);
    }

    boolean needs(String action) {
        return symptoms.stream().anyMatch(symptom -> symptom.reason().action().equals(Optional.of(action)));
    }

    boolean reserved() {
        return symptoms.stream().anyMatch(symptom -> symptom.reason().reserves());
    }

    /**
     * In the order of {@link Reason}, up to and with the first that makes the GPU False or Unknown, since later ones
     * mostly follow from it. Past that stands what must not be forgotten, and what holds whatever the verdict.
     */
    private static List<Symptom> listed(List<Symptom> fresh, List<Symptom> unrefuted, PreviousGpu previousGpu) {
        List<Symptom> listed = new ArrayList<>();
        for (Symptom symptom : Stream.concat(fresh.stream(), unrefuted.stream())
                .sorted(Comparator.comparing(Symptom::reason))
                .toList()) {
            Verdict soFar = worst(listed);
            if (soFar == Verdict.TRUE
                    || unrefuted.contains(symptom)
                    || (symptom.source() != null && !symptom.source().ofSetup())
                    || symptom.reason() == Reason.INTEGRATED_BESIDE_DISCRETE
                    || (soFar == Verdict.UNKNOWN
                            && symptom.verdict() == Verdict.FALSE
                            && previousGpu.hadFault(symptom.reason()))) {
                listed.add(symptom);
            }
        }
        return listed;
    }

    private static Verdict worst(List<Symptom> symptoms) {
        List<Verdict> verdicts = symptoms.stream().map(Symptom::verdict).toList();
        return verdicts.contains(Verdict.FALSE)
                ? Verdict.FALSE
                : verdicts.contains(Verdict.UNKNOWN) ? Verdict.UNKNOWN : Verdict.TRUE;
    }

    /** Whether it says only that the driver gave no answer. */
    private static boolean isSilence(Symptom symptom) {
        return symptom.reason() == Reason.PROBE_FAILED || symptom.reason() == Reason.PROBE_PAUSED;
    }

    /** A pause is shown. The few seconds before a probe are not. */
    private static List<Symptom> whileWaiting(Symptom silence, PreviousGpu previousGpu) {
        boolean pauseBegins = silence.reason() == Reason.PROBE_PAUSED
                && previousGpu.finding(Reason.PROBE_PAUSED).isEmpty();
        return Stream.concat(
                        previousGpu.symptoms().stream(), pauseBegins ? Stream.of(silence.tolerable()) : Stream.empty())
                .toList();
    }

    /** A probe that got as far as failing has disproved the causes before ProbeFailed. */
    private static boolean survivesAFailure(PreviousGpu previousGpu) {
        Reason cause = previousGpu.cause();
        return previousGpu.verdict() == Verdict.TRUE
                || (previousGpu.verdict() == Verdict.UNKNOWN
                        && cause != null
                        && cause.compareTo(Reason.PROBE_PAUSED) > 0);
    }
}
