package io.gpuinventory.facts;

import io.gpuinventory.api.PlainText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Text from a driver or the kernel, made fit for an inventory. */
public final class DriverText {
    private static final int MAX_LENGTH = 128;

    private DriverText() {}

    /** One bounded line; empty if nothing is left of it. */
    public static Optional<String> clean(String text) {
        return Optional.of(PlainText.line(text, MAX_LENGTH)).filter(line -> !line.isEmpty());
    }

    /** 32 hex digits with their hyphens; empty for zeros. */
    public static Optional<String> uuid(String hex) {
        return Optional.of(hex)
                .filter(digits -> digits.matches("[0-9a-f]{32}") && !digits.matches("0+"))
                .map(digits -> digits.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"));
    }

    /** On Jetson, NVML leaves out the "GPU-" that other sources put in front. */
    public static boolean sameUuid(String one, @Nullable String other) {
        return other != null && one.replaceFirst("^GPU-", "").equalsIgnoreCase(other.replaceFirst("^GPU-", ""));
    }
}
