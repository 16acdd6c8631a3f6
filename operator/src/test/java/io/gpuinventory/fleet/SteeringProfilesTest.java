package io.gpuinventory.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.scan.Images;
import io.gpuinventory.view.Cluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SteeringProfilesTest {
    private final SteeringProfiles steering = new SteeringProfiles();
    private final List<Profile> profiles = new ArrayList<>();

    @Test
    void theOldestReadyProfileSteersAndTheOthersSaySo() {
        add("a-newer", "app", 3, true);
        add("b-oldest-without-nodes", "app", 1, false);
        add("c-first-team", "app", 2, true);
        steering.settle(profiles);

        assertThat(steering.images()).containsEntry("reg.test/app", "c-first-team");
        assertThat(profiles)
                .map(profile -> condition(profile).reason())
                .containsExactly("AnotherProfileSteers", "AnotherProfileSteers", "Steering");
        assertThat(condition(profiles.get(0)).message()).contains("c-first-team");
    }

    @Test
    void theProfilesPastTheLimitAreTheNewestAndSaySo() {
        IntStream.range(0, 260)
                .forEach(index ->
                        add("profile-" + index, "a-team-with-a-long-name/and-its-model-server-" + index, index, true));
        steering.settle(profiles);

        List<String> reasons =
                profiles.stream().map(profile -> condition(profile).reason()).toList();
        assertThat(reasons).containsOnly("Steering", "TooManyProfiles").isSorted();
        assertThat(Set.copyOf(steering.images().values()))
                .hasSize(reasons.indexOf("TooManyProfiles"))
                .hasSizeGreaterThan(200);
    }

    private void add(String name, String repository, int age, boolean hasNodes) {
        String image = "reg.test/" + repository;
        var read = new ImageStatus(image, 1L, Images.DIGEST, "HasCode", List.of("sm_90"), null, "");
        profiles.add(new Profile(
                name,
                new ProfileInput(
                        Cluster.parse("{steerPods: true, image: " + image + "}", ProfileSpec.class), read, true)));
        steering.standing(
                name,
                new SteeringProfiles.Standing(
                        hasNodes, true, Instant.EPOCH.plusSeconds(age).toString()));
    }

    private Condition condition(Profile profile) {
        return steering.withCondition(profile.name(), Cluster.parse("{}", ProfileStatus.class), Cluster.STAMP)
                .conditions()
                .get(0);
    }
}
