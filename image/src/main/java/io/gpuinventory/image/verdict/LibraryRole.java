package io.gpuinventory.image.verdict;

import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;

/** What a file's GPU code means for its image, by the file's name. The first that matches holds. */
public enum LibraryRole {
    /** Tools that have kernels, and run no workload. */
    PROFILER(
            "(?i).*(/(nsight[^/]*|nsys[^/]*|compute-sanitizer|rocprof[^/]*)/.*|/lib(cupti|nvperf|pcsampling|checkpoint|sanitizer-|rocprof|roctracer)[^/]*|[.]a)"),

    /** A list of rocBLAS's kernels for one target, without which it aborts. hipBLASLt has such lists too. */
    TENSILE(".*/TensileLibrary(_lazy)?_gfx[0-9a-f]+(-xnack[+-])?[.](dat|yaml)"),

    /** A framework's own kernels, without which nothing runs. */
    ENGINE(
            ".*/(libtorch_(cuda|hip)(_cu)?|libggml-(cuda|hip)|libonnxruntime_providers_(cuda|rocm)|libtensorflow(_cc)?|_pywrap_tensorflow_internal)[.]so[.0-9]*"),

    /** It compiles most of its kernels when it runs. */
    COMPILER(".*/(cupy(_backends)?|jaxlib|jax_plugins|jax_(cuda|rocm)[^/]*|triton)/.*[.]so[.0-9]*"),

    /** The vendor's run-time compiler, which most images have whether they use it or not. */
    TOOLKIT(".*/lib(nvrtc|hiprtc)[^/]*[.]so[.0-9]*"),

    /** An engine is no better than this. */
    BLAS(".*/lib(cublas|rocblas)(-[0-9a-f]+)?[.]so[.0-9]*"),

    /** A vendor's own, which chooses its kernels for each GPU. */
    VENDOR(
            "(?i).*/lib(cu(blas|dnn|fft|rand|solver|sparse|tensor|file|dss|da[.])|nccl|npp|nv(jpeg|infer|shmem|comp|idia|cuvid|optix|blas)|roc|hip|miopen|rccl|amdhip|hsa-|migraphx|aotriton)[^/]*"
                    + "|.*/(rocblas|hipblaslt|hipsparselt|miopen|rocfft|aotriton[.]images|amdgcn)/.*"),

    OTHER(".*");

    private static final Pattern CHEAP_TEST = Pattern.compile("[.]so|/TensileLibrary");

    private final Pattern paths;

    LibraryRole(String paths) {
        this.paths = Pattern.compile(paths, Pattern.DOTALL);
    }

    public static LibraryRole of(String path) {
        String rooted = "/" + path;
        return Arrays.stream(values())
                .filter(role -> role.paths.matcher(rooted).matches())
                .findFirst()
                .orElseThrow();
    }

    /** Whether a file of this name says something even if no code is found in it. It is asked of every file. */
    public static boolean mattersByName(String path) {
        return CHEAP_TEST.matcher(path).find(Math.max(0, path.lastIndexOf('/')))
                && Set.of(TENSILE, ENGINE, COMPILER, TOOLKIT).contains(of(path));
    }

    /** Copies of one library have the same, whatever their folder, their version and their vendor. */
    static String family(String path) {
        return path.substring(path.lastIndexOf('/') + 1)
                .replaceFirst("(-[0-9a-f]{8})?[.]so[.0-9]*$", "")
                .replaceFirst("^(libtorch|libggml|libonnxruntime)[-_].*(cuda|hip|rocm)(_cu)?$", "$1");
    }
}
