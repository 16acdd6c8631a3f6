package io.gpuinventory.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
    private Duration now = Duration.ZERO;
    private boolean open = true;
    private final WorkQueue queue = new WorkQueue(() -> now);
    private final WorkQueue.Lane lane = queue.lane(new Controller.Settings("one", 2, List.of()), () -> open);

    @Test
    void repeatsAreOneRunAndUrgentKeysComeFirst() {
        Stream.of("a", "b", "a", "c").forEach(lane::add);
        lane.addFirst("c");

        assertThat(drain()).containsExactly("c", "a", "b");
        assertThat(queue.isEmpty()).isTrue();
    }

    @Test
    void aKeyThatWaitsToBeTriedAgainHoldsUpNoOtherAndIsWokenByAnEvent() {
        lane.add("failing");
        queue.done(queue.poll().orElseThrow(), Optional.of(Duration.ofMinutes(30)));
        lane.add("fine");
        assertThat(drain()).containsExactly("fine");
        assertThat(queue.isEmpty()).isFalse();

        lane.add("failing");

        assertThat(drain()).containsExactly("failing");
        now = now.plusHours(1);
        assertThat(drain()).as("its timer has ended").isEmpty();
    }

    @Test
    void theEarliestTimerCountsAndDoesNotMakeAKeyStale() {
        Stream.of(20, 10, 30).forEach(seconds -> lane.addAfter("a", Duration.ofSeconds(seconds)));
        now = now.plusSeconds(9);
        assertThat(drain()).isEmpty();
        assertThat(queue.isEmpty()).isTrue();

        now = now.plusSeconds(1);

        assertThat(drain()).containsExactly("a");
    }

    @Test
    void aChangeDuringARunGivesOneMoreAfterItAndNoneBesideIt() {
        lane.add("slow");
        WorkQueue.Work slow = queue.poll().orElseThrow();
        Stream.of("slow", "slow", "other").forEach(lane::add);
        assertThat(drain()).containsExactly("other");

        queue.done(slow, Optional.empty());

        assertThat(queue.isEmpty()).isFalse();
        assertThat(drain()).containsExactly("slow");
    }

    @Test
    void aLaneThatIsFullOrClosedHoldsUpOnlyThoseThatComeAfterIt() {
        WorkQueue.Lane other = queue.lane(new Controller.Settings("other", 1, List.of()), () -> true);
        WorkQueue.Lane later = queue.lane(new Controller.Settings("later", 1, List.of(), Set.of("one")), () -> true);
        Stream.of("a", "b", "c").forEach(lane::add);
        List<WorkQueue.Work> busy =
                List.of(queue.poll().orElseThrow(), queue.poll().orElseThrow());
        later.add("last");
        other.add("free");
        assertThat(drain()).containsExactly("free");

        open = false;
        busy.forEach(work -> queue.done(work, Optional.empty()));
        assertThat(drain()).isEmpty();
        open = true;

        assertThat(drain()).containsExactly("c", "last");
    }

    @Test
    void aKeyIsOverdueFromItsFirstChangeHoweverOftenItIsTried() {
        lane.add("a");
        for (int minute = 0; minute < 3; minute++) {
            assertThat(queue.waitingLongerThan(Duration.ofMinutes(2))).isEmpty();
            queue.done(queue.poll().orElseThrow(), Optional.of(Duration.ofMinutes(1)));
            now = now.plusMinutes(1);
        }

        assertThat(queue.waitingLongerThan(Duration.ofMinutes(2))).isEqualTo(Map.of("one", "a"));
    }

    private List<String> drain() {
        List<String> keys = new ArrayList<>();
        for (Optional<WorkQueue.Work> work = queue.poll(); work.isPresent(); work = queue.poll()) {
            keys.add(work.get().key());
            queue.done(work.get(), Optional.empty());
        }
        return keys;
    }
}
