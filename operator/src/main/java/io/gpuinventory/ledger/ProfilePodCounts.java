package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.supply.Multiset;
import io.gpuinventory.supply.NameIndex;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.PodView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the GPU pods of each profile: those that select its label or claim its class. Each change returns the profiles concerned. */
final class ProfilePodCounts {
    private final Map<String, PodView> pods = new HashMap<>();
    private final Map<String, ClaimView> claims = new HashMap<>();
    private final NameIndex podsByClaim = new NameIndex();
    private final Multiset<String> counts = new Multiset<>();

    @Nullable
    PodView pod(String key) {
        return pods.get(key);
    }

    Set<String> pod(String key, @Nullable PodView pod) {
        return recount(Set.of(key), () -> {
            PodView before = pod == null ? pods.remove(key) : pods.put(key, pod);
            Stream.ofNullable(before)
                    .flatMap(old -> old.claims().stream())
                    .forEach(claim -> podsByClaim.file(claim, key, false));
            Stream.ofNullable(pod)
                    .flatMap(fresh -> fresh.claims().stream())
                    .forEach(claim -> podsByClaim.file(claim, key, true));
        });
    }

    @Nullable
    ClaimView claim(String key) {
        return claims.get(key);
    }

    /** The nodes of the pods that have this claim. */
    Stream<String> nodesOf(String claim) {
        return podsByClaim.of(claim).stream()
                .map(pod -> requireNonNull(pods.get(pod)).nodeName());
    }

    Set<String> claim(String key, @Nullable ClaimView claim) {
        return recount(podsByClaim.of(key), () -> claims.compute(key, (same, before) -> claim));
    }

    int of(String profile) {
        return counts.of(profile);
    }

    private Set<String> recount(Set<String> podKeys, Runnable change) {
        Set<String> concerned = new HashSet<>();
        count(podKeys, -1, concerned);
        change.run();
        count(podKeys, 1, concerned);
        return concerned;
    }

    private void count(Set<String> podKeys, int change, Set<String> concerned) {
        podKeys.stream()
                .map(pods::get)
                .filter(Objects::nonNull)
                .flatMap(this::profilesOf)
                .forEach(profile -> {
                    counts.count(profile, change);
                    concerned.add(profile);
                });
    }

    /** A pod whose claims are all for other devices is no GPU pod, whatever it selects. */
    private Stream<String> profilesOf(PodView pod) {
        List<ClaimView> own =
                pod.claims().stream().map(claims::get).filter(Objects::nonNull).toList();
        return pod.requests().isEmpty() && own.isEmpty()
                ? Stream.empty()
                : Stream.concat(pod.profiles().stream(), own.stream().flatMap(claim -> claim.profiles().stream()))
                        .distinct();
    }
}
