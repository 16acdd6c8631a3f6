package io.gpuinventory.image.code;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The GPU code of one file.
 *
 * @param units those with the same targets as one
 * @param cuda what it was built with, as far as it shows; a major version alone is given as its first release
 * @param unread why some of it could not be read; null if all could
 * @param kernel whether it is a single target's kernel in a file of its own, as a cubin is
 * @param linksACompiler whether it has no GPU code, and names NVRTC or HIPRTC among its libraries
 */
public record FileCode(
        List<Unit> units, @Nullable String cuda, @Nullable String unread, boolean kernel, boolean linksACompiler) {
    /** AMD's portable code, which the runtime compiles for any GPU. */
    public static final String SPIRV = "amdgcnspirv";

    /** For a file that matters by its name alone. */
    public static final FileCode NONE = new FileCode(List.of(), null, null, false, false);

    /** What one source file was compiled to: a fat binary, or an offload bundle. */
    public record Unit(List<String> targets, int count, long bytes) {}

    public static FileCode unread(String why) {
        return new FileCode(List.of(), null, why, false, false);
    }

    static FileCode kernel(String target) {
        return new FileCode(List.of(new Unit(List.of(target), 1, 1)), null, null, true, false);
    }

    /** NVIDIA's by their level, cubins first. */
    public static List<String> sorted(Collection<String> targets) {
        return targets.stream()
                .distinct()
                .sorted(Comparator.comparing(
                                (String name) -> name.startsWith("sm_") ? 0 : name.startsWith("compute_") ? 1 : 2)
                        .thenComparing(name -> name.startsWith("gfx")
                                ? name.replaceFirst("-.*", "").length()
                                : name.replaceFirst("[af]$", "").length())
                        .thenComparing(name -> name))
                .toList();
    }

    public List<String> targets() {
        return sorted(units.stream().flatMap(unit -> unit.targets().stream()).toList());
    }

    /** Roughly what it takes in memory. */
    public long weight() {
        return 100
                + units.stream()
                        .mapToLong(unit -> 50 + 8L * unit.targets().size())
                        .sum();
    }
}
