package io.gpuinventory.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes and records Events. */
public final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);

    public record Notice(String name, String uid, boolean warning, String reason, String message) {}

    private Events() {}

    /** An Event is a courtesy: one that cannot be stored is logged, and not tried again. */
    public static void record(KubernetesClient client, Class<? extends HasMetadata> kind, Notice notice, Instant now) {
        record(client, kind, null, notice, now);
    }

    /** @param namespace that of the object; null if it has none */
    public static void record(
            KubernetesClient client,
            Class<? extends HasMetadata> kind,
            @Nullable String namespace,
            Notice notice,
            Instant now) {
        Event event = about(kind, namespace, notice, now);
        event.getMetadata().setGenerateName("gpu-inventory-");
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            LOG.atLevel(ApiErrors.logLevel(false))
                    .log("cannot record the Event {} on {}: {}", notice.reason(), notice.name(), ApiErrors.describe(e));
        }
    }

    /**
     * An Event that has no name yet.
     *
     * @param namespace that of the object; null if it has none
     */
    public static Event about(
            Class<? extends HasMetadata> kind, @Nullable String namespace, Notice notice, Instant now) {
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        var event = new Event();
        var metadata = new ObjectMeta();
        // The API server takes Events of cluster-scoped objects in this namespace only.
        metadata.setNamespace(requireNonNullElse(namespace, "default"));
        event.setMetadata(metadata);
        event.setInvolvedObject(new ObjectReference(
                HasMetadata.getApiVersion(kind),
                null,
                HasMetadata.getKind(kind),
                notice.name(),
                namespace,
                null,
                notice.uid()));
        event.setSource(new EventSource("gpu-inventory", null));
        event.setType(notice.warning() ? "Warning" : "Normal");
        event.setReason(notice.reason());
        event.setMessage(PlainText.line(notice.message(), 1000));
        event.setFirstTimestamp(time);
        event.setLastTimestamp(time);
        event.setCount(1);
        return event;
    }
}
