package io.gpuinventory.facts;

import io.gpuinventory.host.UnreadableException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel log has said about GPUs. Times are on the probes' monotonic clock.
 *
 * @param events the latest of each kind for each GPU, and the first of each kind of fault, oldest first
 * @param opened when the reading began; nothing is known of what the log had lost by then
 * @param unread why the log could not be read, if it could not
 */
public record LogFacts(
        List<Event> events,
        Duration opened,
        Duration now,
        @Nullable UnreadableException unread) {
    public static final LogFacts NONE = new LogFacts(List.of(), Duration.ZERO, Duration.ZERO, null);

    /** How long after an event the driver's word on it counts: it updates its own state a little later. */
    public static final Duration SETTLING = Duration.ofSeconds(5);

    /** How long an event is held against a GPU that works. */
    public static final Duration WARNINGS_LAST = Duration.ofHours(1);

    /**
     * @param micros the record's own time, since the boot
     * @param relapses how many times in a row its GPU has failed again soon after a recovery
     */
    public record Event(LogLine line, long sequence, long micros, Duration at, int relapses) {
        public Event(LogLine line, long sequence, long micros, Duration at) {
            this(line, sequence, micros, at, 0);
        }
    }

    public boolean denied() {
        return unread != null && unread.kind() == UnreadableException.Kind.DENIED;
    }

    public Duration age(Event event) {
        return now.minus(event.at());
    }

    /** Whether an event is so recent that the next seconds may change what it means. */
    public boolean settling() {
        return events.stream().anyMatch(event -> age(event).compareTo(SETTLING) < 0);
    }
}
