package io.gpuinventory.admin;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.type.LogicalType;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.terminal.CommandFailure;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One object, from a file or from the cluster. What the API server would refuse is refused here, not guessed at.
 *
 * @param origin where it is from, for messages
 */
record Manifest(String origin, JsonNode tree) {
    private static final ObjectMapper JSON = strict();

    static Manifest of(String origin, Object value) {
        return new Manifest(origin, JSON.valueToTree(value));
    }

    boolean is(String apiVersion, String kind) {
        return kind.equalsIgnoreCase(text("/kind")) && group(apiVersion).equalsIgnoreCase(group(text("/apiVersion")));
    }

    String name() {
        return Stream.of(text("/metadata/name"), text("/metadata/generateName"))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseThrow(() -> fault("it has no metadata.name"));
    }

    String namespaceOr(String fallback) {
        return text("/metadata/namespace").isEmpty() ? fallback : text("/metadata/namespace");
    }

    String text(String pointer) {
        return tree.at(pointer).asText("").strip();
    }

    boolean has(String pointer) {
        return !tree.at(pointer).isMissingNode() && !tree.at(pointer).isNull();
    }

    /** The pointers of a list's items, or of a map's values. */
    List<String> children(String pointer, boolean required) {
        JsonNode parent = tree.at(pointer);
        if (has(pointer) ? !parent.isContainerNode() || (required && parent.isEmpty()) : required) {
            throw fault(dotted(pointer) + " must be a list or a map" + (required ? " with something in it" : ""));
        }
        JsonPointer base = JsonPointer.compile(pointer);
        return (parent.isArray()
                        ? IntStream.range(0, parent.size()).mapToObj(base::appendIndex)
                        : parent.propertyStream().map(field -> base.appendProperty(field.getKey())))
                .map(JsonPointer::toString)
                .toList();
    }

    Map<String, String> labels(String pointer) {
        return tree.at(pointer)
                .propertyStream()
                .collect(toMap(Map.Entry::getKey, label -> label.getValue().asText()));
    }

    /** Whether anything in it looks like a container that asks for a GPU, or a pod with claims. */
    boolean asksForGpus() {
        return tree.findValues("resourceClaims").stream().anyMatch(claims -> claims.isArray() && !claims.isEmpty())
                || Stream.of("limits", "requests")
                        .flatMap(field -> tree.findValues(field).stream())
                        .flatMap(JsonNode::propertyStream)
                        .anyMatch(amount ->
                                Vendor.ofResource(amount.getKey().strip().toLowerCase(Locale.ROOT))
                                                .isPresent()
                                        && !amount.getValue().asText().equals("0"));
    }

    OptionalInt count(String pointer) {
        JsonNode value = tree.at(pointer);
        if (value.isMissingNode() || value.isNull()) {
            return OptionalInt.empty();
        }
        if (!value.isInt() || value.intValue() < 0) {
            throw fault(dotted(pointer) + " must be a whole number, 0 or more, without quotes");
        }
        return OptionalInt.of(value.intValue());
    }

    <T> T required(String pointer, Class<T> type) {
        return optional(pointer, type).orElseThrow(() -> fault("it has no " + dotted(pointer)));
    }

    <T> Optional<T> optional(String pointer, Class<T> type) {
        try {
            return tree.at(pointer).isMissingNode()
                    ? Optional.empty()
                    : Optional.ofNullable(JSON.treeToValue(tree.at(pointer), type));
        } catch (JsonProcessingException | IllegalArgumentException e) {
            String path = e instanceof JsonMappingException mapping
                    ? mapping.getPath().stream()
                            .map(step -> step.getFieldName() == null
                                    ? "[" + step.getIndex() + "]"
                                    : "." + step.getFieldName())
                            .collect(joining())
                    : "";
            throw fault(dotted(pointer) + path
                    + " has a value of the wrong type; text such as \"true\" or \"12.8\" needs quotes");
        }
    }

    CommandFailure fault(String what) {
        return new CommandFailure(origin + ": " + what);
    }

    private static String group(String apiVersion) {
        return apiVersion.substring(0, apiVersion.indexOf('/') + 1);
    }

    private static String dotted(String pointer) {
        return pointer.substring(1).replace('/', '.');
    }

    /** 12.10 without quotes would be read as "12.1". A key without a value is as if it were not there. */
    private static ObjectMapper strict() {
        var mapper = new ObjectMapper()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.SKIP, Nulls.SKIP));
        Stream.of(CoercionInputShape.Boolean, CoercionInputShape.Integer, CoercionInputShape.Float)
                .forEach(
                        shape -> mapper.coercionConfigFor(LogicalType.Textual).setCoercion(shape, CoercionAction.Fail));
        return mapper;
    }
}
