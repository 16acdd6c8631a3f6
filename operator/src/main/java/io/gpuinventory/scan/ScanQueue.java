package io.gpuinventory.scan;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.image.source.Reference;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Says which images are scanned next. Namespaces take turns, and one of them never has every place, so its slow or many
 * images cannot hold up another's. It is guarded by the lock of {@link ImageBook}.
 */
final class ScanQueue {
    /** A tag may have moved once its answer is this old. */
    static final Duration FRESH_FOR = Duration.ofMinutes(10);

    /** From the most urgent. */
    private enum Urgency {
        AWAITED,
        UNREAD,
        REFRESH
    }

    private record ScanRequest(String name, String namespace, Urgency urgency, Instant queuedSince) {}

    private final ImageUsers users;
    private final int atOnce;

    /** Whose turn each running scan has used. After a restart it is that of the namespace which first asked. */
    private final Map<String, String> charged = new HashMap<>();

    /** The namespaces that have had a turn, the one that has waited longest first. */
    private final Set<String> served = new LinkedHashSet<>();

    ScanQueue(ImageUsers users, int atOnce) {
        this.users = users;
        this.atOnce = atOnce;
    }

    /** The name of the image whose scan may start now. */
    Optional<String> next(Map<Reference, StoredImage> stored, Instant now) {
        return nextRequest(stored, now).map(ScanRequest::name);
    }

    /** Returns false if it is not this image's turn. */
    boolean takeTurn(String name, Map<Reference, StoredImage> stored, Instant now) {
        Optional<ScanRequest> turn =
                nextRequest(stored, now).filter(request -> request.name().equals(name));
        turn.ifPresent(request -> {
            charged.keySet().retainAll(running(stored).map(StoredImage::name).collect(toSet()));
            charged.put(name, request.namespace());
            served.retainAll(Stream.concat(requests(stored, now).map(ScanRequest::namespace), charged.values().stream())
                    .collect(toSet()));
            served.remove(request.namespace());
            served.add(request.namespace());
        });
        return turn.isPresent();
    }

    boolean anyWaits(Map<Reference, StoredImage> stored, Instant now) {
        return requests(stored, now).anyMatch(request -> request.urgency() != Urgency.REFRESH);
    }

    private Optional<ScanRequest> nextRequest(Map<Reference, StoredImage> stored, Instant now) {
        List<String> busy = running(stored)
                .map(image -> charged.getOrDefault(image.name(), image.requestedBy()))
                .toList();
        if (busy.size() >= atOnce) {
            return Optional.empty();
        }
        List<String> order = List.copyOf(served);
        // Of equals the first wins, which is the one that was asked for first.
        return requests(stored, now)
                .filter(request -> request.namespace().equals(ImageUsers.PROFILES)
                        || Collections.frequency(busy, request.namespace()) < Math.max(1, atOnce - 1))
                // The last place is kept for an image that a pod or a profile waits for.
                .filter(request -> request.urgency() != Urgency.UNREAD || busy.size() < Math.max(1, atOnce - 1))
                .min(Comparator.comparing((ScanRequest request) -> request.urgency() == Urgency.REFRESH)
                        .thenComparingInt(request -> order.indexOf(request.namespace()))
                        .thenComparing(ScanRequest::urgency)
                        .thenComparing(ScanRequest::queuedSince));
    }

    private static Stream<StoredImage> running(Map<Reference, StoredImage> stored) {
        return stored.values().stream().filter(image -> image.status().scan() != null);
    }

    private Stream<ScanRequest> requests(Map<Reference, StoredImage> stored, Instant now) {
        return users.all().stream()
                .flatMap(reference -> Stream.ofNullable(stored.get(reference)))
                .filter(image -> image.status().scan() == null)
                .flatMap(image -> Stream.concat(ofProfiles(image, now), ofPods(image, now)));
    }

    /** A change to a profile's spec ends the wait after a failure. */
    private Stream<ScanRequest> ofProfiles(StoredImage image, Instant now) {
        return users
                .profileWaitsSince(image.reference())
                .filter(since ->
                        !image.readSince(since) && (image.failureSince(since).isEmpty() || !image.backsOffAt(now)))
                .map(since -> new ScanRequest(
                        image.name(),
                        ImageUsers.PROFILES,
                        Urgency.AWAITED,
                        image.failureSince(since)
                                .map(failure -> StoredImage.timeOf(failure.retryAt()))
                                .orElse(since)))
                .stream();
    }

    private Stream<ScanRequest> ofPods(StoredImage image, Instant now) {
        boolean recheck = users.recheckSince(image.reference())
                .filter(since -> !image.readSince(since))
                .isPresent();
        if (image.backsOffAt(now) || (image.readSince(now.minus(FRESH_FOR)) && !recheck)) {
            return Stream.empty();
        }
        GpuImageStatus status = image.status();
        Urgency unanswered = users.heldPods(image.reference()).isEmpty() ? Urgency.UNREAD : Urgency.AWAITED;
        Instant lastTried = StoredImage.timeOf(
                status.failure() == null ? status.readAt() : status.failure().startedAt());
        return users.namespaces(image.reference()).stream()
                .map(namespace -> new ScanRequest(
                        image.name(),
                        namespace,
                        status.hasAnswer() && !recheck ? Urgency.REFRESH : unanswered,
                        lastTried));
    }
}
