package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive, unpacked far from the checkout. */
class DistributionIT {
    @TempDir
    static Path elsewhere;

    @BeforeAll
    static void unpack() {
        Shell.run(
                        "sh",
                        "-c",
                        "mkdir \"$0/a b\" && tar -xzf ../cli/target/gpu-inventory-*.tar.gz -C \"$0/a b\"",
                        elsewhere)
                .succeeded();
    }

    @Test
    void anEmptyCudaVisibleDevicesHidesNothingFromProbe(@TempDir Path root) {
        new StandInDriver(new DiskHost(root)).h200(1).without("libnvidia-ml.so");
        ProcessBuilder probe = command("probe", "--host-root", root, "-o", "labels");
        probe.environment().put("CUDA_VISIBLE_DEVICES", "");

        assertThat(Shell.run(probe, "").succeeded()).contains("usable=true", "arch=sm_90");
    }

    @Test
    void aLibraryOnTheLoadersPathIsFound(@TempDir Path root, @TempDir Path container) {
        new DiskHost(root).with(Probed.sketch("h200", 1));
        new StandInDriver(new DiskHost(container), "/lib").h200(1, 0);
        ProcessBuilder probe = command("probe", "--host-root", root, "-o", "labels");
        probe.environment().put("LD_LIBRARY_PATH", container + "/lib");

        assertThat(Shell.run(probe, "").succeeded()).contains("usable=true", "arch=sm_90");
    }

    @Test
    void theDemoRunsAndLeavesTheUsersClusterAlone() throws IOException {
        try (var usersCluster =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            usersCluster.configureBlocking(false);
            ProcessBuilder demo = command("demo");
            demo.environment()
                    .put(
                            "KUBECONFIG",
                            Files.writeString(elsewhere.resolve("kubeconfig"), """
                    current-context: mine
                    contexts: [{name: mine, context: {cluster: mine}}]
                    clusters: [{name: mine, cluster: {server: "http://127.0.0.1:%d"}}]
                    """.formatted(
                                                    usersCluster.socket().getLocalPort()))
                                    .toString());

            Shell.Result result = Shell.run(demo, "");

            assertThat(result.succeeded())
                    .containsPattern("sample-h100 +Ready +NVIDIA H100 80GB HBM3 +sm_90 +8/8 +80Gi")
                    .containsPattern("sample-gfx1036 +Unusable .* RocmRuntimeMissing")
                    .containsPattern("sample-broken +Unusable .* DriverVersionMismatch")
                    .containsPattern("sample-xid +Degraded .* 7/8 .* ResetRequired")
                    .contains("this-machine", "gpuinventory.io/arch=sm_120", "ImageSteered")
                    .containsSubsequence(
                            "Draining", "Evicted sample-training", "Rebooting", "Checking", "Done", "8/8 GPUs")
                    .matches(output -> output.lines().count() <= 50, "fits two screens");
            assertThat(result.err()).isEmpty();
            assertThat(usersCluster.accept()).isNull();
        }
    }

    @Test
    void noLinkOfItsPagesLeadsOutOfIt() throws IOException {
        Path home = elsewhere.resolve("a b/gpu-inventory");
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(file -> file.toString().endsWith(".md")))
                    .isNotEmpty()
                    .allSatisfy(page -> assertThat(Pattern.compile("\\]\\(([^)#]+)[)#]")
                                    .matcher(Files.readString(page))
                                    .results())
                            .allSatisfy(link -> assertThat(page.resolveSibling(link.group(1)))
                                    .exists()
                                    .startsWith(home)));
        }
        assertThat(home.resolve("deploy/Dockerfile")).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"labeller", "operator"})
    void withoutAKubeconfigThereIsOneLine(String command) {
        Shell.Result result = Shell.run(command(command), "");

        assertThat(result.err()).hasLineCount(1).contains("no kubeconfig");
        assertThat(result.exit()).isOne();
    }

    @Test
    void theWorkflowThatPublishesItPassesActionlint() {
        Shell.run(Binaries.of("actionlint"), "../.github/workflows/ci.yaml").succeeded();
    }

    private static ProcessBuilder command(Object... arguments) {
        return Product.commandAt(elsewhere.resolve("a b/gpu-inventory"), arguments)
                .directory(elsewhere.toFile());
    }

    @Test
    @Tag("long")
    void theDriverIsAskedThoughTheTemporaryFolderIsNoexec(@TempDir Path scratch) {
        if (Shell.run("sh", "-c", "unshare -rm mount -t tmpfs none " + scratch).exit() != 0) {
            Needs.skip("a mount namespace of its own (unshare -rm)");
        }
        var host = new DiskHost(scratch.resolve("host")).file("/tmp/empty", "");
        new StandInDriver(host).h200(1);
        Path bare = scratch.resolve("bare");
        Shell.run("cp", "-R", Product.HOME, bare).succeeded();
        Shell.run("rm", "-rf", bare.resolve("lib/native")).succeeded();
        Function<Path, String> probe = home -> {
            ProcessBuilder command = Product.commandAt(home, "probe", "--host-root", host.root());
            command.command(Shell.words(
                    "unshare",
                    "-rm",
                    "sh",
                    "-c",
                    "mount -t tmpfs -o noexec none $0 && exec \"$@\"",
                    host.at("/tmp"),
                    command.command()));
            command.environment().put("GPU_INVENTORY_JAVA_OPTS", "-Djava.io.tmpdir=" + host.at("/tmp"));
            return Shell.run(command, "").succeeded();
        };

        assertThat(probe.apply(Product.HOME)).contains("Ready", "sm_90");
        assertThat(probe.apply(bare)).contains("ProbeFailed", "noexec");
    }
}
