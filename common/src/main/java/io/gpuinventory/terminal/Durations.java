package io.gpuinventory.terminal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a flag's length of time: 500ms, 60s, 2m, 12h or 3d. A bare number is seconds. */
public final class Durations implements ITypeConverter<Duration> {
    private static final Pattern TEXT = Pattern.compile("([0-9]{1,7}(?:\\.[0-9]{1,3})?) *(ms|s|m|h|d)?");
    private static final Map<String, Integer> MILLIS =
            Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);

    @Override
    public Duration convert(String text) {
        return parse(text).filter(time -> !time.isZero()).orElseThrow(() -> refusal(text));
    }

    /** For a wait that may be left out. */
    public static final class OrZero implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return parse(text).orElseThrow(() -> refusal(text));
        }
    }

    private static Optional<Duration> parse(String text) {
        return Optional.of(TEXT.matcher(text.strip().toLowerCase(Locale.ROOT)))
                .filter(Matcher::matches)
                .map(parts -> Duration.ofMillis((long) (Double.parseDouble(parts.group(1))
                        * requireNonNull(MILLIS.get(requireNonNullElse(parts.group(2), "s"))))));
    }

    private static TypeConversionException refusal(String text) {
        return new TypeConversionException("'" + PlainText.line(text, 60) + "' is not a time such as 60s or 2m");
    }
}
