package io.gpuinventory.image.verdict;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.code.FileCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The GPU code of a whole image, and its verdict for any GPU. */
public final class ImageCode {
    private static final Pattern TENSILE_TARGET = Pattern.compile(".*_(gfx[0-9a-f]+)[^/]*", Pattern.DOTALL);

    /**
     * @param why in words, without the files
     * @param files those that decide, or that lack the GPU
     */
    public record ArchVerdict(ImageVerdict verdict, String why, List<String> files) {
        /** With the names of the first few files. */
        public String describe() {
            List<String> names = files.stream()
                    .map(path ->
                            PlainText.line(path.endsWith("*") ? path : path.substring(path.lastIndexOf('/') + 1), 80))
                    .distinct()
                    .toList();
            return (why + " " + PlainText.firstFew(names)).strip();
        }
    }

    private final List<CodeGroup> parts = new ArrayList<>();
    private final List<CodeGroup> engines;
    private final List<String> compilers = new ArrayList<>();
    private final Map<String, String> unread = new TreeMap<>();

    /** @param declaredCuda what the image says of itself, for files that do not show theirs */
    public ImageCode(Map<String, FileCode> files, Optional<CudaVersion> declaredCuda) {
        var kernels = new TreeMap<String, Set<String>>();
        var lists = new TreeMap<String, Set<String>>();
        files.forEach((path, code) -> {
            LibraryRole role = LibraryRole.of(path);
            String folder = path.substring(0, path.lastIndexOf('/') + 1);
            if (role != LibraryRole.PROFILER && code.unread() != null) {
                unread.put(path, code.unread());
            }
            if (role == LibraryRole.COMPILER || role == LibraryRole.TOOLKIT) {
                compilers.add(path);
            } else if (role == LibraryRole.TENSILE) {
                lists.computeIfAbsent(folder, absent -> new HashSet<>())
                        .add(TENSILE_TARGET.matcher(path).replaceFirst("$1"));
            } else if (role != LibraryRole.PROFILER
                    && (code.kernel() || path.endsWith(".co") || path.endsWith(".hsaco"))) {
                // Such files often lie in a folder for each target.
                kernels.computeIfAbsent(
                                folder.replaceFirst("(?<![^/])(amd-)?(sm_?|gfx)[0-9][^/]*/.*", ""),
                                absent -> new HashSet<>())
                        .addAll(code.targets());
            } else if (role != LibraryRole.PROFILER && !code.units().isEmpty()) {
                parts.add(new CodeGroup(
                        path,
                        role,
                        LibraryRole.family(path),
                        code.units().stream()
                                .map(unit -> CodeGroup.CodeUnit.of(unit.targets(), unit.bytes()))
                                .toList(),
                        Optional.ofNullable(code.cuda())
                                .flatMap(CudaVersion::parse)
                                .or(() -> declaredCuda)
                                .orElse(null)));
            }
        });
        lists.forEach((folder, targets) -> parts.add(ofFolder(
                folder,
                folder.contains("rocblas/") ? LibraryRole.BLAS : LibraryRole.VENDOR,
                "Tensile " + folder.contains("rocblas/"),
                targets,
                null)));
        kernels.forEach((folder, targets) -> {
            if (!lists.containsKey(folder) && !targets.isEmpty()) {
                parts.add(ofFolder(
                        folder,
                        LibraryRole.of(folder + "kernel") == LibraryRole.VENDOR
                                ? LibraryRole.VENDOR
                                : LibraryRole.OTHER,
                        folder,
                        targets,
                        declaredCuda.orElse(null)));
            }
        });
        LibraryRole deciding = parts.stream().anyMatch(part -> part.role() == LibraryRole.ENGINE)
                ? LibraryRole.ENGINE
                : LibraryRole.OTHER;
        engines = parts.stream().filter(part -> part.role() == deciding).toList();
    }

    /** @param driver the newest CUDA that the driver supports */
    public ArchVerdict judge(GpuArch gpu, CudaVersion driver) {
        if (engines.isEmpty()) {
            return undecided();
        }
        List<Best> own = best(engines, gpu, driver);
        List<Best> blas =
                best(
                                parts.stream()
                                        .filter(part -> part.role() == LibraryRole.BLAS)
                                        .toList(),
                                gpu,
                                driver)
                        .stream()
                        .filter(Best::lacks)
                        .toList();
        if (own.stream().allMatch(Best::lacks) || !blas.isEmpty()) {
            return cannotRun(
                    gpu,
                    driver,
                    own.isEmpty()
                            ? engines.stream().map(CodeGroup::path).toList()
                            : paths(own.stream().allMatch(Best::lacks) ? own : blas));
        }
        List<Best> wanting = best(parts, gpu, driver).stream()
                .filter(each -> each.fit().compareTo(CodeGroup.Fit.GAPS) >= 0)
                .toList();
        if (!wanting.isEmpty()) {
            return new ArchVerdict(ImageVerdict.PARTIAL, "all or some code is missing in", paths(wanting));
        }
        List<Best> natives =
                own.stream().filter(each -> each.fit() == CodeGroup.Fit.NATIVE).toList();
        return natives.isEmpty()
                ? new ArchVerdict(ImageVerdict.JIT, "the driver must compile", paths(own))
                : new ArchVerdict(ImageVerdict.HAS_CODE, "has code in", paths(natives));
    }

