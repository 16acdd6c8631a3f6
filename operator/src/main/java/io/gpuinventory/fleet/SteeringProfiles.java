package io.gpuinventory.fleet;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.profile.Profile;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the profile that steers each image, among those with steerPods, and tells the others why they do not. */
public final class SteeringProfiles {
    /** The fleet must fit into etcd. This is room for about 200 profiles. */
    private static final int MAX_BYTES = 200_000;

    private static final String CONDITION = "Steering";

    /**
     * A profile's claim to an image. A profile that is only resolving its tag again keeps its standing, so that another does
     * not take its pods over meanwhile.
     *
     * @param created in RFC 3339
     */
    public record Standing(boolean hasNodes, boolean hasAnswer, String created) {
        private static final Standing NEW = new Standing(false, false, "");

        private static final Comparator<Standing> STRONGEST_FIRST = Comparator.comparing(
                        (Standing each) -> !each.hasNodes)
                .thenComparing(each -> !(each.hasNodes && each.hasAnswer))
                .thenComparing(Standing::created);

        public static Standing of(@Nullable ProfileStatus status, String created) {
            return new Standing(
                    status != null && status.matchingNodeCount() > 0,
                    status != null && status.image() != null,
                    created);
        }
    }

    private record SteeringState(boolean steers, String reason, String message) {}

    private static final SteeringState NOT_KNOWN = new SteeringState(
            false,
            "ImageNotKnown",
            "The pods of spec.image are not steered until it is known what that was built for.");

    private final Map<String, Standing> standings = new HashMap<>();
    private Map<String, SteeringState> states = Map.of();
    private Map<String, String> images = Map.of();

    /** Returns whether it has changed. */
    public boolean standing(String profile, Standing standing) {
        return !standing.equals(standings.put(profile, standing));
    }

    public void forget(String profile) {
        standings.remove(profile);
    }

    /** Returns the profiles whose condition has changed. */
    public Set<String> settle(Collection<Profile> profiles) {
        var chosen = new TreeMap<String, String>();
        var newStates = new HashMap<String, SteeringState>();
        int bytes = 0;
        for (Profile profile : strongestFirst(profiles)) {
            List<String> names = profile.steeredImages();
            String rival = names.isEmpty() ? null : chosen.get(names.get(0));
            int needed = names.stream()
                    .filter(name -> !chosen.containsKey(name))
                    .mapToInt(name -> 2 * name.length() + profile.name().length() + Fleet.BYTES_AROUND_AN_ENTRY)
                    .sum();
            SteeringState state;
            if (names.isEmpty()) {
                state = NOT_KNOWN;
            } else if (rival != null) {
                state = new SteeringState(
                        false,
                        "AnotherProfileSteers",
                        "The profile " + rival
                                + " steers the pods of this image. The oldest profile that is Ready does.");
            } else if (bytes + needed > MAX_BYTES) {
                state = new SteeringState(
                        false,
                        "TooManyProfiles",
                        "The names of steered images may take " + MAX_BYTES / 1000
                                + " kB, and older profiles have used that up. Steer by image instead, or delete some.");
            } else {
                // While another repository is read, only the image that the profile named before is steered.
                boolean current = Optional.ofNullable(profile.input().spec().image())
                        .flatMap(Reference::parse)
                        .filter(image -> names.containsAll(image.spellings(null)))
                        .isPresent();
                state = current ? new SteeringState(true, "Steering", "Admission knows its image.") : NOT_KNOWN;
                bytes += needed;
                names.forEach(name -> chosen.putIfAbsent(name, profile.name()));
            }
            newStates.put(profile.name(), state);
        }
        Set<String> changed = newStates.keySet().stream()
                .filter(name -> !Objects.equals(newStates.get(name), states.get(name)))
                .collect(toSet());
        states = newStates;
        images = chosen;
        return changed;
    }

    /** The profile that steers each name of an image. */
    public Map<String, String> images() {
        return images;
    }

    public ProfileStatus withCondition(String profile, ProfileStatus status, Condition.Stamp stamp) {
        SteeringState state = states.get(profile);
        return state == null
                ? status
                : status.withImage(
                        status.image(),
                        Stream.concat(
                                        status.conditions().stream(),
                                        Stream.of(stamp.of(
                                                CONDITION,
                                                state.steers() ? "True" : "False",
                                                state.reason(),
                                                state.message())))
                                .toList());
    }

    private List<Profile> strongestFirst(Collection<Profile> profiles) {
        return profiles.stream()
                .filter(profile -> Boolean.TRUE.equals(profile.input().spec().steerPods()))
                .sorted(Comparator.comparing(
                                (Profile profile) -> standings.getOrDefault(profile.name(), Standing.NEW),
                                Standing.STRONGEST_FIRST)
                        .thenComparing(Profile::name))
                .toList();
    }
}
