package io.gpuinventory.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Makes random values that fit a CRD's schema, with a liking for the odd and the huge. */
record AnyValue(Random random) {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final List<Long> NUMBERS = List.of(
            0L,
            -1L,
            1L,
            8L,
            1L << 36,
            (long) Integer.MAX_VALUE,
            (long) Integer.MIN_VALUE,
            Long.MAX_VALUE,
            Long.MIN_VALUE);
    private static final List<String> ODD = List.of(
            "",
            " ",
            "\u001b[2J\u0000",
            "a/b~c",
            "<node>",
            "'\"${x}\n",
            "\u202e\ud83d\ude00",
            "9999-12-31T23:59:59Z",
            "+1000000000-12-31T23:59:59Z",
            "-1");

    /** Values that the operator acts on, by field. */
    private static final Map<String, List<String>> MEANINGFUL = Map.of(
            "vendor", List.of("amd", "nvidia"),
            "usable", List.of("True", "False"),
            "id", List.of("x", "y"),
            "gpuIds", List.of("x", "y"),
            "arch", List.of("gfx90a", "sm_90", "gfx999", "sm_999"),
            "severity", List.of("Error", "Warning"),
            "reason", List.of("KfdDeviceMissing", "Ignored", "NotReporting", "MadeUp"),
            "product", List.of("AMD Instinct MI210"),
            "resourceName", List.of("amd.com/gpu"),
            "cudaVersion", List.of("1", "99.99"));

    JsonNode of(String field, JsonNode schema) {
        return switch (schema.path("type").asText()) {
            case "object" -> object(schema);
            case "array" ->
                JSON.arrayNode()
                        .addAll(IntStream.range(0, size(field))
                                .mapToObj(index -> of(field, schema.get("items")))
                                .toList());
            case "integer" ->
                JSON.numberNode(Math.max(
                        schema.path("minimum").asLong(Long.MIN_VALUE),
                        Math.min(schema.path("maximum").asLong(Long.MAX_VALUE), pick(NUMBERS))));
            case "boolean" -> JSON.booleanNode(random.nextBoolean());
            default ->
                JSON.textNode(
                        MEANINGFUL.containsKey(field) && random.nextInt(5) > 0
                                ? pick(MEANINGFUL.get(field))
                                : random.nextInt(15) == 0 ? "R".repeat(60_000) : pick(ODD));
        };
    }

    private JsonNode object(JsonNode schema) {
        ObjectNode object = JSON.objectNode();
        List<String> required =
                schema.path("required").valueStream().map(JsonNode::asText).toList();
        schema.path("properties").properties().stream()
                .filter(member -> required.contains(member.getKey()) || random.nextInt(4) > 0)
                .forEach(member -> object.set(member.getKey(), of(member.getKey(), member.getValue())));
        return object;
    }

    private int size(String field) {
        return field.equals("renderGids") && random.nextInt(8) == 0 ? 20_000 : random.nextInt(4);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
