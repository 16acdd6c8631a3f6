package io.gpuinventory.image.source;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The system and the processor that an image is for. */
public record Platform(String os, String architecture, String variant) {
    public static final Platform USUAL = new Platform("linux", "amd64", "");

    /** linux/arm64, or arm64 alone, or as uname spells it. */
    public static Optional<Platform> parse(String text) {
        Matcher parts = Pattern.compile("(?:([a-z]+)/)?([a-z0-9_]+)(?:/(v[0-9]+))?")
                .matcher(text.strip().toLowerCase(Locale.ROOT));
        return parts.matches()
                ? Optional.of(new Platform(
                        requireNonNullElse(parts.group(1), "linux"),
                        parts.group(2).replace("x86_64", "amd64").replace("aarch64", "arm64"),
                        requireNonNullElse(parts.group(3), "")))
                : Optional.empty();
    }

    /** Of an index's entry, or of a configuration. */
    static Platform of(JsonNode fields) {
        return new Platform(
                fields.path("os").asText(""),
                fields.path("architecture").asText(""),
                fields.path("variant").asText(""));
    }

    boolean unnamed() {
        return architecture.isEmpty();
    }

    boolean takes(Platform offered) {
        return os.equals(offered.os)
                && architecture.equals(offered.architecture)
                && (variant.isEmpty() || offered.variant.isEmpty() || variant.equals(offered.variant));
    }

    @Override
    public String toString() {
        return os + "/" + architecture + (variant.isEmpty() ? "" : "/" + variant);
    }
}
