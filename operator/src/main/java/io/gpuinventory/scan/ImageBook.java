package io.gpuinventory.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.view.PodView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every GpuImage as it was last read, and who uses it. The image, profile and held-pod controllers share it. */
public final class ImageBook {
    public static final Duration KEPT_UNUSED = Duration.ofDays(7);

    private final ScanPolicy policy;
    private final ImageUsers users = new ImageUsers();
    private final ScanQueue scans;
    private final Map<Reference, StoredImage> stored = new HashMap<>();
    private final Map<String, Reference> references = new HashMap<>();
    private final Set<String> podsToWake = new LinkedHashSet<>();
    private final Set<String> profilesToWake = new HashSet<>();
    private Set<Reference> overLimit = Set.of();
    private @Nullable String outage;
    private boolean newDemand;
    private boolean listed;

    public ImageBook(ScanPolicy policy) {
        this.policy = policy;
        scans = new ScanQueue(users, policy.atOnce());
    }

    public ScanPolicy policy() {
        return policy;
    }

    /** @param image null for one that is gone */
    public synchronized void stored(String name, @Nullable StoredImage image) {
        Reference reference = image == null ? references.remove(name) : image.reference();
        if (reference != null) {
            StoredImage before = image == null ? stored.remove(reference) : stored.put(reference, image);
            if (image != null) {
                references.put(name, reference);
            }
            if (!Objects.equals(before, image)) {
                wakeUsersOf(reference);
                newDemand = true;
            }
        }
    }

    /** For when every GpuImage has been stored. */
    public synchronized void listed() {
        listed = true;
    }

    /** Whether an image that the book lacks may only be one that it has not been told of yet. */
    public synchronized boolean isLoading() {
        return policy.scans() && !listed && outage == null;
    }

    /** @param why GpuImages cannot be read or made; null once they can */
    public synchronized void outage(@Nullable String why) {
        if (!Objects.equals(outage, why)) {
            outage = why;
            users.all().forEach(this::wakeUsersOf);
        }
    }

    /** @param key namespace/name */
    public synchronized void pod(String key, @Nullable PodView pod) {
        List<Reference> used = Stream.ofNullable(pod)
                .filter(any -> policy.discover())
                .flatMap(view -> view.images().stream())
                .flatMap(use -> policy.readable(use.image()).stream())
                .distinct()
                .toList();
        boolean held = pod != null && pod.heldSince() != null;
        newDemand |= used.stream().anyMatch(image -> !users.uses(image));
        users.pod(key, used, held);
        if (held) {
            podsToWake.add(key);
        }
    }

    /** A failure counts for a pod only until the scan is due again: a pod that comes later waits for that scan. */
    public synchronized ImageLookup forPod(String image, Instant created) {
        return lookUp(image, known -> {
            GpuImageStatus status = known.status();
            if (status.hasAnswer()) {
                return ImageLookup.of(status);
            }
            return known.backsOffAt(created)
                    ? ImageLookup.failed(requireNonNull(status.failure()))
                    : ImageLookup.scanning(status);
        });
    }

    /** Has a tag resolved again, unless that has been tried since the pod was created. Returns whether the pod must wait for that. */
    public synchronized boolean recheckFor(String image, Instant created) {
        Optional<StoredImage> stale = policy.readable(image)
                .map(stored::get)
                .filter(known -> known.status().hasAnswer() && !known.readSince(created) && !known.backsOffAt(created));
        stale.ifPresent(known -> users.recheck(known.reference(), created));
        newDemand |= stale.isPresent();
        return stale.isPresent();
    }

    /**
     * For a profile that needs an answer. Only a scan that began after its spec was first seen counts.
     *
     * @param version changes with its spec
     */
    public synchronized ImageLookup forProfile(String name, String version, String image, Instant now) {
        Optional<Instant> known =
                users.profile(name).filter(use -> use.version().equals(version)).map(ImageUsers.ProfileUse::waitsSince);
        Instant since = known.orElse(now);
        newDemand |= known.isEmpty();
        users.profile(
                name,
                policy.readable(image)
                        .map(reference -> new ImageUsers.ProfileUse(reference, version, since))
                        .orElse(null));
        return lookUp(
                image,
                found -> found.readSince(since)
                        ? ImageLookup.of(found.status())
                        : found.failureSince(since)
                                .map(ImageLookup::failed)
                                .orElse(ImageLookup.scanning(found.status())));
    }

    /**
     * For a profile that needs no answer now. It keeps the GpuImage from being deleted.
     *
     * @param image null if it names none, or is gone
     */
    public synchronized void profileAtRest(String name, @Nullable String image) {
        users.profile(
                name,
                Optional.ofNullable(image)
                        .flatMap(policy::readable)
                        .map(reference -> new ImageUsers.ProfileUse(reference, "", null))
                        .orElse(null));
    }

