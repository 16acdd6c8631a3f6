package io.gpuinventory.controller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.gpuinventory.cluster.Connections;
import io.gpuinventory.cluster.Mirror;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchOutageTest {
    private static final String PODS = "/api/v1/pods";
    private static final String WATCH = PODS + "?allowWatchBookmarks=true&resourceVersion=1&watch=true";

    private final KubernetesMockServer server =
            new KubernetesMockServer(new Context(), new MockWebServer(), new HashMap<>(), false);
    private volatile Duration now = Duration.ZERO;
    private KubernetesClient client;
    private Mirror<Pod, Boolean> pods;

    @BeforeEach
    void serveAnEmptyList() {
        server.init(InetAddress.getLoopbackAddress(), 0);
        server.expect()
                .withPath(PODS + "?limit=500")
                .andReturn(200, "{\"metadata\":{\"resourceVersion\":\"1\"}}")
                .always();
        client = Connections.with(server.createClient(), requests -> requests.withRequestRetryBackoffLimit(0));
        pods = new Mirror<>(client, Pod.class, null, pod -> true, () -> {}, () -> now);
    }

    @AfterEach
    void stop() {
        pods.close();
        client.close();
        server.destroy();
    }

    @Test
    void watchesThatAreAcceptedAndEndAtOnceAreAnOutage() {
        server.expect().withPath(WATCH).andUpgradeToWebSocket().open().done().always();
        pods.start().join();
        await().until(() -> !pods.live());

        // It is read once, since each new watch hides it for a moment.
        Optional<String> outage = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> {
                            now = now.plusSeconds(pods.live() ? 0 : 4);
                            return pods.outage();
                        },
                        Optional::isPresent);

        assertThat(outage).contains("each watch ends at once");
    }

    @Test
    void aServerThatAsksUsToWaitIsAWarningOnlyOnceThatLasts() {
        server.expect().withPath(WATCH).andReturn(429, "").always();
        String line =
                Mirror.class.getName() + " - cannot watch Pod objects, and will try again: the API server answered 429";
        PrintStream err = System.err;
        var log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            var unused = pods.start();
            pods.attempted().join();
            assertThat(log.toString(UTF_8)).contains("INFO " + line).doesNotContain("WARN " + line);

            now = now.plusMinutes(1);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> log.toString(UTF_8).contains("WARN " + line));
        } finally {
            System.setErr(err);
        }
    }

    @Test
    void anOutageEndsWhenAnOptionalKindProvesAbsent() {
        server.expect().withPath(WATCH).andReturn(503, "").once();
        server.expect().withPath(WATCH).andReturn(404, "").once();
        server.expect().withPath(WATCH).andReturn(429, "").always();
        pods.optional(pods).start().join();

        now = now.plusHours(1);
        await().atMost(Duration.ofMinutes(1)).until(() -> !pods.live());

        assertThat(pods.outage()).isEmpty();
    }

    @Test
    void anOptionalKindThatWeMayNoLongerWatchIsAnOutage() {
        server.expect().withPath(WATCH).andUpgradeToWebSocket().open().done().once();
        server.expect().withPath(WATCH).andReturn(403, "").always();

        pods.optional(pods).start().join();

        await().atMost(Duration.ofMinutes(1)).until(() -> pods.outage().isPresent());
        assertThat(pods.outage().orElseThrow()).contains("403");
        assertThat(pods.live()).isFalse();
    }
}
