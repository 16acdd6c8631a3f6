package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.PlainText;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pod's nodeSelector and required node affinity: all of the first, and all of any one of the terms. */
public record NodeChoice(List<NodeSelectorRequirement> selector, List<List<NodeSelectorRequirement>> terms) {
    /** matchFields are judged as labels, with the Node's name under this key. */
    public static final String NAME_FIELD = "metadata.name";

    /** To the scheduler a term with nothing in it matches no node. */
    public static final NodeSelectorRequirement EMPTY_TERM = new NodeSelectorRequirement("", "In", List.of());

    private static final int MOST_VALUES_SHOWN = 8;

    public static NodeChoice of(PodSpec pod) {
        return new NodeChoice(
                new TreeMap<>(pod.getNodeSelector())
                        .entrySet().stream()
                                .map(label ->
                                        new NodeSelectorRequirement(label.getKey(), "In", List.of(label.getValue())))
                                .toList(),
                Optional.ofNullable(pod.getAffinity())
                        .map(affinity -> affinity.getNodeAffinity())
                        .map(affinity -> affinity.getRequiredDuringSchedulingIgnoredDuringExecution())
                        .stream()
                        .flatMap(required -> required.getNodeSelectorTerms().stream())
                        .map(term -> Stream.concat(term.getMatchExpressions().stream(), term.getMatchFields().stream())
                                .toList())
                        .map(term -> term.isEmpty() ? List.of(EMPTY_TERM) : term)
                        .toList());
    }

    /** Without the requirements on other keys. A term that has none left matches every node. */
    public NodeChoice among(Predicate<String> keys) {
        UnaryOperator<List<NodeSelectorRequirement>> kept = all -> all.stream()
                .filter(requirement -> keys.test(requirement.getKey()))
                .toList();
        return new NodeChoice(kept.apply(selector), terms.stream().map(kept).toList());
    }

    /** Whether it would stop matching if these labels went. A steered pod's NotIn would not. */
    public boolean needs(Predicate<String> keys) {
        return neededKeys().anyMatch(keys);
    }

    Stream<String> neededKeys() {
        return Stream.concat(selector.stream(), terms.stream().flatMap(List::stream))
                .filter(requirement -> !met(requirement, null))
                .map(NodeSelectorRequirement::getKey);
    }

    /** Of the terms, the one that comes closest speaks. */
    public List<NodeSelectorRequirement> unmet(Map<String, String> labels) {
        UnaryOperator<List<NodeSelectorRequirement>> failing = all -> all.stream()
                .filter(requirement -> !met(requirement, labels.get(requirement.getKey())))
                .toList();
        return Stream.concat(
                        failing.apply(selector).stream(),
                        terms.stream().map(failing).min(Comparator.comparingInt(List::size)).orElse(List.of()).stream())
                .toList();
    }

    public static String describe(NodeSelectorRequirement requirement) {
        // Steering by image lists dozens.
        List<String> all = requirement.getValues();
        String values = all.size() > MOST_VALUES_SHOWN
                ? "the " + all.size() + " values " + PlainText.firstFew(all)
                : String.join(" or ", all);
        return switch (requirement.getOperator()) {
            case "In" -> requirement.getKey() + "=" + values;
            case "NotIn" -> requirement.getKey() + " other than " + values;
            case "Gt" -> requirement.getKey() + " above " + values;
            case "Lt" -> requirement.getKey() + " below " + values;
            case "Exists" -> requirement.getKey();
            default -> "no " + requirement.getKey();
        };
    }

    private static boolean met(NodeSelectorRequirement requirement, @Nullable String value) {
        List<String> values = requirement.getValues();
        boolean listed = value != null && values.contains(value);
        return switch (requirement.getOperator()) {
            case "In" -> listed;
            case "NotIn" -> !listed;
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> compare(value, values) > 0;
            case "Lt" -> compare(value, values) < 0;
            default -> false;
        };
    }

    /** 0, which meets neither Gt nor Lt, unless both are integers. */
    private static int compare(@Nullable String value, List<String> bounds) {
        boolean integers = value != null
                && bounds.size() == 1
                && Stream.of(value, bounds.get(0)).allMatch(text -> text.matches("-?[0-9]{1,18}"));
        return integers ? Long.compare(Long.parseLong(value), Long.parseLong(bounds.get(0))) : 0;
    }
}
