package io.gpuinventory.image.verdict;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.code.FileCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageCodeTest {
    /** Each file is "path: units", and each unit "bytes targets"; NAME=VALUE is a variable. All are of CUDA 12.8. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "libtorch_cuda.so: 100 sm_80 sm_90 compute_90|sm_86|99.0|HasCode",
                "libtorch_cuda.so: 100 sm_80 sm_90 compute_90|sm_120|12.8|Jit",
                "libtorch_cuda.so: 100 sm_80 sm_90 compute_90|sm_120|12.4|CannotRun",
                "libtorch_cuda.so: 100 sm_80 sm_90 compute_90|sm_90|12.0|HasCode",
                "libtorch_cuda.so: 100 sm_80 sm_90 compute_90|sm_90|11.8|CannotRun",
                "libtorch_cuda.so: 100 sm_80 sm_90a compute_90a|sm_120|99.0|CannotRun",
                "libtorch_cuda.so: 100 sm_80|gfx942|99.0|CannotRun",
                "libtorch_cuda.so: 100 sm_80; vllm.so: 100 sm_70 sm_80|sm_70|99.0|CannotRun",
                "libtorch_cuda.so: 100 sm_80 sm_90; fa3.so: 100 sm_90a|sm_80|99.0|Partial",
                "libtorch_cuda.so: 100 sm_80 sm_90, 50 sm_90a|sm_80|99.0|HasCode",
                "libtorch_cuda.so: 100 sm_80 sm_90, 50 sm_90|sm_80|99.0|Partial",
                "libtorch_cuda.so: 100 sm_90, 4 compute_52|sm_100|99.0|CannotRun",
                "libtorch_cuda.so: 100 sm_75; libcublasLt.so.12: 25 sm_75, 75 sm_90|sm_75|99.0|HasCode",
                "libtorch_cuda.so: 100 sm_70; libcublas.so.12: 100 sm_75|sm_70|99.0|CannotRun",
                "libtorch_cuda.so: 100 sm_70; libcupti.so.12: 100 sm_75|sm_70|99.0|HasCode",
                "v12/libggml-cuda.so: 100 sm_61; v13/libggml-cuda.so: 100 sm_120; libggml-hip.so: 100 gfx1100|sm_61|99.0|HasCode",
                "libtorch_hip.so: 100 gfx942 gfx1100; rocblas/library/TensileLibrary_lazy_gfx942.dat:|gfx1100|99.0|CannotRun",
                "libtorch_hip.so: 100 gfx942 gfx1100; rocblas/library/TensileLibrary_lazy_gfx942.dat:|gfx942|99.0|HasCode",
                "libtorch_hip.so: 100 gfx942 gfx1100; hipblaslt/library/TensileLibrary_lazy_gfx942.dat:|gfx1100|99.0|Partial",
                "app: 100 gfx11-generic|gfx1101|99.0|HasCode",
                "app: 100 amdgcnspirv|gfx1201|99.0|Jit",
                "app: 100 sm_80; libnvrtc.so.12:|sm_75|99.0|CannotRun",
                "app: 100 sm_80; jaxlib/xla.so:|sm_75|99.0|Unknown",
                "libnvrtc.so.12:|sm_75|99.0|Unknown",
                "libcublas.so.12: 100 sm_80|sm_70|99.0|Unknown",
                "cupy/cuda/cub.so: 100 sm_80|sm_70|99.0|Unknown",
                "libtorch_cuda.so: 100 sm_80; broken.jar: unread|sm_70|99.0|Unknown",
                "libtorch_cuda.so: 100 sm_80; broken.jar: unread|sm_80|99.0|HasCode",
                "broken.jar: unread|sm_80|99.0|Unknown",
                "libOpenMMCUDA.so:; ucc/libucc_ec_cuda.so: 100 sm_80|sm_70|99.0|Unknown",
                "libOpenMMCUDA.so:; vectorAdd: 100 sm_80|gfx942|99.0|Unknown",
                "libOpenMMCUDA.so:; vectorAdd: 100 sm_80|sm_80|99.0|Unknown",
                "libsimulate.so: compiles; vectorAdd: 100 sm_80|sm_70|99.0|Unknown",
                "libucc.so.1: 100 sm_80; cuda-12.8/extras/demo_suite/nbody: 100 sm_80|sm_70|99.0|Unknown",
                "app: 100 sm_70; ucc/libucc_ec_cuda.so: 100 sm_80|sm_70|99.0|HasCode",
                "libtorch_cpu.so:; libbitsandbytes_cuda128.so: 100 sm_80|sm_80|99.0|Unknown",
                "jaxlib/xla.so:; libbitsandbytes_cuda128.so: 100 sm_80|sm_80|99.0|Unknown",
                "libtorch_cpu.so:|sm_80|99.0|NoGpuCode",
                "libtorch_cpu.so:; libctranslate2.so: 100 sm_80|sm_80|99.0|HasCode",
                "cupy/cub.so:; libxgboost.so: 100 sm_80|sm_80|99.0|HasCode",
                "envs/ucx/libtorch_cuda.so: 100 sm_80|sm_80|99.0|HasCode",
                "site-packages/libtorch_cpu.so:; site-packages/libtorch_cuda.so: 100 sm_80|sm_80|99.0|HasCode",
                "VIRTUAL_ENV=/opt/venv; venv/site-packages/libtorch_cpu.so:; site-packages/libtorch_cuda.so: 100 sm_90|sm_90|99.0|Partial",
                "libtorch_cpu.so:; libtorch_cuda.so: 100 sm_80|sm_80|99.0|HasCode",
                "libtorch_cuda.so: 100 sm_90; site-packages/a/_C.so: 100 sm_90; site-packages/b/_C.so: 100 sm_80|sm_90|99.0|Partial",
                "venv/site-packages/libtorch_cuda.so: 100 sm_80; site-packages/libtorch_cuda.so: 100 sm_90|sm_90|99.0|Partial",
                "VIRTUAL_ENV=/opt/venv; venv/site-packages/libtorch_cuda.so: 100 sm_80; site-packages/libtorch_cuda.so: 100 sm_90|sm_90|99.0|Partial",
                "VIRTUAL_ENV=/opt/venv/; venv/site-packages/libtorch_cuda.so: 100 sm_80; site-packages/libtorch_cuda.so: 100 sm_90|sm_80|99.0|HasCode",
                "libtorch_cuda.so: 100 compute_80; cuda/compat/libcuda.so.570.1:|sm_90|12.4|Unknown",
                "libtorch_cuda.so: 100 sm_80; cuda/compat/libcuda.so.570.1:|sm_70|12.4|CannotRun",
                "libggml-cuda.so: 100 sm_80; libggml-vulkan.so:|gfx1100|99.0|Unknown",
                "libggml-vulkan.so:|gfx1100|99.0|Unknown",
                "HSA_OVERRIDE_GFX_VERSION=10.3.0; libtorch_hip.so: 100 gfx1030|gfx1031|99.0|Unknown",
                "HSA_OVERRIDE_GFX_VERSION=10.3.0; libtorch_hip.so: 100 gfx1030|gfx942|99.0|CannotRun",
                "HSA_OVERRIDE_GFX_VERSION=10.3.0; libtorch_hip.so: 100 gfx1100|gfx1031|99.0|CannotRun",
                "libtensorflow_cc.so.2:|sm_80|99.0|NoGpuCode"
            })
    void theVerdictRule(String files, String arch, String driver, String verdict) {
        assertThat(image(files)
                        .judge(
                                GpuArch.parse(arch).orElseThrow(),
                                CudaVersion.parse(driver).orElseThrow())
                        .verdict()
                        .id())
                .isEqualTo(verdict);
    }

    @Test
    void anExtensionIsNamedWithItsPackage() {
        ImageCode image = image(
                "libtorch_cuda.so: 100 sm_90; site-packages/a/_C.so: 100 sm_90; site-packages/b/_C.so: 100 sm_80");

        assertThat(image.judge(new Sm(9, 0), RunsWhere.NEW_ENOUGH).describe())
                .isEqualTo("all or some code is missing in b/_C.so");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "NVIDIA_REQUIRE_CUDA=cuda>=12.8|true",
                "NVIDIA_REQUIRE_CUDA=cuda>=12.8 brand=tesla,driver>=470,driver<471|true",
                "CUDA_VERSION=12.10.1|true",
                "NVIDIA_REQUIRE_CUDA=cuda>=12.4; CUDA_VERSION=12.8|false",
                "NVIDIA_REQUIRE_CUDA=cuda>=13.0 cuda>12.0,cuda<12.5|false",
                "NVIDIA_REQUIRE_CUDA=cuda>=12.8; NVIDIA_DISABLE_REQUIRE=true|false",
                "NVIDIA_REQUIRE_ARCH=arch>=8.0|false"
            })
    void aRequirementThatTheDriverMissesIsAWarningAndNoVerdict(String variables, boolean warns) {
        ImageCode image = image(variables + "; app: 100 sm_90");
        var driver = new CudaVersion(12, 4);

        assertThat(image.warning(driver).isPresent()).isEqualTo(warns);
        assertThat(image.judge(new Sm(9, 0), driver).verdict()).isEqualTo(ImageVerdict.HAS_CODE);
    }

    @Test
    void theImagesCudaIsTheNewestOfItsOldestMajorVersion() {
        Map<String, FileCode> files = Stream.of("12.0", "12.9", "13.0")
                .collect(toMap(
                        cuda -> "/" + cuda,
                        cuda -> new FileCode(
                                List.of(new FileCode.Unit(List.of("sm_90"), 1, 1)), cuda, null, false, false)));

        assertThat(new ImageCode(files, ImageEnvironment.NONE).cuda()).contains(new CudaVersion(12, 9));
    }

    /** A seeded property test. */
    @Test
    void aProfilesTargetsTakeExactlyTheGpusThatTheImageHasCodeFor() {
        var random = new Random(1);
        List<String> targets = List.of(
                "sm_61",
                "sm_75",
                "sm_80",
                "sm_86",
                "sm_90",
                "sm_90a",
                "sm_100f",
                "sm_120",
                "compute_52",
                "compute_90",
                "gfx942",
                "gfx11-generic",
                "amdgcnspirv");
        Supplier<String> unit = () -> (1 + random.nextInt(2) * random.nextInt(200)) + " "
                + targets.stream().filter(any -> random.nextInt(4) == 0).collect(joining(" "));
        for (int i = 0; i < 100; i++) {
            String files = Stream.of("libtorch_cuda.so", "b/libtorch_cuda.so", "libcublas.so.12", "ext.so")
                    .map(path -> path + ": " + unit.get() + ", " + unit.get())
                    .collect(joining("; "));
            ImageCode image = image(files);
            List<BuildTarget> builtFor = Architectures.builtFor(image).stream()
                    .flatMap(name -> BuildTarget.parse(name).orElseThrow().stream())
                    .toList();

            assertThat(Architectures.KNOWN.stream()
                            .filter(gpu -> builtFor.stream()
                                    .anyMatch(target -> RunsWhere.fits(
                                            target, gpu, image.cuda().orElse(null), RunsWhere.NEW_ENOUGH))))
                    .as(files)
                    .containsExactlyElementsOf(Architectures.KNOWN.stream()
                            .filter(gpu -> image.judge(gpu, RunsWhere.NEW_ENOUGH)
                                    .verdict()
                                    .hasCode())
                            .toList());
        }
    }

    private static ImageCode image(String files) {
        var all = new TreeMap<String, FileCode>();
        for (String file : files.split("; ")) {
            if (file.contains("=")) {
                continue;
            }
            String[] parts = file.split(":", -1);
            all.put(
                    "/opt/" + parts[0],
                    parts[1].equals(" unread")
                            ? FileCode.unread("it is cut off")
                            : new FileCode(
                                    Arrays.stream(parts[1].split(","))
                                            .map(PlainText::entries)
                                            .filter(words -> words.size() > 1)
                                            .map(words -> new FileCode.Unit(
                                                    words.subList(1, words.size()), 1, Long.parseLong(words.get(0))))
                                            .toList(),
                                    "12.8",
                                    null,
                                    false,
                                    parts[1].equals(" compiles")));
        }
        return new ImageCode(all, ImageEnvironment.of(List.of(files.split("; "))));
    }
}
