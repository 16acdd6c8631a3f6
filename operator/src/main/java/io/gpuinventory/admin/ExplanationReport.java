package io.gpuinventory.admin;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Pod;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.explain.Cause;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import io.gpuinventory.view.GpuRequests;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** An explanation, for people. */
record ExplanationReport(Screen screen) {
    void print(Pod pod, List<Explanation.Group> groups) {
        String asked = new TreeMap<>(GpuRequests.of(pod.getSpec()))
                .entrySet().stream()
                        .map(request -> request.getValue() + " of " + request.getKey())
                        .collect(joining(" and "));
        screen.line(
                Tone.STRONG.of(pod.getMetadata().getNamespace() + "/"
                        + pod.getMetadata().getName()),
                pod.getStatus().getPhase(),
                asked.isEmpty() ? "asks for no GPU resource" : "asks for " + asked);
        groups.forEach(this::print);
        // CPU, RAM and volumes are for the scheduler to explain.
        pod.getStatus().getConditions().stream()
                .filter(condition -> "PodScheduled".equals(condition.getType()) && condition.getMessage() != null)
                .forEach(condition -> {
                    screen.heading("The scheduler last said");
                    screen.paragraph(condition.getMessage());
                });
    }

    private void print(Explanation.Group group) {
        String nodes = PlainText.count(group.nodes().size(), "node") + ": " + PlainText.firstFew(group.nodes());
        screen.line();
        screen.line(
                verdict(group.causes()),
                Tone.STRONG.of(nodes + (group.hardware().isEmpty() ? "" : " (" + group.hardware() + ")")));
        for (Cause cause : group.causes()) {
            screen.paragraph(cause.reason() + ": " + cause.message());
            Optional.ofNullable(cause.remedy())
                    .ifPresent(remedy ->
                            screen.remedy(remedy.replace("<node>", group.nodes().get(0))));
        }
    }

    private static Screen.Span verdict(List<Cause> causes) {
        if (causes.isEmpty()) {
            return Tone.GOOD.of("Fits");
        }
        return causes.stream().anyMatch(Cause::blocking) ? Tone.BAD.of("Does not fit") : Tone.WARY.of("May fail on");
    }
}
