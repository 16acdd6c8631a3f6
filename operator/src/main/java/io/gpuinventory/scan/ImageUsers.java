package io.gpuinventory.scan;

import io.gpuinventory.image.source.Reference;
import io.gpuinventory.supply.Multiset;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which pods and profiles use each image that may be read. It is guarded by the lock of {@link ImageBook}. */
final class ImageUsers {
    /** Stands for the profiles where a namespace is expected. */
    static final String PROFILES = "";

    /**
     * @param version changes with the profile's spec
     * @param waitsSince when that spec was first seen; null once the profile has its answer
     */
    record ProfileUse(
            Reference image, String version, @Nullable Instant waitsSince) {}

    /** The users of one image. */
    private static final class UsersOfImage {
        final Multiset<String> namespaces = new Multiset<>();
        final Set<String> heldPods = new HashSet<>();
        final Map<String, ProfileUse> profiles = new HashMap<>();
        Instant recheckSince = Instant.EPOCH;
    }

    private static final UsersOfImage NOBODY = new UsersOfImage();

    /** In the order in which they were first asked for. */
    private final Map<Reference, UsersOfImage> images = new LinkedHashMap<>();

    private final Map<String, List<Reference>> pods = new HashMap<>();
    private final Map<String, ProfileUse> profiles = new HashMap<>();

    /** @param key namespace/name */
    void pod(String key, List<Reference> used, boolean held) {
        String namespace = key.substring(0, key.indexOf('/'));
        List<Reference> before = used.isEmpty() ? pods.remove(key) : pods.put(key, used);
        // The new uses are counted first, so that an image keeps its place in the order.
        used.forEach(image -> change(image, users -> users.namespaces.count(namespace, 1)));
        Stream.ofNullable(before)
                .flatMap(List::stream)
                .forEach(image -> change(image, users -> {
                    users.namespaces.count(namespace, -1);
                    users.heldPods.remove(key);
                }));
        if (held) {
            used.forEach(image -> change(image, users -> users.heldPods.add(key)));
        }
    }

    void profile(String name, @Nullable ProfileUse use) {
        ProfileUse before = use == null ? profiles.remove(name) : profiles.put(name, use);
        if (before != null && (use == null || !use.image().equals(before.image()))) {
            change(before.image(), users -> users.profiles.remove(name));
        }
        if (use != null) {
            change(use.image(), users -> users.profiles.put(name, use));
        }
    }

    Optional<ProfileUse> profile(String name) {
        return Optional.ofNullable(profiles.get(name));
    }

    /** For a held pod that wants the tag resolved at that time or later. */
    void recheck(Reference image, Instant since) {
        change(image, users -> users.recheckSince = Collections.max(List.of(users.recheckSince, since)));
    }

    Optional<Instant> recheckSince(Reference image) {
        return Optional.of(of(image).recheckSince)
                .filter(since -> !of(image).heldPods.isEmpty() && since.isAfter(Instant.EPOCH));
    }

    Set<Reference> all() {
        return images.keySet();
    }

    boolean uses(Reference image) {
        return images.containsKey(image);
    }

    int podCount(Reference image) {
        return of(image).namespaces.counts().values().stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    Set<String> namespaces(Reference image) {
        return of(image).namespaces.counts().keySet();
    }

    Set<String> heldPods(Reference image) {
        return of(image).heldPods;
    }

    Set<String> profiles(Reference image) {
        return of(image).profiles.keySet();
    }

    /** The latest time since which a profile has waited for it. */
    Optional<Instant> profileWaitsSince(Reference image) {
        return of(image).profiles.values().stream()
                .flatMap(use -> Stream.ofNullable(use.waitsSince()))
                .max(Comparator.naturalOrder());
    }

    private UsersOfImage of(Reference image) {
        return images.getOrDefault(image, NOBODY);
    }

    private void change(Reference image, Consumer<UsersOfImage> change) {
        UsersOfImage users = images.computeIfAbsent(image, absent -> new UsersOfImage());
        change.accept(users);
        if (users.namespaces.counts().isEmpty() && users.profiles.isEmpty()) {
            images.remove(image);
        }
    }
}
