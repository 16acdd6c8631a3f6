package io.gpuinventory.api.arch;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An NVIDIA compute capability. Families and features are from the CUDA programming guide. */
public record Sm(int major, int minor) implements GpuArch, Comparable<Sm> {
    private static final Pattern NAME = Pattern.compile("sm_?([1-9][0-9]?)([0-9])|([1-9][0-9]?)\\.([0-9])");

    public static Optional<Sm> parse(String lowerCase) {
        Matcher name = NAME.matcher(lowerCase);
        if (!name.matches()) {
            return Optional.empty();
        }
        int first = name.group(1) != null ? 1 : 3;
        return Optional.of(new Sm(Integer.parseInt(name.group(first)), Integer.parseInt(name.group(first + 1))));
    }

    /** Empty for numbers that no name can spell. */
    public static Optional<Sm> of(long major, long minor) {
        return parse(major + "." + minor);
    }

    /** 90 for sm_90. */
    public int level() {
        return major * 10 + minor;
    }

    /** As PyTorch spells it. */
    public String dotted() {
        return major + "." + minor;
    }

    @Override
    public Optional<String> family() {
        return Optional.ofNullable(
                switch (major) {
                    case 3 -> "kepler";
                    case 5 -> "maxwell";
                    case 6 -> "pascal";
                    case 7 -> minor < 5 ? "volta" : "turing";
                    case 8 -> minor < 9 ? "ampere" : "ada-lovelace";
                    case 9 -> "hopper";
                    case 10 -> minor < 7 ? "blackwell" : "rubin";
                    case 11, 12 -> "blackwell";
                    default -> null;
                });
    }

    @Override
    public List<String> features() {
        int count = level() >= 100 ? 3 : level() >= 89 ? 2 : level() >= 80 ? 1 : 0;
        return FEATURES.subList(0, count);
    }

    /** The last CUDA that builds for it; empty while every release does. */
    public Optional<CudaVersion> lastCuda() {
        return level() >= 75
                ? Optional.empty()
                : Optional.of(major < 5 ? new CudaVersion(11, 8) : new CudaVersion(12, 9));
    }

    /** The first CUDA that builds for it, from NVIDIA's release notes; empty where every one in use does, or we do not know. */
    public Optional<CudaVersion> firstCuda() {
        return Optional.ofNullable(
                switch (level()) {
                    case 75 -> new CudaVersion(10, 0);
                    case 80 -> new CudaVersion(11, 0);
                    case 86 -> new CudaVersion(11, 1);
                    case 87 -> new CudaVersion(11, 4);
                    case 89, 90 -> new CudaVersion(11, 8);
                    case 100, 101, 120 -> new CudaVersion(12, 8);
                    case 103, 121 -> new CudaVersion(12, 9);
                    case 88, 110 -> new CudaVersion(13, 0);
                    default -> null;
                });
    }

    public int schedulersPerSm() {
        return level() == 60 ? 2 : 4;
    }

    @Override
    public int compareTo(Sm other) {
        return Integer.compare(level(), other.level());
    }

    @Override
    public String toString() {
        return "sm_" + level();
    }

    @Override
    public <T> T match(Function<Sm, T> nvidia, Function<Gfx, T> amd) {
        return nvidia.apply(this);
    }
}
