package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.luben.zstd.Zstd;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The native binary, copied far from the checkout and with no Java in reach, gives the launcher's answers. */
@EnabledIfSystemProperty(named = "product", matches = "native")
class NativeIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    @TempDir
    static Path elsewhere;

    private static Path folder;

    @BeforeAll
    static void copy() throws IOException {
        folder = elsewhere.resolve("a b");
        Shell.run("cp", "-a", Product.BINARY.getParent(), folder).succeeded();
        var host = new DiskHost(elsewhere.resolve("host"))
                .with(Probed.sketch("mi210", 1).without("/proc"));
        new StandInDriver(host).h200(5);
        Oci.of(
                        Zstd.compress(new Tar()
                                .file("lib/lib\u00e4.so", Code.cuda("sm_80 compute_80"))
                                .plain()),
                        new Tar()
                                .file("ops.whl", Code.zip("ops/_C.so", Code.cuda("sm_90")))
                                .gzip())
                .writeTo(elsewhere.resolve("image"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | --version
            0 | --help
            0 | completion
            0 | probe --host-root host --kernel-log none -o labels --compat nvidia,amd
            2 | probe --host-root host --probe-timeout never
            0 | plan --model h100 --partition 1g.10gb -o json
            2 | plan --model nothing
            0 | inspect oci:image --cache-dir none -o profile
            1 | inspect oci:image --cache-dir none --arch 7.5,9.0 --check
            2 | stattus
            """)
    void itAnswersAsTheLauncherDoes(int exit, String line) {
        List<String> words = List.of(line.split(" "));
        Shell.Result expected = launcher(words);

        assertThat(expected.exit()).as("%s", expected).isEqualTo(exit);
        assertThat(withoutTimes(binary(words))).isEqualTo(withoutTimes(expected));
    }

    @Test
    void itAsksTheNvidiaDriverInAChildAndEachBuildReadsTheOthersCapture() throws IOException {
        String labels = binary("probe", "--host-root=host", "-o", "labels").succeeded();
        Files.writeString(
                elsewhere.resolve("native.json"),
                binary("capture", "--host-root=host").succeeded());
        Files.writeString(
                elsewhere.resolve("jvm.json"),
                launcher("capture", "--host-root=host").succeeded());

        assertThat(labels).contains("nvidia.arch=sm_90", "cuda.ready=true", "rocm.ready=true");
        assertThat(launcher("probe", "--from-capture=native.json", "-o", "labels")
                        .succeeded())
                .isEqualTo(labels);
        assertThat(binary("probe", "--from-capture=jvm.json", "-o", "labels").succeeded())
                .isEqualTo(labels);
    }

    @Test
    void itReadsZstdAndAZipAndItsOwnCache() {
        for (int look = 0; look < 2; look++) {
            assertThat(binary("inspect", "oci:image", "--cache-dir=cache", "-o", "json")
                            .succeeded())
                    .contains("sm_80", "ops/_C.so", "sm_90");
        }
    }

    @Test
    void itIsAKubectlPlugin() {
        var nodes = new Nodes(CLUSTER);
        nodes.add("h100", Probed.sketch("h100", 8), Map.of("nvidia.com/gpu", 8));
        CLUSTER.start("operator");
        await().ignoreExceptions().until(() -> nodes.fleet().usableGpuCount() >= 8 && nodes.usableGpusInPools() >= 8);
        ProcessBuilder kubectl = withoutJava(Product.program(Binaries.of("kubectl"), "gpu-inventory", "status"));
        kubectl.environment().put("KUBECONFIG", CLUSTER.kubeconfig("admin").toString());

        assertThat(Shell.run(kubectl, "").succeeded()).contains("GPUs usable", "nvidia-h100");
    }

    /** This is how the kubeconfigs of managed clusters log in. */
    @Test
    void itRunsAKubeconfigsCredentialPlugin() throws IOException {
        CLUSTER.kubectl(
                "create",
                "clusterrolebinding",
                "plugin",
                "--clusterrole=cluster-admin",
                "--serviceaccount=default:default");
        Path answer = Files.writeString(elsewhere.resolve("credential.json"), """
                {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}
                """.formatted(
                        CLUSTER.kubectl("create", "token", "default").strip()));
        Path kubeconfig = Files.writeString(
                elsewhere.resolve("kubeconfig"), """
                current-context: managed
                contexts: [{name: managed, context: {cluster: managed, user: managed}}]
                clusters: [{name: managed, cluster: {server: "%s", insecure-skip-tls-verify: true}}]
                users: [{name: managed, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: cat, args: ["%s"]}}}]
                """.formatted(CLUSTER.client.getMasterUrl(), answer));
        try {
            assertThat(Shell.run(Product.command("status", "-o", "json", "--kubeconfig", kubeconfig), "")
                            .succeeded())
                    .startsWith("{");
        } finally {
            CLUSTER.kubectl("delete", "clusterrolebinding", "plugin");
        }
    }

    @Test
    void withoutOneOfItsLibrariesItSaysWhatToCopy() {
        Path partial = elsewhere.resolve("partial");
        Shell.run("cp", "-a", folder, partial).succeeded();
        Shell.run("rm", partial.resolve("libzstd-jni.so")).succeeded();

        assertThat(Shell.run(Product.program(partial.resolve("gpu-inventory"), "probe"), "")
                        .err())
                .hasLineCount(1)
                .contains("libzstd-jni.so is missing", "whole folder");
    }

    @Test
    void aLabellerWhoseFileHasBeenReplacedStillAsksTheDriver(@TempDir Path root) {
        var host = new DiskHost(root).with(Probed.sketch("mi210", 1).without("/proc"));
        var nodes = new Nodes(CLUSTER);
        nodes.add("upgraded");
        CLUSTER.start(Product.program(
                folder.resolve("gpu-inventory"),
                "labeller",
                "--kubeconfig",
                CLUSTER.kubeconfig("labeller"),
                "--http-port=0",
                "--node-name=upgraded",
                "--host-root",
                root,
                "--probe-interval=1s"));
        nodes.awaitLabel("upgraded", "rocm.ready", "true");

        Shell.run("cp", "--remove-destination", Product.BINARY, folder).succeeded();
        new StandInDriver(host).h200(1);

        nodes.awaitLabel("upgraded", "cuda.ready", "true");
    }

    @Test
    void theDemoSaysWhereItIs() {
        assertThat(binary("demo").err()).hasLineCount(1).contains("run the demo from the archive");
    }

    private static Shell.Result binary(Object... arguments) {
        return Shell.run(withoutJava(Product.program(folder.resolve("gpu-inventory"), arguments)), "");
    }

    private static Shell.Result launcher(Object... arguments) {
        return Shell.run(Product.commandAt(Product.HOME, arguments).directory(elsewhere.toFile()), "");
    }

    private static ProcessBuilder withoutJava(ProcessBuilder command) {
        command.environment().remove("JAVA_HOME");
        command.environment().put("PATH", folder.toString());
        return command.directory(elsewhere.toFile());
    }

    private static String withoutTimes(Shell.Result result) {
        return result.toString().replaceAll("[0-9-]{10}T[0-9:]{8}Z", "TIME");
    }
}
