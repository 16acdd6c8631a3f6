package io.gpuinventory.admin;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Pod;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.explain.Cause;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.supply.FailedHold;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/** An explanation, for people. */
record ExplanationReport(Screen screen, boolean all) {
    private static final int MOST_GROUPS = 8;

    void print(Workload workload, Explanation explanation, boolean partlySeen) {
        boolean whole = explanation.mainCause().isEmpty();
        String count = explanation.fitting() + " of "
                + (workload.kind().equals(Workload.PROFILE)
                        ? PlainText.count(explanation.wanted(), "GPU node") + " can run it."
                        : PlainText.count(explanation.wanted(), "pod")
                                + (explanation.wanted() == 1 ? " fits." : " fit."));
        Tone tone = explanation.fitting() == 0 ? Tone.BAD : whole ? Tone.GOOD : Tone.WARY;
        boolean atMost = explanation.unsure()
                || (partlySeen && explanation.fitting() > 0 && !workload.kind().equals(Workload.PROFILE));
        screen.line(Stream.concat(
                        Stream.of(Tone.STRONG.of(workload.title()), tone.of((atMost ? "At most " : "") + count)),
                        explanation
                                .mainCause()
                                .filter(cause -> explanation.fitting() == 0
                                        || !workload.kind().equals(Workload.PROFILE))
                                .map(cause -> cause.reason() + ": " + cause.message())
                                .stream())
                .toArray());
        if (!workload.kind().equals(Workload.PROFILE)) {
            screen.paragraph(
                    explanation.asks().isEmpty()
                            ? "It asks for no GPU resource."
                            : "A pod asks for " + String.join(" and ", explanation.asks()) + ".");
            explanation.steering().forEach(screen::paragraph);
            if (explanation.asks().isEmpty() && whole) {
                return;
            }
        }
        List<Explanation.Group> groups = explanation.groups();
        if (!explanation.everywhere().isEmpty()) {
            screen.heading("On all "
                    + groups.stream().mapToInt(group -> group.nodes().size()).sum() + " nodes");
            // The first line has said the main one.
            explanation
                    .everywhere()
                    .forEach(cause -> print(
                            cause,
                            groups.get(0).nodes().get(0),
                            explanation.mainCause().filter(cause::equals).isPresent()));
        }
        groups.stream()
                .limit(all ? groups.size() : MOST_GROUPS)
                .forEach(group -> print(group, explanation.everywhere()));
        List<String> rest = groups.stream()
                .skip(all ? groups.size() : MOST_GROUPS)
                .flatMap(group -> group.nodes().stream())
                .toList();
        if (!(rest.isEmpty()
                && explanation.ofAnotherVendor().isEmpty()
                && explanation.withoutGpus().isEmpty())) {
            screen.line();
        }
        aside(rest, "further from fitting, which --all shows");
        aside(explanation.ofAnotherVendor(), "with another vendor's GPUs");
        aside(explanation.withoutGpus(), "with no GPU");
    }

    /** @param holds by the pod's namespace/name */
    void printFailed(SortedMap<String, FailedHold> holds) {
        if (!holds.isEmpty()) {
            screen.heading("Pods that hold a failed GPU");
        }
        holds.entrySet().stream()
                .limit(all ? holds.size() : MOST_GROUPS)
                .forEach(hold -> screen.paragraph(FailedHold.REASON + " on " + hold.getKey() + ": "
                        + hold.getValue().message()));
        if (!all && holds.size() > MOST_GROUPS) {
            screen.line(Tone.FAINT.of("and " + (holds.size() - MOST_GROUPS) + " more, which --all shows"));
        }
    }

    void printSkipped(List<ExplainResult.SkippedObject> skipped) {
        if (!skipped.isEmpty()) {
            screen.line();
        }
        List<ExplainResult.SkippedObject> harmless =
                skipped.stream().filter(object -> !object.asksForGpus()).toList();
        if (!harmless.isEmpty()) {
            screen.line(Tone.FAINT.of("Skipped: " + kindsOf(harmless)));
        }
        skipped.stream()
                .filter(ExplainResult.SkippedObject::asksForGpus)
                .forEach(object -> screen.line(Tone.BAD.of("NOT JUDGED: " + object.kind() + " " + object.name()
                        + " asks for GPUs, and " + object.why() + ".")));
    }

    static String kindsOf(List<ExplainResult.SkippedObject> skipped) {
        return skipped.stream()
                .map(ExplainResult.SkippedObject::kind)
                .distinct()
                .sorted()
                .collect(joining(", "));
    }

    /** CPU, RAM and volumes are for the scheduler to explain. */
    void printScheduler(Pod pod) {
        pod.getStatus().getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && condition.getMessage() != null)
                .forEach(condition -> {
                    screen.heading("The scheduler last said");
                    screen.paragraph(condition.getMessage());
                });
    }

    private void aside(List<String> nodes, String what) {
        if (!nodes.isEmpty()) {
            screen.line(Tone.FAINT.of(
                    PlainText.count(nodes.size(), "node") + " " + what + ": " + PlainText.firstFew(nodes)));
        }
    }

    private void print(Explanation.Group group, List<Cause> everywhere) {
        String nodes = PlainText.count(group.nodes().size(), "node") + ": "
                + (all ? String.join(", ", group.nodes()) : PlainText.firstFew(group.nodes()));
        screen.line();
        screen.line(
                verdict(group.causes(), everywhere),
                Tone.STRONG.of(nodes + (group.hardware().isEmpty() ? "" : " (" + group.hardware() + ")")));
        group.causes().forEach(cause -> print(cause, group.nodes().get(0), false));
    }

    private void print(Cause cause, String node, boolean said) {
        screen.paragraph(cause.reason() + (said ? ", as above." : ": " + cause.message()));
        Optional.ofNullable(cause.remedy()).ifPresent(remedy -> screen.remedy(remedy.replace("<node>", node)));
    }

    private static Screen.Span verdict(List<Cause> own, List<Cause> everywhere) {
        if (own.isEmpty() && everywhere.stream().anyMatch(Cause::blocking)) {
            return Tone.WARY.of("But for that, would do");
        }
        return Stream.concat(own.stream(), everywhere.stream())
                .map(Cause::effect)
                .min(Comparator.naturalOrder())
                .map(worst -> switch (worst) {
                    case BLOCKS -> Tone.BAD.of("Does not fit");
                    case MAY_FAIL -> Tone.WARY.of("May fail on");
                    case UNSURE -> Tone.WARY.of("May fit");
                })
                .orElse(Tone.GOOD.of("Fits"));
    }
}
