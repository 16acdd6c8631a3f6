package io.gpuinventory.agent;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.time.Ticker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps {@link DraOffers} current. It watches nothing until a GPU lacks a device plugin, so other nodes pay nothing for it. */
final class DraWatch implements AutoCloseable {
    private final KubernetesClient client;
    private final String node;
    private final Mirror<?, ?> companion;
    private final Runnable onChange;
    private final Ticker ticker;
    private final Map<Vendor, Mirror<DeviceClass, Boolean>> classes = new ConcurrentHashMap<>();
    private volatile @Nullable Mirror<ResourceSlice, DraOffers.Slice> slices;
    private CompletableFuture<Void> synced = CompletableFuture.completedFuture(null);

    /** @param companion a watch that every cluster serves */
    DraWatch(KubernetesClient client, String node, Mirror<?, ?> companion, Runnable onChange, Ticker ticker) {
        this.client = client;
        this.node = node;
        this.companion = companion;
        this.onChange = onChange;
        this.ticker = ticker;
    }

    /** Until the watches are whole it asks, so that a restart never takes a node for one without DRA. */
    DraOffers offers(List<Vendor> vendors) {
        Mirror<ResourceSlice, DraOffers.Slice> watched = slices;
        if (watched == null || !synced.isDone() || !classes.keySet().containsAll(vendors)) {
            return DraOffers.read(client, node, vendors);
        }
        // Slices that we may not see are not slices that are absent.
        return DraOffers.of(
                watched.served() ? vendors : List.of(),
                watched.snapshot().values().stream().map(Mirror.Seen::view).toList(),
                vendor -> !requireNonNull(classes.get(vendor)).snapshot().isEmpty());
    }

    void follow(List<Vendor> vendors) {
        for (Vendor vendor : vendors) {
            if (slices == null) {
                slices = started(new Mirror<>(
                        client,
                        ResourceQuery.onNode(ResourceSlice.class, node),
                        ResourceReader.WHOLE,
                        DraOffers.Slice::of,
                        (name, slice) -> onChange.run(),
                        ticker));
            }
            classes.computeIfAbsent(
                    vendor,
                    absent -> started(new Mirror<>(
                            client, DeviceClass.class, DraDriver.of(vendor).id(), found -> true, onChange, ticker)));
        }
    }

    void renew() {
        all().forEach(Mirror::renew);
    }

    @Override
    public void close() {
        all().forEach(Mirror::close);
    }

    private <T extends HasMetadata, V> Mirror<T, V> started(Mirror<T, V> mirror) {
        CompletableFuture<Void> whole = mirror.optional(companion).start();
        synced = CompletableFuture.allOf(synced, whole);
        // What went between our question and the watch's list raises no event.
        var unused = synced.thenRun(onChange);
        return mirror;
    }

    private Stream<Mirror<?, ?>> all() {
        return Stream.concat(Stream.ofNullable(slices), classes.values().stream());
    }
}
