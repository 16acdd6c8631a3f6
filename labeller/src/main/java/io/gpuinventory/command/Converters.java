package io.gpuinventory.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.assess.WorkloadUser;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of flags, and says what to write where it cannot. */
final class Converters {
    private Converters() {}

    static <T> T orRefuse(Optional<T> value, String text, String expected) {
        return value.orElseThrow(
                () -> new TypeConversionException("'" + PlainText.line(text, 60) + "' is not " + expected));
    }

    static final class ToUser implements ITypeConverter<WorkloadUser> {
        @Override
        public WorkloadUser convert(String text) {
            return orRefuse(WorkloadUser.parse(text), text, "UID:GID[,GID...] in numbers, such as 1000:1000,109");
        }
    }

    static final class ToArch implements ITypeConverter<GpuArch> {
        @Override
        public GpuArch convert(String text) {
            return orRefuse(GpuArch.parse(text), text, "an architecture such as gfx1036");
        }
    }

    static final class ToMemory implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return orRefuse(
                    MemorySize.parse(text).filter(bytes -> bytes > 0), text, "an amount of memory such as 16Gi or 24G");
        }
    }

    static final class ToTimeout implements ITypeConverter<Duration> {
        private static final Pattern TEXT = Pattern.compile("([0-9]{1,7}(?:\\.[0-9]{1,3})?) *(ms|s|m|h)?");
        private static final Map<String, Integer> MILLIS = Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000);

        @Override
        public Duration convert(String text) {
            Optional<Duration> timeout = Optional.of(TEXT.matcher(text.strip().toLowerCase(Locale.ROOT)))
                    .filter(Matcher::matches)
                    .map(parts -> Duration.ofMillis((long) (Double.parseDouble(parts.group(1))
                            * requireNonNull(MILLIS.get(requireNonNullElse(parts.group(2), "s"))))));
            return orRefuse(timeout.filter(time -> !time.isZero()), text, "a time such as 60s or 2m");
        }
    }

    static final class ToInterval implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return orRefuse(
                    Optional.of(new ToTimeout().convert(text))
                            .filter(time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofHours(1)) <= 0),
                    text,
                    "between 1s and 1h");
        }
    }
}
