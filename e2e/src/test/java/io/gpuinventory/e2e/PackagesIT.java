package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** inspect on real compilers' output, held against the vendors' own tools. */
class PackagesIT {
    @Test
    void rocRandHasItsTargets() throws IOException {
        Path library = Binaries.fromDebian("librocrand1", "usr/lib/x86_64-linux-gnu/librocrand.so.1.1");

        assertThat(targets(inspect(library).at("/files/0")))
                .containsExactlyInAnyOrder("gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx1030");
    }

    @Test
    void whatNvccMakesAgreesWithCuobjdump(@TempDir Path folder) throws IOException {
        if (Needs.onPath("nvcc").isEmpty()
                || !Shell.run("nvcc", "--list-gpu-code").out().contains("sm_103")) {
            Needs.skip("nvcc 12.9 or later on PATH");
        }
        Path source = Files.writeString(folder.resolve("k.cu"), "__global__ void k(int *p) { *p = 1; }");
        Path made = Files.createDirectory(folder.resolve("made"));
        Map.of(
                        "lib.so",
                                "-shared -Xcompiler -fPIC -cudart none -gencode arch=compute_80,code=[sm_80,compute_80] -gencode arch=compute_90a,code=sm_90a",
                        "k.fatbin",
                                "-fatbin -Xfatbin -compress-all -gencode arch=compute_100f,code=[sm_100f,compute_100f] -gencode arch=compute_120,code=sm_120",
                        "exact.cubin", "-cubin -arch=sm_90a",
                        "plain.cubin", "-cubin -arch=sm_120")
                .forEach((name, flags) -> Shell.run("nvcc", List.of(flags.split(" ")), source, "-o", made.resolve(name))
                        .succeeded());

        assertThat(inspect(made).get("files")).hasSize(4).allSatisfy(file -> {
            String listing = Shell.run(
                            Binaries.of("cuobjdump"),
                            "-lelf",
                            "-lptx",
                            file.get("path").asText())
                    .succeeded();
            // It leaves the f out of the names of cubins.
            assertThat(targets(file).stream().map(target -> target.replaceFirst("^(sm_[0-9]+)f", "$1")))
                    .as(listing)
                    .containsExactlyInAnyOrderElementsOf(Pattern.compile("sm_(\\w+)[.](cubin|ptx)")
                            .matcher(listing)
                            .results()
                            .map(found -> (found.group(2).equals("ptx") ? "compute_" : "sm_") + found.group(1))
                            .distinct()
                            .toList());
        });
    }

    @Test
    void aRelocatableBuildIsCompiledForALaterGpuAndAStaticRuntimeShowsItsCuda(@TempDir Path folder) throws IOException {
        if (Needs.onPath("nvcc").isEmpty()
                || !Shell.run("nvcc", "--version").out().contains("release 13.")) {
            Needs.skip("nvcc 13 on PATH");
        }
        Path source = Files.writeString(
                folder.resolve("k.cu"), "__global__ void k(int *p) { *p = 1; } int main() { k<<<1, 1>>>(0); }");
        Shell.run("nvcc", "-rdc=true", "-arch=sm_80", source, "-o", folder.resolve("relocatable"))
                .succeeded();
        Shell.run("nvcc", "-gencode", "arch=compute_90,code=sm_90", source, "-o", folder.resolve("static"))
                .succeeded();

        assertThat(inspect(folder.resolve("relocatable")).at("/verdicts/sm_90").asText())
                .isEqualTo("Jit");
        assertThat(Shell.run(
                                Product.command(
                                        "inspect", folder.resolve("static"), "--arch=sm_90", "--driver-cuda=12.4"),
                                "")
                        .succeeded())
                .contains("CannotRun");
    }

    /** Several GB to download, so only with -Dpackages. The answers are cuobjdump's, with P for PTX. */
    @ParameterizedTest
    @EnabledIfSystemProperty(named = "packages", matches = ".*")
    @CsvSource({
        "libtorch-2.10.0-cuda130_mkl_hb2e6204_303,libtorch_cuda.so,456,75 80 86 89 90 90a 100 100a 103a 110 110a 120 120a 121a P120",
        "llama.cpp-7700-cuda130_he6c2680_0,libggml-cuda.so.0.9.5,126,86 89 120a 121a P80",
        "ollama-0.17.0-cuda_130h9684303_0,libggml-cuda.so,125,P75 P80 P86 P87 P89 P90 P90a P100 P103 P110 P120 P121",
        "vllm-0.10.2-cuda129_py311h8746ef1_1,_vllm_fa2_C.abi3.so,60,80 P80",
        "vllm-0.10.2-cuda129_py311h8746ef1_1,_vllm_fa3_C.abi3.so,332,80 90a",
        "vllm-0.10.2-cuda129_py311h8746ef1_1,_moe_C.abi3.so,17,70 80 86 87 89 90 100 120 P90",
        "flash-attn-2.8.3-py311ha762dbf_3,flash_attn_2_cuda,72,80 86 89 90 100 120 P120",
        "nccl-2.27.3.1-h03a54cd_0,libnccl.so.2.27.3,16,35 50 52 60 61 70 80 90 P52 P90",
        "com.microsoft.onnxruntime:onnxruntime_gpu:1.22.0,libonnxruntime_providers_cuda.so,158,60 70 75 80 90 P90",
        "com.microsoft.onnxruntime:onnxruntime_gpu:1.23.0,libonnxruntime_providers_cuda.so,184,60 70 75 80 90a P90a"
    })
    void aLargePackageHasItsTargets(String name, String file, int units, String targets) throws IOException {
        JsonNode found = inspect(name.contains(":") ? Binaries.fromMaven(name) : Binaries.fromConda(name));

        assertThat(found.get("files"))
                .filteredOn(each -> each.get("path").asText().contains("/" + file))
                .singleElement()
                .satisfies(each -> {
                    assertThat(targets(each).stream()
                                    .map(target -> target.replace("sm_", "").replace("compute_", "P")))
                            .containsExactlyInAnyOrder(targets.split(" "));
                    assertThat(each.get("units").asInt()).isEqualTo(units);
                });
        assertThat(found.findValues("unread")).isEmpty();
    }

    @ParameterizedTest
    @EnabledIfSystemProperty(named = "packages", matches = ".*")
    @CsvSource({"1.22.0,Jit", "1.23.0,CannotRun"})
    void onnxRuntimeOnBlackwell(String version, String verdict) throws IOException {
        assertThat(inspect(Binaries.fromMaven("com.microsoft.onnxruntime:onnxruntime_gpu:" + version))
                        .at("/verdicts/sm_120")
                        .asText())
                .isEqualTo(verdict);
    }

    /** Its sections' names lie 150 MB before their table. */
    @Test
    @EnabledIfSystemProperty(named = "packages", matches = ".*")
    void tensorFlowForJavaHasCodeForAnA100() throws IOException {
        assertThat(inspect(Binaries.fromMaven("org.tensorflow:tensorflow-core-native:1.0.0:jar:linux-x86_64-gpu"))
                        .at("/verdicts/sm_80")
                        .asText())
                .isEqualTo("HasCode");
    }

    private static JsonNode inspect(Path path) throws IOException {
        return new ObjectMapper()
                .readTree(Shell.run(Product.command("inspect", path, "-o", "json"), "")
                        .succeeded());
    }

    private static List<String> targets(JsonNode file) {
        return file.get("targets").valueStream().map(JsonNode::asText).toList();
    }
}
