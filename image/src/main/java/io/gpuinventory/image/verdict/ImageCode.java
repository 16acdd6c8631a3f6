package io.gpuinventory.image.verdict;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.code.FileCode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The GPU code of a whole image, and its verdict for any GPU. A wrong CannotRun is the worst answer, so any doubt makes it Unknown. */
public final class ImageCode {
    private static final String ASK_THE_AUTHOR = "Try it on such a GPU. For a GpuProfile, give builtFor yourself.";

    /**
     * @param why in words, without the files
     * @param files those that decide, or that lack the GPU
     * @param remedy what the image's author can do; null where nothing is needed
     */
    public record ArchVerdict(
            ImageVerdict verdict,
            String why,
            List<String> files,
            @Nullable String remedy) {
        /** With the names of the first few files. */
        public String describe() {
            List<String> names = files.stream()
                    .map(path -> PlainText.line(path.endsWith("*") ? path : LibraryRole.shortName(path), 80))
                    .distinct()
                    .toList();
            return (why + " " + PlainText.firstFew(names)).strip();
        }
    }

    private record Best(String path, CodeGroup.Fit fit) {
        boolean lacks() {
            return fit == CodeGroup.Fit.LACKS;
        }

        boolean wanting() {
            return fit.compareTo(CodeGroup.Fit.GAPS) >= 0;
        }
    }

    private final ImageContents contents;
    private final ImageEnvironment environment;
    private final List<CodeGroup> engines;

    public ImageCode(Map<String, FileCode> files, ImageEnvironment environment) {
        this.environment = environment;
        contents = new ImageContents(files, environment.cuda());
        List<CodeGroup> known = contents.parts(LibraryRole.ENGINE);
        boolean unjudgedEngine = !contents.paths(LibraryRole.COMPILING_ENGINE).isEmpty()
                || !contents.paths(LibraryRole.PORTABLE_ENGINE).isEmpty();
        engines = !known.isEmpty() || unjudgedEngine
                ? known
                : contents.parts(LibraryRole.OTHER).stream()
                        .filter(part -> contents.paths(LibraryRole.CPU_ENGINE).isEmpty()
                                || !LibraryRole.extendsPyTorch(part.path()))
                        .toList();
    }

    /** @param driver the newest CUDA that the driver supports */
    public ArchVerdict judge(GpuArch gpu, CudaVersion driver) {
        if (engines.isEmpty()) {
            return undecided();
        }
        List<Best> own = best(engines, gpu, driver);
        List<String> lacking = lacking(gpu, driver);
        if (!lacking.isEmpty()) {
            return cannotRun(gpu, driver, lacking);
        }
        List<Best> otherInstalls = installsThatLack(gpu, driver);
        if (!otherInstalls.isEmpty()) {
            return new ArchVerdict(
                    ImageVerdict.PARTIAL,
                    "another copy has code, but Python may load one that has none:",
                    paths(otherInstalls),
                    "Remove the copy that you do not use, or set VIRTUAL_ENV to the one that you do.");
        }
        List<Best> wanting =
                best(contents.parts, gpu, driver).stream().filter(Best::wanting).toList();
        if (!wanting.isEmpty()) {
            return new ArchVerdict(
                    ImageVerdict.PARTIAL,
                    "all or some code is missing in",
                    paths(wanting),
                    "No action is needed if your program does not call these files. Otherwise: " + rebuild(gpu));
        }
        List<Best> natives =
                own.stream().filter(each -> each.fit() == CodeGroup.Fit.NATIVE).toList();
        return natives.isEmpty()
                ? new ArchVerdict(
                        ImageVerdict.JIT,
                        "the driver must compile",
                        paths(own),
                        "No action is needed if the first start may take minutes. Otherwise: " + rebuild(gpu))
                : new ArchVerdict(ImageVerdict.HAS_CODE, "has code in", paths(natives), null);
    }

    /** What may keep the image from starting on an NVIDIA driver, whatever code it has. */
    public Optional<String> warning(CudaVersion driver) {
        return driver.equals(RunsWhere.NEW_ENOUGH) ? Optional.empty() : environment.unmetRequirement(driver);
    }

    /** The CUDA of the deciding files. Of copies for several major versions, the oldest is all that a driver needs. Only files with PTX show the minor one. */
    public Optional<CudaVersion> cuda() {
        return (engines.isEmpty() ? contents.parts : engines)
                .stream()
                        .filter(part -> part.concerns(new Sm(9, 0)))
                        .flatMap(part -> Stream.ofNullable(part.cuda()))
                        .min(Comparator.comparingInt(CudaVersion::major).thenComparing(Comparator.reverseOrder()));
    }

    /** Whether it carries cuda-compat, with which a driver that is too old may do. */
    public boolean hasCudaCompat() {
        return !contents.paths(LibraryRole.FORWARD_COMPATIBILITY).isEmpty();
    }

    /** Why each file that may hold more code could not be read. */
    public Map<String, String> unread() {
        return contents.unread;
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
        return !engines.isEmpty() && doubt().isEmpty() && overrideTarget().isEmpty();
    }

    List<BuildTarget> decidingTargets() {
        return engines.stream()
                .flatMap(part -> part.units().stream())
                .flatMap(unit -> unit.targets().stream())
                .distinct()
                .toList();
    }

    /** The files for whose sake the GPU is of no use: every engine, or else a BLAS. */
    private List<String> lacking(GpuArch gpu, CudaVersion driver) {
        List<Best> own = best(engines, gpu, driver);
        if (own.stream().allMatch(Best::lacks)) {
            return own.isEmpty() ? decidingFiles() : paths(own);
        }
        return paths(best(contents.parts(LibraryRole.BLAS), gpu, driver).stream()
                .filter(Best::lacks)
                .toList());
    }

