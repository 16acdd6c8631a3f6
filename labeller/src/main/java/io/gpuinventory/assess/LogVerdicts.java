package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.LogPosition;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The findings that come from the kernel log. A log says that something happened, never that it is over, and it loses
 * its oldest records. So the stored findings are the memory, and the stored position keeps an event from counting twice.
 *
 * <pre>
 * What happens                                                  A fault              A warning
 * an event past the position                                    begins               begins
 * the driver says 5 s after the last fault that all is well     becomes a warning    stays
 * the log says so, and no fault follows within 5 s              becomes a warning    stays
 * an hour without such an event                                 stays                ends
 * a new boot, or a new value of clear-faults                    ends                 ends
 * </pre>
 *
 * An instance serves one assessment.
 */
final class LogVerdicts {
    static final Duration WARNINGS_LAST = Duration.ofHours(1);

    /** @param began null for one that is stored with its date */
    record Logged(Symptom symptom, @Nullable Instant began) {}

    private final LogFacts log;
    private final Recall recall;
    private final Instant now;
    private final @Nullable String clearedBy;
    private final boolean cleared;
    private final long position;
    private boolean moved;

    LogVerdicts(LogFacts log, Recall recall, Optional<String> clearFaults, Instant now) {
        this.log = log;
        this.recall = recall;
        this.now = now;
        LogPosition stored = requireNonNullElse(recall.previous().kernelLog(), LogPosition.START);
        clearedBy = clearFaults.orElse(null);
        cleared = clearedBy != null && !clearedBy.equals(stored.clearedBy());
        position = recall.sameBoot() ? requireNonNullElse(stored.sequence(), -1L) : -1;
    }

    /** @param alone whether it is its vendor's only GPU, so that a line without an address can mean no other */
    List<Logged> ofGpu(Roster.Member member, boolean alone) {
        Optional<PciAddress> address = Optional.ofNullable(member.gpu().pciAddress())
                .flatMap(PciAddress::parse)
                .map(PciAddress::firstFunction);
        List<LogFacts.Event> events = events(member.vendor())
                .filter(event -> event.line().address() == null
                        ? alone && event.line().ofOneGpu()
                        : address.equals(Optional.of(event.line().address())))
                .toList();
        return judge(
                events,
                member.past().loggedFindings(),
                member.past()::symptom,
                member.observed().vitals().soundAt(),
                UnaryOperator.identity());
    }

    /** Of the lines that name no GPU. They only warn, since there is no telling which GPU to take out. */
    List<Logged> ofVendor(Vendor vendor, boolean oneGpu) {
        List<Finding> stored = recall.previous().findings().stream()
                .filter(finding ->
                        finding.gpuIds().isEmpty() && vendor.id().equals(finding.vendor()) && Past.isLogged(finding))
                .toList();
        return judge(
                events(vendor)
                        .filter(event -> event.line().address() == null
                                && !(oneGpu && event.line().ofOneGpu()))
                        .toList(),
                stored,
                Past.NONE::symptom,
                null,
                symptom -> symptom.verdict() == Verdict.TRUE
                        ? symptom
                        : new Symptom(Reason.HARDWARE_ERRORS, symptom.message() + " It does not say which GPU."));
    }

    /** To be stored once all is judged. It moves only with a finding, so that repeats of an event cause no write. */
    @Nullable
    LogPosition position() {
        long last = moved || cleared
                ? log.events().stream().mapToLong(LogFacts.Event::sequence).reduce(position, Math::max)
                : position;
        return last < 0 && clearedBy == null ? null : new LogPosition(last < 0 ? null : last, clearedBy);
    }

    private Stream<LogFacts.Event> events(Vendor vendor) {
        return log.events().stream().filter(event -> event.line().vendor() == vendor);
    }

