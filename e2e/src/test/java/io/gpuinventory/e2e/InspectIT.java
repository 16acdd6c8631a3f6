package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.Zstd;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** inspect against a real registry, and what it prints against the real scheduler. */
class InspectIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String GPU = "nvidia.com/gpu";
    private static final byte[] LAYER = Zstd.compress(new Tar()
            .file("lib/libtorch_cuda.so", Code.cuda("sm_80 sm_90 compute_90"))
            .file("lib/libtorch_hip.so", Code.elf(Map.of(".hip_fatbin", Code.compressed(3, Code.bundle("gfx942")))))
            .file("lib/\u001b[2J.so", Code.cuda("sm_90a compute_90"))
            .plain());

    @TempDir
    static Path folder;

    private static ImageRegistry registry;
    private static String image;

    @BeforeAll
    static void push() throws Exception {
        registry = new ImageRegistry(folder);
        registry.push(
                "team/app", "1", Oci.index(LAYER, new Tar().empty("nothing").gzip()));
        image = registry.host + "/team/app:1";
        Files.writeString(
                Files.createDirectory(folder.resolve("docker")).resolve("config.json"),
                "{\"credHelpers\": {\"" + registry.host + "\": \"test\"}}");
        Path helper = Files.writeString(
                folder.resolve("docker-credential-test"),
                "#!/bin/sh\n[ \"$(cat)\" = " + registry.host
                        + " ] && echo '{\"Username\": \"me\", \"Secret\": \"secret\"}'\n");
        assertThat(helper.toFile().setExecutable(true)).isTrue();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(registry).ifPresent(ImageRegistry::close);
    }

    @Test
    void itPullsWithTheUsersHelperAndASecondLookDownloadsNoLayer() throws IOException {
        JsonNode json = new ObjectMapper()
                .readTree(run("inspect", image, "-o", "json", "--arch", "7.5, SM_86,sm_90 sm_120;gfx942")
                        .succeeded());
        Shell.Result gate = run("inspect", image, "--check", "--arch=sm_86,sm_120", "--driver-cuda=12.4");

        assertThat(json.get("verdicts"))
                .map(JsonNode::asText)
                .containsExactly("CannotRun", "Partial", "HasCode", "Jit", "HasCode");
        assertThat(json.get("cudaVersion").asText()).isEqualTo("12.8");
        assertThat(gate.exit()).isOne();
        assertThat(gate.out())
                .containsPattern("sm_120 +CannotRun +a driver for CUDA 12.4 is too old for libtorch_cuda.so")
                .contains("[2J.so")
                .doesNotContain("\u001b");
        assertThat(registry.daemon.log())
                .containsOnlyOnce("\"GET /v2/team/app/blobs/" + Digest.of(LAYER) + " HTTP/1.1\" 200");
    }

    @Test
    void strictFailsOnPartialAndTheTableSaysWhatToDo() {
        Shell.Result strict = run("inspect", image, "--check", "--strict", "--arch=sm_86");

        assertThat(run("inspect", image, "--check", "--arch=sm_86").exit()).isZero();
        assertThat(strict.exit()).isOne();
        assertThat(strict.out()).contains("Partial on sm_86", "[2J.so has sm_90a compute_90", "TORCH_CUDA_ARCH_LIST");
    }

    @Test
    void podmansLoginsAndAnArchiveOnTheStandardInputWork() throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("run/containers")).resolve("auth.json"),
                ImageRegistry.dockerConfig(registry.host + "/team"));
        ProcessBuilder podman =
                Product.command("inspect", "--plain-http", "--cache-dir=none", "--platform=linux/arm64", image);
        podman.environment().putAll(Map.of("DOCKER_CONFIG", folder + "/absent", "XDG_RUNTIME_DIR", folder + "/run"));
        assertThat(Shell.run(podman, "").succeeded()).contains("NoGpuCode");

        Oci.of(LAYER).writeTo(folder.resolve("layout"));
        assertThat(Shell.run(
                                "sh",
                                "-c",
                                "tar -C \"$0\" -czf - . | \"$@\"",
                                folder.resolve("layout"),
                                Product.command("inspect", "-", "--cache-dir=none")
                                        .command())
                        .succeeded())
                .contains("Built for sm_80");
    }

    @Test
    void eachFailureIsOneLineWithItsCause() throws IOException {
        assertThat(run("inspect", image, "--docker-config", folder).err())
                .hasLineCount(1)
                .contains("401", "there is no login");
        assertThat(run("inspect", image + "0").err()).hasLineCount(1).contains("does not have");
        Path locked = Files.writeString(
                folder.resolve("docker-credential-locked"), "#!/bin/sh\necho 'the keychain is locked'; exit 1\n");
        assertThat(locked.toFile().setExecutable(true)).isTrue();
        assertThat(run(
                                "inspect",
                                image,
                                "--docker-config",
                                Files.writeString(folder.resolve("locked.json"), "{\"credsStore\": \"locked\"}"))
                        .err())
                .hasLineCount(1)
                .contains("docker-credential-locked says: the keychain is locked");
        assertThat(run("inspect", image, "--plain-http=false").err())
                .hasLineCount(1)
                .contains("--plain-http");
    }

    @Test
    void theAffinityGetsAPodOntoTheSameNodesAsTheProfileAndExplainAgrees() throws IOException {
        BiFunction<String, Integer, Sketch> nvidia =
                (model, cuda) -> Probed.sketch(model, 1).nvidiaDriver("580.95.05", cuda);
        var fleet = new TreeMap<>(Map.of(
                "t4", nvidia.apply("t4", 13000),
                "a10g", nvidia.apply("a10g", 12020),
                "h100-old", nvidia.apply("h100", 11080),
                "rtx", nvidia.apply("rtx-5090", 13000),
                "b200-no-jit", nvidia.apply("b200", 12040),
                "good-mix",
                        Probed.sketch("l4", 1).add(Catalogue.named("h100"), 1).nvidiaDriver("580.95.05", 13000),
                "bad-mix",
                        Probed.sketch("t4", 1).add(Catalogue.named("h100"), 1).nvidiaDriver("580.95.05", 13000),
                "sick", nvidia.apply("h100", 13000).reply("cuInit", 802, ""),
                "mi300x", Probed.sketch("mi300x", 1),
                "mi210", Probed.sketch("mi210", 1)));
        fleet.forEach(
                (name, machine) -> NODES.add(name, machine, Map.of(name.startsWith("mi") ? "amd.com/gpu" : GPU, 1)));
        CLUSTER.start("operator");
        CLUSTER.apply(run("inspect", image, "-o", "profile").succeeded());
        String affinity = run("inspect", image, "-o", "affinity").succeeded();
        CLUSTER.apply(fleet.keySet().stream()
                .map(node ->
                        "apiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec:\n  containers: [{name: main, image: none}]\n  nodeSelector: {kubernetes.io/hostname: %s}\n%s"
                                .formatted(node, node, affinity.indent(2)))
                .collect(joining("---\n")));

        await().untilAsserted(
                        () -> assertThat(NODES.selected("app")).containsExactly("a10g", "good-mix", "mi300x", "rtx"));
        await().until(() -> CLUSTER.client.pods().inNamespace("default").list().getItems().stream()
                .noneMatch(pod -> pod.getStatus().getConditions().isEmpty()));
        await().untilAsserted(() -> assertThat(CLUSTER.client.pods().inNamespace("default").list().getItems().stream()
                        .map(pod -> pod.getSpec().getNodeName())
                        .filter(Objects::nonNull))
                .isEqualTo(NODES.selected("app")));

        Path job = Files.writeString(
                folder.resolve("job.yaml"),
                Manifests.workload("Job", "j", 8, GPU, 1, "hostname: any")
                        .replace("image: none", "image: '" + image + "'"));
        assertThat(run("explain", "-f", job, "--inspect", "--kubeconfig", CLUSTER.kubeconfig("admin"))
                        .succeeded())
                .contains("3 of 8 pods fit.")
                .containsPattern("May fail on  1 node: t4 .*\n  ImageCannotRun");
    }

    private static Shell.Result run(String command, Object... arguments) {
        ProcessBuilder process = Product.command(command, "--plain-http", List.of(arguments));
        process.environment().putAll(Map.of("DOCKER_CONFIG", folder + "/docker", "XDG_CACHE_HOME", folder + "/cache"));
        process.environment().merge("PATH", ":" + folder, String::concat);
        return Shell.run(process, "");
    }
}
