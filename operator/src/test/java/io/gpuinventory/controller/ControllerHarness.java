package io.gpuinventory.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Runs controllers on the test's own thread and clock, against fabric8's API server in this process. */
public final class ControllerHarness implements AutoCloseable {
    public final KubernetesClient client;
    public final ControllerManager manager;
    public final ControllerContext context;

    /** Each as "PATCH /api/v1/nodes/a". */
    public final List<String> writes = new CopyOnWriteArrayList<>();

    /** Requests that match get a 403. */
    public volatile String refused = "none";

    private final KubernetesMockServer server;
    private Duration now = Duration.ZERO;

    public ControllerHarness(MarkPolicy policy) {
        java.util.logging.LogManager.getLogManager().reset();
        var store = new KubernetesCrudDispatcher() {
            @Override
            public MockResponse dispatch(RecordedRequest request) {
                String line = request.getMethod() + " " + request.getPath().replaceFirst("[?].*", "");
                if (!line.startsWith("GET")) {
                    writes.add(line);
                }
                return line.matches(refused) ? new MockResponse().setResponseCode(403) : super.dispatch(request);
            }
        };
        server = new KubernetesMockServer(new Context(), new MockWebServer(), new HashMap<>(), store, false);
        server.init(InetAddress.getLoopbackAddress(), 0);
        client = server.createClient();
        for (var kind : Kinds.ALL) {
            client.apiextensions()
                    .v1()
                    .customResourceDefinitions()
                    .load(GpuInventory.class.getResourceAsStream(
                            "/crds/" + HasMetadata.getFullResourceName(kind) + ".yaml"))
                    .create();
        }
        manager =
                new ControllerManager(client, new Ledger(policy), () -> Instant.EPOCH.plus(now), () -> now, () -> true);
        context = manager.context();
    }

    public ControllerHarness with(Function<ControllerContext, Controller> controller) {
        manager.add(controller.apply(context));
        return this;
    }

    public RateLimiter rateLimiter() {
        return new RateLimiter(1_000_000, context.ticker());
    }

    public void node(NodeBuilder node, String status) {
        Node stored = client.resource(node.build()).create();
        client.resource(stored)
                .editStatus(same -> node.withMetadata(stored.getMetadata()).build());
        inventory(stored.getMetadata().getName(), status);
    }

    public void inventory(String node, String status) {
        GpuInventory wanted =
                Cluster.parse("{metadata: {name: " + node + "}, status: {" + status + "}}", GpuInventory.class);
        client.resource(wanted).delete();
        new JsonPatch()
                .add("/status", wanted.getStatus())
                .applyToStatus(client, client.resource(wanted).create());
    }

    public void profile(String name, String spec) {
        client.resource(Cluster.parse("{metadata: {name: " + name + "}, spec: {" + spec + "}}", GpuProfile.class))
                .create();
    }

    public <T extends HasMetadata> T get(Class<T> kind, String name) {
        return client.resources(kind).withName(name).get();
    }

    /** Lets the time pass and the cache catch up, and runs all that is due. Returns the writes that the controllers made. */
    public List<String> after(int seconds, Mirror<?, ?>... unwatched) {
        now = now.plusSeconds(seconds);
        writes.clear();
        boolean busy = true;
        while (busy) {
            int before = writes.size();
            context.cache().all().stream()
                    .filter(mirror -> !List.of(unwatched).contains(mirror))
                    .forEach(Mirror::listOnce);
            manager.dispatch();
            while (manager.runNext()) {
                assertThat(writes).as("no write loops").hasSizeLessThan(100);
            }
            busy = writes.size() > before;
        }
        return List.copyOf(writes);
    }

    @Override
    public void close() {
        client.close();
        server.destroy();
    }
}
