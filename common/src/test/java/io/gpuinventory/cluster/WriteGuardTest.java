package io.gpuinventory.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WriteGuardTest {
    private Duration now = Duration.ZERO;
    private final WriteGuard guard = new WriteGuard(() -> now);

    @BeforeEach
    void createAndThenSetTheStatus() {
        guard.wrote(
                "a",
                null,
                "wanted",
                new NodeBuilder()
                        .withNewMetadata()
                        .withResourceVersion("100")
                        .endMetadata()
                        .build());
    }

    @Test
    void aWriteIsNotRepeatedWhileTheWatchIsBehindOrHalfWay() {
        assertThat(guard.due("a", null, "wanted")).isFalse();
        assertThat(guard.due("a", "99", "wanted")).isFalse();

        now = now.plus(WriteGuard.PATIENCE).plusSeconds(1);
        assertThat(guard.due("a", null, "wanted")).isTrue();
    }

    @Test
    void whatTheServerWouldNotKeepIsNeverWrittenAgain() {
        now = now.plus(Duration.ofDays(1));

        assertThat(guard.due("a", "100", "wanted")).isFalse();
    }

    @Test
    void aLaterEditOrANewWishIsDue() {
        assertThat(guard.due("a", "101", "wanted")).isTrue();
        assertThat(guard.due("a", "99", "other")).isTrue();
    }
}
