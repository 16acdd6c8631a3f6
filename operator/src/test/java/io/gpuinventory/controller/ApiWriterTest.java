package io.gpuinventory.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ApiWriterTest {
    private final List<String> made = new ArrayList<>();
    private Duration now = Duration.ZERO;
    private boolean leading = true;
    private final ApiWriter writes =
            new ApiWriter(null, result -> {}, () -> made.add("renew"), () -> now, () -> leading);

    @Test
    void aWriteThatFailsWaitsLongerEachTimeAndNoOtherDoes() {
        Duration first = write("a", 403).orElseThrow();
        assertThat(write("a", 200)).isPresent();
        assertThat(write("b", 200)).isEmpty();
        for (int failure = 0; failure < 3; failure++) {
            now = now.plusMinutes(1);
            assertThat(write("a", 403).orElseThrow()).isGreaterThanOrEqualTo(first);
        }

        assertThat(made).containsExactly("a", "b", "a", "a", "a");
    }

    @Test
    void aWriteIsNotRepeatedWhileTheWatchHasYetToShowIt() {
        write("a", 200);
        assertThat(write("a", 200)).isPresent();
        now = now.plusSeconds(6);
        write("a", 200);

        assertThat(made).containsExactly("a", "a");
    }

    @Test
    void silenceRenewsTheWatchesAndOnlyALeaderWrites() {
        write("a", -1);
        leading = false;

        assertThat(write("b", 200)).isPresent();
        assertThat(made).containsExactly("a", "renew");
    }

    private Optional<Duration> write(String key, int answer) {
        return writes.write(key, "1", "wanted", client -> {
            made.add(key);
            if (answer != 200) {
                throw new KubernetesClientException("refused", answer, null);
            }
            return new NodeBuilder()
                    .withNewMetadata()
                    .withResourceVersion("2")
                    .endMetadata()
                    .build();
        });
    }
}
