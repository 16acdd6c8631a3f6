package io.gpuinventory.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class KeyedQueueTest {
    private final Backlog backlog = new Backlog("test", Ticker.SYSTEM);
    private final List<String> runs = new CopyOnWriteArrayList<>();

    @Test
    void repeatsAreOneRunAndUrgentKeysComeFirst() throws InterruptedException {
        try (var queue = new KeyedQueue(backlog, 1, () -> true, this::note)) {
            Stream.of("a", "b", "a", "c").forEach(queue::add);
            queue.addUrgent("c");
            queue.start();
            drain();
        }
        assertThat(runs).containsExactly("c", "a", "b");
    }

    @Test
    void aKeyThatFailsOrThrowsHoldsUpNoOtherAndIsTriedAgain() throws InterruptedException {
        try (var queue = new KeyedQueue(backlog, 1, () -> true, key -> {
            runs.add(key);
            if (key.equals("bug")) {
                throw new IllegalStateException("on purpose");
            }
            return Optional.of(Duration.ofMillis(20))
                    .filter(again -> key.equals("failing") && Collections.frequency(runs, key) < 3);
        })) {
            Stream.of("bug", "failing", "fine").forEach(queue::add);
            queue.start();
            while (Collections.frequency(runs, "failing") < 3) {
                Thread.sleep(5);
            }
        }
        assertThat(runs).containsExactly("bug", "failing", "fine", "failing", "failing");
        assertThat(backlog.isEmpty()).as("the one that threw still waits").isFalse();
    }

    @Test
    void aChangeDuringARunGivesOneMoreAfterItAndNoneBesideIt() throws InterruptedException {
        var started = new Semaphore(0);
        var release = new Semaphore(0);
        try (var queue = new KeyedQueue(backlog, 2, () -> true, key -> {
            if (key.equals("slow")) {
                started.release();
                release.acquire();
            }
            return note(key);
        })) {
            queue.start();
            queue.add("slow");
            started.acquire();
            Stream.of("slow", "slow", "other").forEach(queue::add);
            while (runs.isEmpty()) {
                Thread.sleep(5);
            }
            release.release(5);
            drain();
        }
        assertThat(runs).containsExactly("other", "slow", "slow");
    }

    private Optional<Duration> note(String key) {
        runs.add(key);
        return Optional.empty();
    }

    private void drain() throws InterruptedException {
        while (!backlog.isEmpty()) {
            Thread.sleep(5);
        }
    }
}