    private List<Logged> judge(
            List<LogFacts.Event> events,
            List<Finding> stored,
            Function<Finding, Optional<Symptom>> symptomOf,
            @Nullable Duration soundAt,
            UnaryOperator<Symptom> weighed) {
        if (cleared) {
            return List.of();
        }
        Map<Reason, Logged> standing = new EnumMap<>(Reason.class);
        Map<Reason, Instant> storedSince = new EnumMap<>(Reason.class);
        for (Finding finding : recall.sameBoot() ? stored : List.<Finding>of()) {
            symptomOf.apply(finding).ifPresent(symptom -> {
                standing.put(symptom.reason(), new Logged(symptom, null));
                finding.began().ifPresent(since -> storedSince.put(symptom.reason(), since));
            });
        }
        Map<Reason, Logged> before = Map.copyOf(standing);
        events.stream().filter(event -> event.sequence() > position).forEach(event -> begin(event, weighed, standing));
        if (mended(events, soundAt)) {
            lowerFaults(standing);
        }
        standing.values()
                .removeIf(logged -> logged.symptom().verdict() == Verdict.TRUE
                        && expired(
                                logged, events, storedSince.get(logged.symptom().reason())));
        moved |= !standing.equals(before);
        return List.copyOf(standing.values());
    }

    private void begin(LogFacts.Event event, UnaryOperator<Symptom> weighed, Map<Reason, Logged> standing) {
        Symptom said = event.line().symptom();
        if (said == null || (!event.line().fault() && !recent(log.age(event)))) {
            return;
        }
        Symptom symptom = weighed.apply(said).from(Source.KERNEL_LOG);
        Logged old = standing.get(symptom.reason());
        if (old == null) {
            standing.put(symptom.reason(), new Logged(symptom, now.minus(log.age(event))));
        } else if (event.line().effect() == LogLine.Effect.REPLACES
                && !old.symptom().message().equals(symptom.message())) {
            standing.put(symptom.reason(), new Logged(symptom, old.began()));
        }
    }

    /** Where the log no longer has the fault, it was before the reading began. */
    private boolean mended(List<LogFacts.Event> events, @Nullable Duration soundAt) {
        Optional<LogFacts.Event> fault =
                events.stream().filter(event -> event.line().fault()).reduce((first, last) -> last);
        Duration settled =
                fault.map(event -> event.at().plus(LogFacts.SETTLING)).orElse(log.opened());
        return (soundAt != null && soundAt.compareTo(settled) >= 0)
                || events.stream()
                        .skip(fault.map(events::indexOf).orElse(0))
                        .anyMatch(event -> event.line().effect() == LogLine.Effect.MENDS
                                && log.age(event).compareTo(LogFacts.SETTLING) >= 0);
    }

    private void lowerFaults(Map<Reason, Logged> standing) {
        for (Logged fault : List.copyOf(standing.values())) {
            if (fault.symptom().verdict() == Verdict.FALSE) {
                // Else a probe that fails later would let the event condemn the GPU again.
                moved = true;
                standing.remove(fault.symptom().reason());
                standing.putIfAbsent(
                        Reason.HARDWARE_ERRORS,
                        new Logged(
                                new Symptom(
                                                Reason.HARDWARE_ERRORS,
                                                "The GPU has recovered from this: "
                                                        + fault.symptom().message())
                                        .from(Source.KERNEL_LOG),
                                now));
            }
        }
    }

    /** After a restart with a log that has turned over, the finding's date is all that there is to go by. */
    private boolean expired(Logged warning, List<LogFacts.Event> events, @Nullable Instant storedSince) {
        Reason reason = warning.symptom().reason();
        return !recent(events.stream()
                .filter(event -> event.line().fault()
                        ? reason == Reason.HARDWARE_ERRORS
                        : event.line().symptom() != null
                                && event.line().symptom().reason() == reason)
                .map(log::age)
                .min(Comparator.naturalOrder())
                .or(() -> Optional.ofNullable(storedSince)
                        .or(() -> Optional.ofNullable(warning.began()))
                        .map(since -> Duration.between(since, now).abs()))
                .orElse(WARNINGS_LAST));
    }

    private static boolean recent(Duration age) {
        return age.compareTo(WARNINGS_LAST) < 0;
    }
}
