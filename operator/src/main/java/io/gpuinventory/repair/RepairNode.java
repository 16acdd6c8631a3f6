package io.gpuinventory.repair;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.repair.GpuRepair;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a repair needs of a Node.
 *
 * @param selected whether repair.nodeSelector takes it
 * @param mark whose cordon our annotation says it has; null without the annotation
 * @param conditions all that it has, in their order
 */
public record RepairNode(
        String name,
        String uid,
        boolean selected,
        boolean optedOut,
        boolean cordoned,
        @Nullable String mark,
        List<ConditionState> conditions) {
    public record ConditionState(String type, String status, String reason) {}

    public static RepairNode of(Node node, boolean selected) {
        Map<String, String> annotations = node.getMetadata().getAnnotations();
        String mark = annotations.get(GpuRepair.CORDON_ANNOTATION);
        return new RepairNode(
                node.getMetadata().getName(),
                node.getMetadata().getUid(),
                selected,
                PlainText.line(annotations.getOrDefault(GpuRepair.OPT_OUT_ANNOTATION, ""))
                        .matches("(?i)off|false|no"),
                node.getSpec() != null && Boolean.TRUE.equals(node.getSpec().getUnschedulable()),
                mark == null
                        ? null
                        : mark.equals(GpuRepair.OURS) && !cordonedByAnother(node) ? GpuRepair.OURS : GpuRepair.THEIRS,
                Stream.ofNullable(node.getStatus())
                        .flatMap(status -> status.getConditions().stream())
                        .map(condition -> new ConditionState(
                                condition.getType(),
                                condition.getStatus(),
                                requireNonNullElse(condition.getReason(), "")))
                        .toList());
    }

    public boolean inScope() {
        return selected && !optedOut;
    }

    public boolean cordonIsOurs() {
        return cordoned && GpuRepair.OURS.equals(mark);
    }

    /** Someone may uncordon it and cordon it again between two of our looks. Only the field's manager shows that. */
    private static boolean cordonedByAnother(Node node) {
        return node.getMetadata().getManagedFields().stream()
                .filter(entry -> !Api.OPERATOR.equals(entry.getManager()) && entry.getFieldsV1() != null)
                .anyMatch(entry -> entry.getFieldsV1().getAdditionalProperties().get("f:spec") instanceof Map<?, ?> spec
                        && spec.containsKey("f:unschedulable"));
    }
}
