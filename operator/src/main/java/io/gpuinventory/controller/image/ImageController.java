package io.gpuinventory.controller.image;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageSpec;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.controller.SdkRunner;
import io.gpuinventory.controller.SteeringMetrics;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.scan.ImageLimits;
import io.gpuinventory.scan.StoredImage;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a GpuImage for each image that a pod or a profile needs, and wakes the reconciler when a scan is due or a count has changed. */
public final class ImageController implements Controller {
    /** Makes the GpuImages that are missing, and starts the next scan. */
    private static final String DEMAND = "(demand)";

    /** Counts change with every pod and node, so they are written at a pace of their own. */
    private static final String COUNTS = "(counts)";

    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
    private static final int COUNTS_AT_A_TIME = 50;

    private final ControllerContext context;
    private final KubernetesClient client;
    private final ImageBook book;
    private final BooleanSupplier leading;
    private final RateLimiter rateLimiter;
    private final SdkRunner sdk = new SdkRunner();
    private volatile @Nullable ImageReconciler reconciler;
    private boolean queuedOnce;

    public ImageController(
            ControllerContext context, KubernetesClient client, ImageBook book, BooleanSupplier leading) {
        this.context = context;
        this.client = client;
        this.book = book;
        this.leading = leading;
        rateLimiter = new RateLimiter(ApiWriter.STATUSES_PER_SECOND, context.ticker());
    }

    @Override
    public Settings settings() {
        return new Settings("image", 1, context.cache().core(context.cache().pods, context.cache().profiles));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        if (book.takeNewDemand() || !queuedOnce) {
            queuedOnce = true;
            queue.add(DEMAND);
        }
    }

    @Override
    public Optional<Duration> reconcile(String key, KeyQueue queue) throws InterruptedException {
        try {
            ImageReconciler running = reconciler == null ? start(queue) : reconciler;
            if (key.equals(COUNTS)) {
                running.outdated(context.clock().instant())
                        .limit(COUNTS_AT_A_TIME)
                        .forEach(running::wake);
            } else {
                book.nextToScan(context.clock().instant()).ifPresent(running::wake);
                createNext(running, queue);
                book.outage(null);
            }
            queue.addAfter(key, LOOK_EVERY);
            return Optional.empty();
        } catch (KubernetesClientException e) {
            String why = "GpuImages cannot be read or made: " + ApiErrors.describe(e);
            LoggerFactory.getLogger(ImageController.class)
                    .atLevel(ApiErrors.logLevel(false))
                    .log("{}", why);
            if (ApiErrors.refused(e)) {
                book.outage(why);
            }
            return Optional.of(LOOK_EVERY);
        }
    }

    @Override
    public void report(Metrics metrics) {
        SteeringMetrics.ofImages(metrics, book.all());
    }

    @Override
    public void close() {
        sdk.stop();
    }

    private void createNext(ImageReconciler running, KeyQueue queue) throws InterruptedException {
        ImageLimits.NewImage next = book.nextToCreate().orElse(null);
        if (next == null || !leading.getAsBoolean()) {
            return;
        }
        rateLimiter.awaitTurn();
        String displaced = next.displaced();
        if (displaced != null) {
            client.resources(GpuImage.class).withName(displaced).delete();
            running.read(displaced);
        }
        String name = StoredImage.nameFor(next.reference());
        GpuImage image = Resources.named(new GpuImage(), name);
        image.setSpec(new GpuImageSpec(next.reference().toString(), next.requestedBy()));
        try {
            client.resource(image).create();
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                throw e;
            }
        }
        // One that has this name and another spec would keep the image from ever being read.
        if (running.read(name).isEmpty()) {
            client.resource(image).delete();
        }
        queue.add(DEMAND);
    }

    /** The limits count every image, so all are read before the first is made. */
    private ImageReconciler start(KeyQueue queue) {
        ResourceReader.WHOLE.forEach(
                client,
                ResourceQuery.all(GpuImage.class),
                image -> book.stored(
                        image.getMetadata().getName(), StoredImage.of(image).orElse(null)));
        book.listed();
        var started = new ImageReconciler(
                client,
                context,
                book,
                () -> leading.getAsBoolean()
                        && context.cache().current(settings().needs()));
        sdk.start(client, started);
        reconciler = started;
        queue.add(COUNTS);
        return started;
    }
}
