package io.gpuinventory.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** The keys, tokens and kubeconfigs of one control plane. */
record Credentials(Path folder, int port) {
    /** The product's processes are these users, so that the audit log can tell what they asked. */
    private static final List<String> USERS = List.of("admin", "labeller", "operator");

    /** Writes them, and returns the API server's flags. */
    List<Object> prepare() throws IOException, GeneralSecurityException {
        byte[] encoded = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Path key = Files.writeString(
                folder.resolve("accounts.key"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(encoded)
                        + "\n-----END PRIVATE KEY-----\n");
        String secret = UUID.randomUUID().toString();
        Path tokens = Files.write(
                folder.resolve("tokens.csv"),
                USERS.stream()
                        .map(user -> user + secret + "," + user + "," + user + ",system:masters")
                        .toList());
        for (String user : USERS) {
            writeKubeconfig(user, user + secret);
        }
        return List.of(
                "--cert-dir",
                folder,
                "--token-auth-file",
                tokens,
                "--service-account-key-file",
                key,
                "--service-account-signing-key-file",
                key);
    }

    Path kubeconfig(String user) {
        return folder.resolve(user + ".kubeconfig");
    }

    Path writeKubeconfig(String user, String token) throws IOException {
        return Files.writeString(kubeconfig(user), """
                current-context: test
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test}}]
                """.formatted(port, folder.resolve("apiserver.crt"), token));
    }
}
