package io.gpuinventory.capture;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.terminal.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads capture files, of this release and every earlier one. */
public final class CaptureFile {
    public static final int MAX_BYTES = 4 * 1024 * 1024;

    private CaptureFile() {}

    public static Capture read(Path file) {
        var json = new ObjectMapper()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));
        try {
            if (!Files.isRegularFile(file)) {
                throw refuse(file, Files.exists(file) ? "is not a regular file" : "does not exist");
            }
            if (Files.size(file) > MAX_BYTES) {
                throw refuse(file, "is larger than " + MAX_BYTES / MemorySize.MIB + " MiB");
            }
            JsonNode document = json.readTree(file.toFile());
            if (!document.path("format").asText().equals(Capture.FORMAT)) {
                throw refuse(
                        file,
                        (document.isMissingNode() ? "is empty" : "is not a capture")
                                + ": make one with gpu-inventory capture");
            }
            if (document.path("version").asInt() > Capture.VERSION) {
                throw refuse(
                        file,
                        "has version " + document.path("version") + ", and this release reads up to " + Capture.VERSION
                                + ": upgrade gpu-inventory");
            }
            return json.treeToValue(document, Capture.class);
        } catch (JsonProcessingException e) {
            throw refuse(file, fault(e));
        } catch (IOException e) {
            throw refuse(file, "cannot be read: " + e.getMessage());
        }
    }

    private static String fault(JsonProcessingException e) {
        if (e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
            return "has a missing or wrong value at "
                    + mapping.getPath().stream()
                            .map(step -> requireNonNullElse(step.getFieldName(), "[]"))
                            .collect(joining(" > "));
        }
        JsonLocation at = e.getLocation();
        String where = at == null ? "" : " at line " + at.getLineNr();
        // Jackson's advice to turn on one of its features is not for our users.
        return String.valueOf(e.getOriginalMessage()).contains("end-of-input")
                ? "is truncated" + where
                : "is not valid JSON" + where + ": "
                        + e.getOriginalMessage().replaceFirst("(: enable | \\(not recognized ).*", "");
    }

    private static CommandFailure refuse(Path file, String why) {
        return new CommandFailure("the capture " + file + " " + why);
    }
}
