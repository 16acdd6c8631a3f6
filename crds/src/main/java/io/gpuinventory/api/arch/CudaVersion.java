package io.gpuinventory.api.arch;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public record CudaVersion(int major, int minor) implements Comparable<CudaVersion> {
    /** 12, 12.8, 12.8.1 or v12.8. */
    public static final String SYNTAX = "v?([1-9][0-9]?)(?:[.]([0-9]{1,2}))?(?:[.][0-9]{1,4})?";

    private static final Pattern TEXT = Pattern.compile(SYNTAX, Pattern.CASE_INSENSITIVE);

    public static Optional<CudaVersion> parse(String text) {
        Matcher version = TEXT.matcher(text.strip());
        return version.matches()
                ? Optional.of(new CudaVersion(
                        Integer.parseInt(version.group(1)),
                        Integer.parseInt(requireNonNullElse(version.group(2), "0"))))
                : Optional.empty();
    }

    /** From the driver's integer, where 13020 is 13.2. */
    public static Optional<CudaVersion> ofLevel(long level) {
        return parse(level / 1000 + "." + level % 1000 / 10);
    }

    public int level() {
        return major * 1000 + minor * 10;
    }

    @Override
    public int compareTo(CudaVersion other) {
        return Integer.compare(level(), other.level());
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
