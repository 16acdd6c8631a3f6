package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Symptom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Counts a card's faults over a week. The times are stored with the card, so they follow it to another slot or boot. */
final class FaultCounter {
    private static final Duration REMEMBERED = Duration.ofDays(7);
    private static final int TOO_MANY = 3;
    private static final int MAX_TIMES = 10;

    private FaultCounter() {}

    /** A fault that comes back before the card has been seen to work, as after a reboot that did not help, is the same one for a day. */
    static List<String> times(PreviousGpu previousGpu, List<Faults.MergedFault> faults, Instant now) {
        boolean anew = previousGpu.verdict() == Verdict.TRUE
                || stored(previousGpu).noneMatch(time -> younger(time, Duration.ofDays(1), now));
        Stream<String> onset = faults.stream()
                .filter(fault -> anew && !fault.continued())
                .limit(1)
                .map(fault -> requireNonNullElse(fault.since(), FindingList.date(now)));
        List<String> times = Stream.concat(stored(previousGpu), onset)
                .filter(time -> younger(time, REMEMBERED, now))
                .toList();
        return times.subList(Math.max(0, times.size() - MAX_TIMES), times.size());
    }

    static Optional<Symptom> warning(List<String> times) {
        return Symptom.when(
                times.size() >= TOO_MANY,
                Reason.REPEATED_FAULT,
                "This card has had " + TOO_MANY + " or more faults within " + REMEMBERED.toDays() + " days.");
    }

    /** How often it has failed again within this time. */
    static int within(Duration span, PreviousGpu previousGpu, Instant now) {
        return (int) Math.max(
                0, stored(previousGpu).filter(time -> younger(time, span, now)).count() - 1);
    }

    private static Stream<String> stored(PreviousGpu previousGpu) {
        return Stream.ofNullable(previousGpu.gpu()).flatMap(gpu -> gpu.recentFaults().stream());
    }

    private static boolean younger(String time, Duration span, Instant now) {
        return Api.time(time)
                .filter(began -> Duration.between(began, now).abs().compareTo(span) < 0)
                .isPresent();
    }
}
