package io.gpuinventory.image.verdict;

import java.util.Arrays;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a file's GPU code means for its image, by the file's name. The first that matches holds. */
public enum LibraryRole {
    /** Tools that have kernels, and run no workload. */
    PROFILER(
            "(?i).*(/(nsight[^/]*|nsys[^/]*|compute-sanitizer|rocprof[^/]*)/.*|/lib(cupti|nvperf|pcsampling|checkpoint|sanitizer-|rocprof|roctracer)[^/]*|[.]a)"),

    /** Kernels that come with MPI or with the CUDA toolkit, and are not the application's. */
    STRAY(
            ".*/((lib(ucc|ucp|uct|ucx|ucm|hcoll|mpi|fabric)|(lib)?mca)([_-][^/]*)?[.]so[.0-9]*|cuda[^/]*/(extras|samples)/.*)"),
    /** It lets a driver run what was built with a newer CUDA, on some GPUs and driver branches. */
    FORWARD_COMPATIBILITY(".*/(cuda-)?compat/(lib[^/]*/)?libcuda[.]so[.0-9]*"),
    /** A framework's way to GPUs of any vendor, whose code we do not read. */
    PORTABLE_ENGINE(".*/libggml-(vulkan|opencl|sycl)[.]so[.0-9]*"),
    /** PyTorch without its GPU kernels. Beside it, an extension's kernels cannot be called. */
    CPU_ENGINE(".*/libtorch_cpu[.]so[.0-9]*"),
    /** A list of rocBLAS's kernels for one target, without which it aborts. hipBLASLt has such lists too. */
    TENSILE(".*/TensileLibrary(_lazy)?_gfx[0-9a-f]+(-xnack[+-])?[.](dat|yaml)"),

    /** A framework's own kernels, without which nothing runs. */
    ENGINE(
            ".*/(libtorch_(cuda|hip)(_cu)?|libggml-(cuda|hip)|libonnxruntime_providers_(cuda|rocm)|libtensorflow(_cc)?|_pywrap_tensorflow_internal)[.]so[.0-9]*"),

    /** A framework that compiles its kernels when it runs. Beside it, another file's kernels are not what runs the workload. */
    COMPILING_ENGINE(".*/((jaxlib|jax_plugins|jax_(cuda|rocm)[^/]*)/.*|libOpenMM(CUDA|HIP|OpenCL))[.]so[.0-9]*"),
    /** A library that compiles most of its kernels when it runs, and may or may not be what runs the workload. */
    COMPILER(".*/(cupy(_backends)?|triton)/.*[.]so[.0-9]*"),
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

    private static final Pattern IN_A_PYTHON_PACKAGE =
            Pattern.compile(".*/(?:site|dist)-packages/(.*)", Pattern.DOTALL);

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
                && Set.of(
                                TENSILE,
                                ENGINE,
                                COMPILING_ENGINE,
                                COMPILER,
                                TOOLKIT,
                                FORWARD_COMPATIBILITY,
                                PORTABLE_ENGINE,
                                CPU_ENGINE)
                        .contains(of(path));
    }

    /**
     * Copies of one library have the same, whatever their folder, their version and their vendor. Nearly every Python
     * extension is named _C, so its package is part of its name.
     */
    static String family(String path) {
        return (of(path) == OTHER ? shortName(path) : path.substring(path.lastIndexOf('/') + 1))
                .replaceFirst("(-[0-9a-f]{8}|[.]cpython-[^/.]*|[.]abi3|_(cuda|rocm)[0-9]+[^/.]*)?[.]so[.0-9]*$", "")
                .replaceFirst("^(libtorch|libggml|libonnxruntime)[-_].*(cuda|hip|rocm)(_cu)?$", "$1");
    }

    /** As little of a path as tells a person which file it is. */
    static String shortName(String path) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (name.startsWith("lib")) {
            return name;
        }
        Matcher packaged = IN_A_PYTHON_PACKAGE.matcher(path);
        if (packaged.matches()) {
            return packaged.group(1);
        }
        return name.startsWith("_") ? path.substring(path.lastIndexOf('/', path.lastIndexOf('/') - 1) + 1) : name;
    }

    /** By the names that such extensions have. Other kernels, such as CTranslate2's, run without PyTorch. */
    static boolean extendsPyTorch(String path) {
        return path.matches("(?s).*/(libbitsandbytes[^/]*|[^/]*(_C|_cuda)[.][^/]*)");
    }

    static boolean inAPythonPackage(String path) {
        return IN_A_PYTHON_PACKAGE.matcher(path).matches();
    }
}
