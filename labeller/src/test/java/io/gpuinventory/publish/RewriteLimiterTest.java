package io.gpuinventory.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RewriteLimiterTest {
    private Duration now = Duration.ZERO;
    private final RewriteLimiter repairs = new RewriteLimiter("the labels", () -> now);

    @Test
    void anHourOfFightingCostsFewWritesAndANewWishDoesNotWait() {
        int writes = 0;
        for (; now.toHours() < 1; now = now.plusSeconds(1)) {
            if (repairs.allow("ours")) {
                repairs.wrote("ours");
                writes++;
            }
        }

        assertThat(writes).isBetween(12, 40);
        assertThat(repairs.allow("the GPU has failed")).isTrue();
    }

    @Test
    void editsThatAreFarApartAreEachRepairedAtOnce() {
        for (; now.toHours() < 10; now = now.plusMinutes(20)) {
            repairs.wrote("ours");

            assertThat(repairs.allow("ours")).isTrue();
        }
    }
}
