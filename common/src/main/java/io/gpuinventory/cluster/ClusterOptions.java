package io.gpuinventory.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which cluster to use. */
public final class ClusterOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Default: $KUBECONFIG, ~/.kube/config, then the pod's service account.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig's context. Default: its current one.")
    private @Nullable String context;

    private final WriteCounter writes = new WriteCounter(Ticker.SYSTEM);

    public WriteCounter writes() {
        return writes;
    }

    /** The API server records the program's name as the manager of the fields that it writes. */
    public KubernetesClient connect(String program) {
        Config config = load();
        config.setUserAgent(program);
        config.setRequestTimeout((int) Connections.REQUEST_TIMEOUT.toMillis());
        // The client's own retries have no jitter: 5,000 labellers would all come back in the same instant.
        config.setRequestRetryBackoffLimit(0);
        config.setWatchReconnectInterval(ThreadLocalRandom.current().nextInt(250, 750));
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(Mappers.SERIALIZATION)
                .withHttpClientBuilderConsumer(
                        http -> Connections.prepare(http.addOrReplaceInterceptor("writes", writes)))
                .build();
    }

    private Config load() {
        Config config;
        try {
            config = kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toRealPath().toFile());
            adoptKeyAlgorithm(config);
        } catch (NoSuchFileException e) {
            throw new CommandFailure("cannot read the kubeconfig: " + e.getFile() + " does not exist", e);
        } catch (IOException | CertificateException | RuntimeException e) {
            throw new CommandFailure("cannot read the kubeconfig: " + ApiErrors.rootCause(e), e);
        }
        var chosen = config.getCurrentContext();
        if (context != null && (chosen == null || !context.equals(chosen.getName()))) {
            throw new CommandFailure("the kubeconfig has no context named " + context);
        }
        if (chosen == null && config.getMasterUrl().contains("kubernetes.default.svc")) {
            throw new CommandFailure(
                    "no cluster to talk to: there is no kubeconfig with a current context, and this is not a pod. Set KUBECONFIG or pass --kubeconfig");
        }
        return config;
    }

    /** fabric8 takes every PKCS#8 key for RSA; the certificate knows better. */
    private static void adoptKeyAlgorithm(Config config) throws IOException, CertificateException {
        if (config.getClientCertData() != null || config.getClientCertFile() != null) {
            try (InputStream pem =
                    CertUtils.getInputStreamFromDataOrFile(config.getClientCertData(), config.getClientCertFile())) {
                config.setClientKeyAlgo(CertificateFactory.getInstance("X.509")
                        .generateCertificate(pem)
                        .getPublicKey()
                        .getAlgorithm());
            }
        }
    }
}