    public synchronized List<String> takePodsToWake() {
        return drain(podsToWake);
    }

    public synchronized List<String> takeProfilesToWake() {
        return drain(profilesToWake);
    }

    /** Whether something has changed since the last call that may let a GpuImage be made, or a scan start. */
    public synchronized boolean takeNewDemand() {
        boolean changed = newDemand;
        newDemand = false;
        return changed;
    }

    /** The GpuImage to make next: that of the namespace which has fewest. It also notes which ones the limits refuse. */
    public synchronized Optional<ImageLimits.NewImage> nextToCreate() {
        var limits = new ImageLimits(stored.values(), users::uses);
        List<ImageLimits.NewImage> admitted = new ArrayList<>();
        Set<Reference> refused = new HashSet<>();
        for (Reference image : users.all()) {
            if (!stored.containsKey(image)) {
                Set<String> askers = users.profileWaitsSince(image).isPresent()
                        ? Set.of(ImageUsers.PROFILES)
                        : users.namespaces(image);
                List<ImageLimits.NewImage> ways = askers.stream()
                        .flatMap(asker -> limits.admit(image, asker).stream())
                        .toList();
                admitted.addAll(ways);
                if (ways.isEmpty() && !askers.isEmpty()) {
                    refused.add(image);
                }
            }
        }
        refused.stream().filter(image -> !overLimit.contains(image)).forEach(this::wakeUsersOf);
        overLimit = refused;
        return admitted.stream().min(Comparator.comparingInt(image -> limits.countOf(image.requestedBy())));
    }

    public synchronized Optional<String> nextToScan(Instant now) {
        return scans.next(stored, now);
    }

    /** Returns false if this image's scan may not start now. */
    public synchronized boolean takeTurn(String name, Instant now) {
        return scans.takeTurn(name, stored, now);
    }

    /** Whether a scan should give way, because nothing uses its image any more and another image waits. */
    public synchronized boolean isInTheWay(StoredImage image, Instant now) {
        return !users.uses(image.reference()) && scans.anyWaits(stored, now);
    }

    public synchronized boolean isExpired(StoredImage image, Instant now) {
        return !users.uses(image.reference())
                && Api.time(image.status().unusedSince())
                        .filter(since -> since.plus(KEPT_UNUSED).isBefore(now))
                        .isPresent();
    }

    /** The image's status, with its counts and its condition as they should be now. */
    public synchronized GpuImageStatus described(StoredImage image, @Nullable Integer nodeCount, Instant now) {
        GpuImageStatus status = image.status();
        ImageLookup state = status.hasAnswer()
                ? ImageLookup.of(status)
                : status.failure() != null ? ImageLookup.failed(status.failure()) : ImageLookup.scanning(status);
        return status.withUsage(
                policy.discover() ? users.podCount(image.reference()) : null,
                nodeCount,
                users.uses(image.reference())
                        ? null
                        : requireNonNullElse(
                                status.unusedSince(),
                                now.truncatedTo(ChronoUnit.SECONDS).toString()),
                new Condition.Stamp(status.conditions(), now)
                        .ready(status.hasAnswer(), state.reason(), state.message()));
    }

    public synchronized List<StoredImage> all() {
        return List.copyOf(stored.values());
    }

    private ImageLookup lookUp(String image, Function<StoredImage, ImageLookup> ofStored) {
        Reference reference = Reference.parse(image)
                .flatMap(name -> Reference.parse(name.toString()))
                .orElse(null);
        if (reference == null) {
            return ImageLookup.failed("InvalidSpec", "'" + PlainText.line(image, 100) + "' is no name of an image.");
        }
        if (policy.readable(image).isEmpty()) {
            return ImageLookup.failed(
                    "RegistryNotAllowed",
                    "The registry " + reference.registry() + " is not among the chart's images.registries.");
        }
        StoredImage known = stored.get(reference);
        if (known != null) {
            return ofStored.apply(known);
        }
        if (outage != null) {
            return ImageLookup.failed(ScanReport.FAILED, "Cannot run the scan: " + outage);
        }
        return overLimit.contains(reference)
                ? ImageLookup.failed(
                        "TooManyImages",
                        "A namespace may have " + ImageLimits.PER_NAMESPACE + " images in use, and the cluster "
                                + ImageLimits.IN_ALL + ".")
                : ImageLookup.scanning(GpuImageStatus.UNREAD);
    }

    private void wakeUsersOf(Reference image) {
        podsToWake.addAll(users.heldPods(image));
        profilesToWake.addAll(users.profiles(image));
    }

    private static List<String> drain(Set<String> keys) {
        List<String> taken = List.copyOf(keys);
        keys.clear();
        return taken;
    }
}
