package io.gpuinventory.image.verdict;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an image's environment variables say about GPUs. */
public record ImageEnvironment(Map<String, String> variables) {
    public static final ImageEnvironment NONE = new ImageEnvironment(Map.of());

    private static final Pattern CUDA_CLAUSE = Pattern.compile("cuda(!=|<=|>=|=|<|>)([0-9.]{1,12})");

    /** @param assignments each as NAME=VALUE; the last of a name holds */
    public static ImageEnvironment of(List<String> assignments) {
        return new ImageEnvironment(assignments.stream()
                .map(text -> text.split("=", 2))
                .filter(parts -> parts.length == 2)
                .collect(toMap(parts -> parts[0], parts -> parts[1].strip(), (first, last) -> last, TreeMap::new)));
    }

    /** For files that do not show their own. */
    Optional<CudaVersion> cuda() {
        return variable("CUDA_VERSION").flatMap(CudaVersion::parse);
    }

    /** The folder of the Python environment that the image activates, with a slash at its end. */
    Optional<String> pythonEnvironment() {
        return variable("VIRTUAL_ENV")
                .or(() -> variable("CONDA_PREFIX"))
                .map(folder -> folder.replaceFirst("/*$", "/"));
    }

    /** The target that ROCm takes every GPU for. 9.0.10 is gfx90a. */
    Optional<Gfx> overrideTarget() {
        return variable("HSA_OVERRIDE_GFX_VERSION")
                .filter(version -> version.matches("[0-9]{1,2}([.][0-9]{1,2}){2}"))
                .flatMap(version -> Gfx.ofTargetVersion(Stream.of(version.split("[.]"))
                        .mapToLong(Long::parseLong)
                        .reduce(0, (high, low) -> high * 100 + low)));
    }

    /** Only some modes of NVIDIA's runtime check these, and they may let a GPU through by its brand. So this is never a verdict. */
    Optional<String> unmetRequirement(CudaVersion driver) {
        if (variable("NVIDIA_DISABLE_REQUIRE")
                .filter(value -> value.matches("(?i)1|t|true"))
                .isPresent()) {
            return Optional.empty();
        }
        var requirements = new TreeMap<>(variables);
        requirements
                .keySet()
                .removeIf(name -> !name.startsWith("NVIDIA_REQUIRE_") || name.startsWith("NVIDIA_REQUIRE_JETPACK"));
        cuda().ifPresent(version -> requirements.putIfAbsent("NVIDIA_REQUIRE_CUDA", "cuda>=" + version));
        return requirements.values().stream()
                .flatMap(requirement -> unmetClause(requirement, driver).stream())
                .findFirst()
                .map(clause -> "The image requires " + clause
                        + ", so NVIDIA's container runtime may refuse to start it on a driver for CUDA " + driver
                        + ". NVIDIA_DISABLE_REQUIRE=1 turns that check off.");
    }

    /** Spaces separate alternatives, and commas the clauses of one. */
    private static Optional<String> unmetClause(String requirement, CudaVersion driver) {
        List<Optional<String>> alternatives = Stream.of(requirement.split(" +"))
                .filter(alternative -> CUDA_CLAUSE.matcher(alternative).find())
                .map(alternative -> Stream.of(alternative.split(","))
                        .filter(clause -> !holds(clause, driver))
                        .findFirst())
                .toList();
        return alternatives.isEmpty() || alternatives.contains(Optional.empty())
                ? Optional.empty()
                : alternatives.get(0);
    }

    /** One that is not about CUDA cannot be judged here, and counts as met. */
    private static boolean holds(String clause, CudaVersion driver) {
        Matcher parts = CUDA_CLAUSE.matcher(clause);
        return !parts.matches()
                || CudaVersion.parse(parts.group(2))
                        .map(driver::compareTo)
                        .map(order -> switch (parts.group(1)) {
                            case "!=" -> order != 0;
                            case "<=" -> order <= 0;
                            case ">=" -> order >= 0;
                            case "<" -> order < 0;
                            case ">" -> order > 0;
                            default -> order == 0;
                        })
                        .orElse(true);
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
    }
}
