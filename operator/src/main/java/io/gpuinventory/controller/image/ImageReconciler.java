package io.gpuinventory.controller.image;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.WakeEvents;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.scan.ScanResults;
import io.gpuinventory.scan.StoredImage;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each GpuImage through its scans, and keeps its counts. All its state is in the GpuImage's status. */
@ControllerConfiguration(name = "image", triggerReconcilerOnAllEvents = true)
final class ImageReconciler implements Reconciler<GpuImage> {
    private static final Logger LOG = LoggerFactory.getLogger(ImageReconciler.class);
    private static final Duration WHILE_SCANNING = Duration.ofSeconds(1);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(5);

    private final KubernetesClient client;
    private final ControllerContext context;
    private final ImageBook book;
    private final ScanJobs jobs;
    private final BooleanSupplier mayAct;
    private final NodeCounts nodeCounts = new NodeCounts();
    private final WakeEvents<GpuImage> events = new WakeEvents<>();

    ImageReconciler(KubernetesClient client, ControllerContext context, ImageBook book, BooleanSupplier mayAct) {
        this.client = client;
        this.context = context;
        this.book = book;
        this.mayAct = mayAct;
        jobs = new ScanJobs(client, book.policy());
    }

    @Override
    public List<EventSource<?, GpuImage>> prepareEventSources(EventSourceContext<GpuImage> sources) {
        return events.prepare(sources);
    }

    /** An image that the SDK's watch has not shown may be gone, and must not keep its place in the line. */
    void wake(String name) {
        if (!events.wake(name)) {
            read(name);
        }
    }

    /** The images whose counts are out of date, or that have expired. */
    Stream<String> outdated(Instant now) {
        nodeCounts.update(context.ledger().shapes());
        return book.all().stream()
                .filter(image ->
                        book.isExpired(image, now) || !described(image, now).equals(image.status()))
                .map(StoredImage::name);
    }

    /** From the API server, since the SDK's copy may lack our own last write. */
    synchronized Optional<StoredImage> read(String name) {
        Optional<StoredImage> image = Optional.ofNullable(
                        client.resources(GpuImage.class).withName(name).get())
                .flatMap(StoredImage::of);
        book.stored(name, image.orElse(null));
        return image;
    }

    @Override
    public UpdateControl<GpuImage> reconcile(GpuImage image, Context<GpuImage> sdk) {
        String name = image.getMetadata().getName();
        Optional<Duration> again = Optional.of(AFTER_A_FAILURE);
        try {
            if (mayAct.getAsBoolean()) {
                again = step(name);
            }
        } catch (RuntimeException e) {
            LOG.atLevel(ApiErrors.logLevel(false))
                    .log("cannot go on with the GpuImage {}: {}", name, ApiErrors.describe(e));
        }
        UpdateControl<GpuImage> control = UpdateControl.noUpdate();
        return again.map(control::rescheduleAfter).orElse(control);
    }

    /** Returns when to look again, where no event would tell. */
    synchronized Optional<Duration> step(String name) {
        Instant now = context.clock().instant();
        StoredImage image = read(name).orElse(null);
        if (image == null) {
            return Optional.empty();
        }
        if (book.isExpired(image, now)) {
            client.resources(GpuImage.class).withName(name).delete();
            book.stored(name, null);
            return Optional.empty();
        }
        if (image.status().scan() == null) {
            image = save(image, book.takeTurn(name, now) ? ScanResults.started(image, now) : image.status(), now);
        }
        return image.status().scan() == null
                ? Optional.empty()
                : follow(image, image.status().scan().job(), now);
    }

    private Optional<Duration> follow(StoredImage image, String job, Instant now) {
        boolean allowed =
                book.policy().registries().containsKey(image.reference().registry());
        Optional<GpuImageStatus> ended = (allowed ? jobs.run(job, image) : Optional.<ScanReport>empty())
                .map(report -> ScanResults.ended(image, report, now))
                .or(() -> Optional.of(ScanResults.cancelled(image.status()))
                        .filter(status -> !allowed || book.isInTheWay(image, now)));
        save(image, ended.orElse(image.status()), now);
        // The Job has the answer until the status has it, so it goes last.
        ended.ifPresent(status -> jobs.delete(job));
        return Optional.of(WHILE_SCANNING).filter(soon -> ended.isEmpty());
    }

    private StoredImage save(StoredImage image, GpuImageStatus status, Instant now) {
        nodeCounts.update(context.ledger().shapes());
        StoredImage wanted = image.with(described(image.with(status), now));
        if (!wanted.equals(image)) {
            new JsonPatch()
                    .test("/metadata/uid", image.uid())
                    .add("/status", wanted.status())
                    .applyToStatus(client, Resources.named(new GpuImage(), image.name()));
            book.stored(image.name(), wanted);
        }
        return wanted;
    }

    private GpuImageStatus described(StoredImage image, Instant now) {
        return book.described(image, nodeCounts.of(image.status()), now);
    }
}
