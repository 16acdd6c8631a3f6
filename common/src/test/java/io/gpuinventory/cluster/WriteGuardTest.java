package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.cluster.WriteGuard.Change;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WriteGuardTest {
    private static final Change CHANGE = new Change("before", "wanted");

    private Duration now = Duration.ZERO;
    private final WriteGuard guard = new WriteGuard(() -> now);

    @BeforeEach
    void createAndThenSetTheStatus() {
        guard.wrote(
                "a",
                null,
                CHANGE,
                new NodeBuilder()
                        .withNewMetadata()
                        .withResourceVersion("100")
                        .endMetadata()
                        .build());
    }

    @Test
    void aWriteIsNotRepeatedWhileTheWatchIsBehindOrHalfWay() {
        assertThat(guard.due("a", null, CHANGE)).isFalse();
        assertThat(guard.due("a", "99", new Change("half way", "wanted"))).isFalse();

        now = now.plus(WriteGuard.PATIENCE).plusSeconds(1);
        assertThat(guard.due("a", null, CHANGE)).isTrue();
    }

    @Test
    void whatTheServerWouldNotKeepIsNeverWrittenAgain() {
        now = now.plus(Duration.ofDays(1));

        assertThat(guard.due("a", "100", CHANGE)).isFalse();
    }

    @Test
    void aResultThatIsWrongInAnotherWayIsPatchedAgain() {
        assertThat(guard.due("a", "100", new Change("crossed", "wanted"))).isTrue();
    }

    @Test
    void aLaterEditOrANewWishIsDue() {
        assertThat(guard.due("a", "101", CHANGE)).isTrue();
        assertThat(guard.due("a", "99", new Change("before", "other"))).isTrue();
    }
}
