package io.gpuinventory.demo;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.Kinds;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.logging.LogManager;

/** fabric8's API server, in this process and on loopback, with our CRDs. No kubeconfig is read. */
final class EmbeddedCluster implements AutoCloseable {

    private final MockWebServer http;
    private final KubernetesMockServer server;
    private final KubernetesClient client;

    EmbeddedCluster(boolean tls) throws IOException {
        LogManager.getLogManager().reset(); // The server would log each request.
        System.setProperty("io.netty.noUnsafe", "true"); // Java 24 and later would warn of it.
        http = new MockWebServer();
        server = new KubernetesMockServer(new Context(), http, new HashMap<>(), new EvictingDispatcher(), tls);
        server.init(InetAddress.getLoopbackAddress(), 0);
        Config config = Config.empty();
        config.setTrustCerts(true);
        config.setMasterUrl((tls ? "https://" : "http://") + server.getHostName() + ":" + server.getPort());
        config.setHttp2Disable(true);
        client = new KubernetesClientBuilder().withConfig(config).build();
        for (Class<? extends HasMetadata> kind : Kinds.ALL) {
            try (InputStream definition = GpuInventory.class.getResourceAsStream(
                    "/crds/" + HasMetadata.getFullResourceName(kind) + ".yaml")) {
                client.apiextensions()
                        .v1()
                        .customResourceDefinitions()
                        .load(definition)
                        .create();
            }
        }
    }

    KubernetesClient client() {
        return client;
    }

    /** Only with TLS. */
    String certificateFile() {
        return http.getSelfSignedCertificate().certificatePath();
    }

    @Override
    public void close() {
        client.close();
        server.destroy();
    }
}
