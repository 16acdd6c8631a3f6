package io.gpuinventory.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What every profile makes of one shape. Each judges it once, however many nodes have it. */
public final class ProfileMatches {
    /** A driver may load this long after a boot without the node losing its profiles. */
    public static final Duration BOOT_TIME = Duration.ofMinutes(15);

    private final NodeShape shape;
    private Map<Profile, Profile.Match> matches = Map.of();
    private Map<String, String> labels = Map.of();
    private List<Profile> doubtful = List.of();

    public ProfileMatches(NodeShape shape, Collection<Profile> profiles) {
        this.shape = shape;
        update(profiles);
    }

    /** A profile whose spec has changed is a new object. */
    public void update(Collection<Profile> profiles) {
        Map<Profile, Profile.Match> before = matches;
        matches = profiles.stream()
                .collect(toMap(
                        profile -> profile,
                        profile -> Optional.ofNullable(before.get(profile)).orElseGet(() -> profile.judge(shape))));
        labels = Map.copyOf(profiles.stream()
                .filter(profile -> of(profile).rejection().isEmpty())
                .collect(toMap(Profile::label, profile -> "true")));
        doubtful = profiles.stream()
                .filter(profile -> of(profile)
                        .rejection()
                        .filter(why -> why.certainty() != Rejection.Certainty.CERTAIN)
                        .isPresent())
                .toList();
    }

    public Profile.Match of(Profile profile) {
        return requireNonNull(matches.get(profile));
    }

    /** The labels of the profiles that match. */
    public Map<String, String> labels() {
        return labels;
    }

    /** The profiles whose label a node has and keeps, though it does not match now: labels are load-bearing. */
    public Set<String> kept(NodeView node, InventoryView inventory, boolean booting) {
        return Set.copyOf((inventory.inGrace() ? matches.keySet() : doubtful)
                .stream()
                        .filter(profile -> node.hasProfile(profile.label()))
                        .filter(profile -> of(profile)
                                .rejection()
                                .filter(why -> inventory.inGrace()
                                        || booting
                                        || why.certainty() == Rejection.Certainty.UNKNOWN)
                                .isPresent())
                        .map(Profile::name)
                        .toList());
    }
}
