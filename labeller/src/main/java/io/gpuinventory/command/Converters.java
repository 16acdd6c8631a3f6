package io.gpuinventory.command;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.assess.WorkloadUser;
import io.gpuinventory.terminal.Durations;
import java.time.Duration;
import java.util.Optional;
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

    static final class ToInterval implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return orRefuse(
                    Optional.of(new Durations().convert(text))
                            .filter(time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofHours(1)) <= 0),
                    text,
                    "between 1s and 1h");
        }
    }
}