    /** A program picks among the copies that it ships, as ollama does. Python loads that of one environment. */
    private List<Best> installsThatLack(GpuArch gpu, CudaVersion driver) {
        Predicate<CodeGroup> active = part ->
                environment.pythonEnvironment().filter(part.path()::startsWith).isPresent();
        Stream<CodeGroup> forCpus = contents.paths(LibraryRole.CPU_ENGINE).stream()
                .map(path -> new CodeGroup(
                        path, LibraryRole.CPU_ENGINE, LibraryRole.family("libtorch_cuda.so"), List.of(), null));
        return Stream.concat(contents.parts(LibraryRole.ENGINE).stream(), forCpus)
                .collect(groupingBy(CodeGroup::family, TreeMap::new, toList()))
                .values()
                .stream()
                .filter(copies -> copies.stream().anyMatch(copy -> copy.fit(gpu, driver) != CodeGroup.Fit.LACKS))
                .flatMap(copies -> copies.stream()
                        .filter(
                                copies.stream().anyMatch(active)
                                        ? active
                                        : copy -> LibraryRole.inAPythonPackage(copy.path()))
                        .collect(groupingBy(
                                copy -> copy.path().replaceFirst("(?s)/(site|dist)-packages/.*|/[^/]*$", ""),
                                TreeMap::new,
                                toList()))
                        .values()
                        .stream())
                .filter(install -> install.stream().allMatch(copy -> copy.fit(gpu, driver) == CodeGroup.Fit.LACKS))
                .map(install -> new Best(install.get(0).path(), CodeGroup.Fit.LACKS))
                .toList();
    }

    private ArchVerdict undecided() {
        List<String> others = Stream.concat(
                        contents.parts.stream().map(CodeGroup::path), contents.paths(LibraryRole.STRAY).stream())
                .toList();
        return doubt().or(() -> Optional.of(contents.parts(LibraryRole.OTHER).stream()
                                .map(CodeGroup::path)
                                .toList())
                        .filter(kernels -> !kernels.isEmpty())
                        .map(kernels -> new ArchVerdict(
                                ImageVerdict.UNKNOWN,
                                "its PyTorch is for CPUs only, though there is GPU code in",
                                kernels,
                                "If it is meant for GPUs, install a build of PyTorch for CUDA or ROCm.")))
                .or(() -> unknown("kernels are compiled at run time by", contents.paths(LibraryRole.TOOLKIT)))
                .or(() -> unknown("there are only a vendor's libraries and tools:", others))
                .orElse(new ArchVerdict(ImageVerdict.NO_GPU_CODE, "no file has GPU code", List.of(), null));
    }

    private ArchVerdict cannotRun(GpuArch gpu, CudaVersion driver, List<String> lacking) {
        boolean driverAlone = lacking(gpu, RunsWhere.NEW_ENOUGH).isEmpty();
        return doubt().or(() -> driverAlone
                        ? unknown(
                                "a driver for CUDA " + driver + " is too old, unless this GPU can use the image's",
                                contents.paths(LibraryRole.FORWARD_COMPATIBILITY))
                        : Optional.empty())
                .or(() -> overrideTarget()
                        .filter(target -> gpu.match(sm -> false, gfx -> gfx.major() == target.major()))
                        .flatMap(target ->
                                unknown("HSA_OVERRIDE_GFX_VERSION makes it try the " + target + " code of", lacking)))
                .orElse(
                        driverAlone
                                ? new ArchVerdict(
                                        ImageVerdict.CANNOT_RUN,
                                        "a driver for CUDA " + driver + " is too old for",
                                        lacking,
                                        "Upgrade the node's driver, or use a build for CUDA " + driver + " or older.")
                                : new ArchVerdict(
                                        ImageVerdict.CANNOT_RUN, "there is no code for it in", lacking, rebuild(gpu)));
    }

    /** Code that we have not read, or that is compiled later, may serve any GPU. PyTorch brings Triton, and cannot run on it alone. */
    private Optional<ArchVerdict> doubt() {
        return unknown("could not read all of", List.copyOf(unread().keySet()))
                .or(() -> unknown("it may run on any GPU through", contents.paths(LibraryRole.PORTABLE_ENGINE)))
                .or(() -> unknown(
                                "kernels are compiled at run time by",
                                Stream.of(LibraryRole.COMPILING_ENGINE, LibraryRole.COMPILER)
                                        .flatMap(role -> contents.paths(role).stream())
                                        .toList())
                        .filter(any -> contents.parts(LibraryRole.ENGINE).isEmpty()));
    }

    /** Only where the image has code for it. */
    private Optional<Gfx> overrideTarget() {
        return environment
                .overrideTarget()
                .filter(target -> lacking(target, RunsWhere.NEW_ENOUGH).isEmpty());
    }

    private static Optional<ArchVerdict> unknown(String why, List<String> files) {
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of(new ArchVerdict(ImageVerdict.UNKNOWN, why, files, ASK_THE_AUTHOR));
    }

    private static String rebuild(GpuArch gpu) {
        return gpu.match(
                sm ->
                        "Use a build that has this architecture, or add it to TORCH_CUDA_ARCH_LIST or CMAKE_CUDA_ARCHITECTURES and build again.",
                gfx ->
                        "Use a ROCm build that has this architecture, or add it to PYTORCH_ROCM_ARCH or GPU_TARGETS and build again.");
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
}