    /** The CUDA of the deciding files. Of copies for several major versions, the oldest is all that a driver needs. Only files with PTX show the minor one. */
    public Optional<CudaVersion> cuda() {
        return (engines.isEmpty() ? parts : engines)
                .stream()
                        .filter(part -> part.concerns(new Sm(9, 0)))
                        .flatMap(part -> Stream.ofNullable(part.cuda()))
                        .min(Comparator.comparingInt(CudaVersion::major).thenComparing(Comparator.reverseOrder()));
    }

    /** Why each file that may hold more code could not be read. */
    public Map<String, String> unread() {
        return unread;
    }

    public List<String> decidingFiles() {
        return engines.stream().map(CodeGroup::path).toList();
    }

    /** The verdict for every GPU, where no file decides. */
    public Optional<ArchVerdict> forEveryGpu() {
        return engines.isEmpty() ? Optional.of(undecided()) : Optional.empty();
    }

    /** Whether a GPU for which nothing was found certainly cannot run it. */
    public boolean conclusive() {
        return unread.isEmpty()
                && !engines.isEmpty()
                && (engines.get(0).role() == LibraryRole.ENGINE
                        || compilers.stream().noneMatch(path -> LibraryRole.of(path) == LibraryRole.COMPILER));
    }

    List<BuildTarget> decidingTargets() {
        return engines.stream()
                .flatMap(part -> part.units().stream())
                .flatMap(unit -> unit.targets().stream())
                .distinct()
                .toList();
    }

    private ArchVerdict undecided() {
        if (!unread.isEmpty()) {
            return incomplete();
        }
        if (!compilers.isEmpty()) {
            return compiledLater();
        }
        return parts.isEmpty()
                ? new ArchVerdict(ImageVerdict.NO_GPU_CODE, "no file has GPU code", List.of())
                : new ArchVerdict(
                        ImageVerdict.UNKNOWN,
                        "there are only a vendor's libraries:",
                        parts.stream().map(CodeGroup::path).toList());
    }

    /** A small library beside JAX is not what runs the workload, so it cannot condemn the image. */
    private ArchVerdict cannotRun(GpuArch gpu, CudaVersion driver, List<String> lacking) {
        if (!conclusive()) {
            return unread.isEmpty() ? compiledLater() : incomplete();
        }
        boolean driverAlone = !driver.equals(RunsWhere.NEW_ENOUGH)
                && judge(gpu, RunsWhere.NEW_ENOUGH).verdict().hasCode();
        return new ArchVerdict(
                ImageVerdict.CANNOT_RUN,
                driverAlone ? "a driver for CUDA " + driver + " is too old for" : "there is no code for it in",
                lacking);
    }

    private ArchVerdict incomplete() {
        return new ArchVerdict(ImageVerdict.UNKNOWN, "not all could be read of", List.copyOf(unread.keySet()));
    }

    private ArchVerdict compiledLater() {
        return new ArchVerdict(ImageVerdict.UNKNOWN, "kernels are compiled at run time by", compilers);
    }

    private record Best(String path, CodeGroup.Fit fit) {
        boolean lacks() {
            return fit == CodeGroup.Fit.LACKS;
        }
    }

    /** Copies of one library are alternatives, and the best of them speaks. */
    private static List<Best> best(List<CodeGroup> among, GpuArch gpu, CudaVersion driver) {
        var byFamily = new LinkedHashMap<String, Best>();
        among.stream()
                .filter(part -> part.concerns(gpu))
                .forEach(part -> byFamily.merge(
                        part.family(),
                        new Best(part.path(), part.fit(gpu, driver)),
                        (one, other) -> other.fit().compareTo(one.fit()) < 0 ? other : one));
        return List.copyOf(byFamily.values());
    }

    private static List<String> paths(List<Best> all) {
        return all.stream().map(Best::path).toList();
    }

    private static CodeGroup ofFolder(
            String folder, LibraryRole role, String family, Set<String> targets, @Nullable CudaVersion cuda) {
        return new CodeGroup(folder + "*", role, family, List.of(CodeGroup.CodeUnit.of(List.copyOf(targets), 1)), cuda);
    }
}
