package io.gpuinventory.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.supply.FailedHold;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a pod that it holds a failed GPU. The Event's name follows from the fault, so that a restart does not tell it twice. */
record FailedPodWriter(Ledger ledger, Writes writes, Pace pace, InstantSource clock) {
    private static final Logger LOG = LoggerFactory.getLogger(FailedPodWriter.class);

    Optional<Duration> sync(String pod) throws InterruptedException {
        String key = "the Event of pod " + pod;
        FailedHold hold = ledger.failedHold(pod).orElse(null);
        if (hold == null) {
            return writes.done(key);
        }
        String[] names = pod.split("/", 2);
        Event event = Events.about(
                Pod.class,
                names[0],
                new Events.Notice(names[1], hold.podUid(), true, FailedHold.REASON, hold.message()),
                clock.instant());
        String faults = hold.faults().entrySet().stream()
                .map(fault -> fault.getKey() + " " + fault.getValue().since())
                .collect(joining(" "));
        event.getMetadata().setName("gpu-failed-" + UUID.nameUUIDFromBytes((hold.podUid() + faults).getBytes(UTF_8)));
        pace.awaitTurn();
        Optional<Duration> again = writes.write(key, null, hold, client -> create(client, event));
        return again.isPresent() ? again : writes.done(key);
    }

    private static Event create(KubernetesClient client, Event event) {
        try {
            return client.resource(event).create();
        } catch (KubernetesClientException e) {
            // A namespace that is being deleted refuses, and so does a role that was written for an earlier release.
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                LOG.warn(
                        "cannot tell the pod {} of its GPU: {}",
                        event.getInvolvedObject().getName(),
                        ApiErrors.describe(e));
            } else if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                throw e;
            }
            return event;
        }
    }
}
