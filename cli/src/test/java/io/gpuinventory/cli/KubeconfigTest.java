package io.gpuinventory.cli;

import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubeconfigTest {
    @TempDir
    Path folder;

    @Test
    void aFileThatIsMissingOrNotAKubeconfigIsOneLine() throws IOException {
        Cli.failsInOneLine(Cli.run("operator", "--kubeconfig", folder.resolve("nope")), 1, "nope does not exist");
        Cli.failsInOneLine(
                Cli.run("operator", "--kubeconfig", Files.writeString(folder.resolve("bad"), "clusters: [}")),
                1,
                "cannot read the kubeconfig");
    }

    /** k3s writes the first form, and openssl the second. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ecparam -name prime256v1 -genkey -noout",
                "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256"
            })
    void anEllipticClientKeyGetsAsFarAsConnecting(String keyCommand) throws IOException {
        Needs.orSkip(Needs.onPath("openssl").isPresent(), "openssl");
        Shell.run("openssl", List.of(keyCommand.split(" ")), "-out", folder.resolve("key"))
                .succeeded();
        Shell.run(
                        "openssl",
                        "req",
                        "-x509",
                        "-subj",
                        "/CN=me",
                        "-key",
                        folder.resolve("key"),
                        "-out",
                        folder.resolve("cert"))
                .succeeded();
        int closedPort;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        Path kubeconfig = Files.writeString(folder.resolve("config"), """
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "https://127.0.0.1:%d"}}]
                users: [{name: u, user: {client-certificate: cert, client-key: key}}]
                """.formatted(closedPort));

        Cli.failsInOneLine(
                Cli.run("labeller", "--once", "--node-name", "a", "--kubeconfig", kubeconfig),
                1,
                "cannot reach the API server");
    }
}
