package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.LogPosition;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.RebootFault;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The findings that come from the kernel log. A log says that something happened, never that it is over, and it loses
 * its oldest records. So the stored findings are the memory, and the stored position keeps an event from counting twice.
 *
 * <pre>
 * What happens                                                 A fault              A warning
 * an event past the position                                   begins               begins
 * a reset has not ended after five minutes                     begins
 * a clean probe, begun the wait after the last fault           becomes a warning    stays
 * the log tells of a recovery, and the wait passes             becomes a warning    stays
 * an hour without such an event                                stays                ends
 * a new boot                                                   becomes a warning    ends
 * a new value of clear-faults                                  ends                 ends
 * </pre>
 *
 * The wait is 5 s, and doubles with each relapse. Only the last two rows end the finding of a {@link Source#lasting}
 * source. An instance serves one assessment.
 */
final class LogVerdicts {
    private static final Duration LONGEST_RESET = Duration.ofMinutes(5);

    /** The longest wait is 43 minutes. */
    private static final int MAX_DOUBLINGS = 9;

    record Logged(Symptom symptom, Instant began) {
        boolean fault() {
            return symptom.verdict() == Verdict.FALSE;
        }

        private FindingKey kind() {
            return new FindingKey(
                    Faults.needsReboot(symptom) ? Reason.RESET_REQUIRED : symptom.reason(),
                    symptom.source() != null && symptom.source().lasting());
        }
    }

    /** A GPU has one finding of each. All faults that need a reboot are of one kind. */
    private record FindingKey(Reason reason, boolean lasting) {}

    private static final FindingKey ERRORS = new FindingKey(Reason.HARDWARE_ERRORS, false);

    private final LogFacts log;
    private final PreviousInventory previousInventory;
    private final Instant now;
    private final @Nullable String clearedBy;
    private final boolean cleared;
    private final long position;
    private boolean moved;

    LogVerdicts(LogFacts log, PreviousInventory previousInventory, Optional<String> clearFaults, Instant now) {
        this.log = log;
        this.previousInventory = previousInventory;
        this.now = now;
        LogPosition stored = requireNonNullElse(previousInventory.previous().kernelLog(), LogPosition.START);
        clearedBy = clearFaults.orElse(null);
        cleared = clearedBy != null && !clearedBy.equals(stored.clearedBy());
        position = previousInventory.sameBoot() ? requireNonNullElse(stored.sequence(), -1L) : -1;
    }

    /** @param alone whether it is its vendor's only GPU, so that a line without an address can mean no other */
    List<Logged> ofGpu(ExpectedGpus.ExpectedGpu member, boolean alone) {
        Optional<PciAddress> address = Optional.ofNullable(member.gpu().pciAddress())
                .flatMap(PciAddress::parse)
                .map(PciAddress::firstFunction);
        List<LogFacts.Event> events = events(member.vendor())
                .filter(event -> event.line().address() == null
                        ? alone && event.line().ofOneGpu()
                        : address.equals(Optional.of(event.line().address())))
                .toList();
        PreviousGpu previousGpu = member.previousGpu();
        return judge(
                events,
                inherited(previousGpu.loggedFindings(), previousGpu),
                mended(events, member.observed(), FaultCounter.within(LogFacts.WARNINGS_LAST, previousGpu, now)),
                UnaryOperator.identity());
    }

    /** Whether a person has just asked for the faults to be forgotten. */
    boolean cleared() {
        return cleared;
    }

    /** Of the lines that name no GPU. They only warn, since there is no telling which GPU to take out. */
    List<Logged> ofVendor(Vendor vendor, boolean oneGpu) {
        List<Finding> stored = previousInventory.previous().findings().stream()
                .filter(finding -> finding.gpuIds().isEmpty()
                        && vendor.id().equals(finding.vendor())
                        && PreviousGpu.isLogged(finding))
                .toList();
        return judge(
                events(vendor)
                        .filter(event -> event.line().address() == null
                                && !(oneGpu && event.line().ofOneGpu()))
                        .toList(),
                inherited(stored, PreviousGpu.NONE),
                false,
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

    /** Of an earlier boot there stays only the warning that a fault left. */
    private List<Logged> inherited(List<Finding> stored, PreviousGpu previousGpu) {
        Stream<Logged> kept = stored.stream()
                .filter(finding ->
                        previousInventory.sameBoot() || Source.RECOVERY.id().equals(finding.source()))
                .flatMap(finding -> previousGpu.symptom(finding).stream()
                        .map(symptom -> new Logged(symptom, finding.began().orElse(now))));
        Stream<Logged> rebooted = previousGpu.faults(Finding.REBOOT).stream()
                .filter(fault -> !previousInventory.sameBoot())
                .limit(1)
                .map(fault -> new Logged(
                        new Symptom(
                                        Reason.HARDWARE_ERRORS,
                                        "The node was rebooted after this fault: " + fault.message())
                                .from(Source.RECOVERY),
                        now));
        return Stream.concat(kept, rebooted).toList();
    }

    private List<Logged> judge(
            List<LogFacts.Event> events, List<Logged> inherited, boolean mended, UnaryOperator<Symptom> weighed) {
        if (cleared) {
            return List.of();
        }
        Map<FindingKey, Logged> standing = new LinkedHashMap<>();
        inherited.forEach(logged -> standing.put(logged.kind(), logged));
        Map<FindingKey, Logged> before = Map.copyOf(standing);
        for (LogFacts.Event event : events) {
            Symptom said = event.line().symptom();
            if (said != null && event.sequence() > position) {
                begin(event, weighed.apply(said), standing);
            }
        }

        unendedReset(events)
                .filter(reset -> reset.sequence() > position || warnedOf(reset, before.get(ERRORS)))
                .ifPresent(reset -> begin(
                        reset,
                        weighed.apply(RebootFault.of("amdgpu began a reset of the GPU that has not ended.")),
                        standing));
        if (mended) {
            lowerFaults(standing, before);
        }
        standing.values().removeIf(logged -> !logged.fault() && !logged.kind().lasting() && expired(logged, events));
        // A fault says all that the errors around it do.
        if (standing.values().stream().anyMatch(Logged::fault)) {
            standing.remove(ERRORS);
        }
        if (standing.containsKey(new FindingKey(Reason.MEMORY_FAULT, false))) {
            standing.remove(new FindingKey(Reason.HARDWARE_ERRORS, true));
        }
        moved |= !standing.equals(before);
        return List.copyOf(standing.values());
    }

    private void begin(LogFacts.Event event, Symptom said, Map<FindingKey, Logged> standing) {
        var logged = new Logged(
                said.source() != null && said.source().ofLog() ? said : said.from(Source.KERNEL_LOG),
                now.minus(log.age(event)));
        // A site's new rule must not condemn every node whose log still has that Xid from weeks ago.
        if (!recent(log.age(event))
                && (said.source() == Source.XID_RULE
                        || !(logged.fault() || logged.kind().lasting()))) {
            return;
        }
        Logged old = standing.putIfAbsent(logged.kind(), logged);
        if (old == null) {
            return;
        }
        Symptom first = old.symptom();
        boolean graver = said.reason().compareTo(first.reason()) < 0;
        if (graver || (event.line().effect() == LogLine.Effect.ESCALATES && Faults.asksOnlyForAReset(first))) {
            standing.put(
                    logged.kind(),
                    new Logged(
                            new Symptom(
                                    graver ? said.reason() : first.reason(),
                                    first.verdict(),
                                    first.message(),
                                    said.remedy(),
                                    first.source()),
                            old.began()));
        }
    }

    /** Whether the warning that the reset gave still stands. One that began later follows a clear-faults. */
    private boolean warnedOf(LogFacts.Event reset, @Nullable Logged warning) {
        return warning != null
                && warning.began().isBefore(now.minus(log.age(reset)).plus(LogFacts.SETTLING));
    }

    private Optional<LogFacts.Event> unendedReset(List<LogFacts.Event> events) {
        return last(events, LogLine::decisive)
                .filter(event -> event.line().effect() == LogLine.Effect.RESETS
                        && log.age(event).compareTo(LONGEST_RESET) >= 0);
    }

    /** Where the log no longer has the fault, it was before the reading began. */
    private boolean mended(List<LogFacts.Event> events, ObservedGpu gpu, int relapses) {
        // Whatever the log says, a GPU whose driver fails to answer for it has not recovered.
        if (gpu.unheard().contains(Source.NVML_DEVICE)) {
            return false;
        }
        Duration soundAt = gpu.vitals().soundAt();
        Optional<LogFacts.Event> fault = last(events, LogLine::fault);
        int doublings = Math.max(relapses, fault.map(LogFacts.Event::relapses).orElse(0));
        Duration wait = LogFacts.SETTLING.multipliedBy(1L << Math.min(doublings, MAX_DOUBLINGS));
        Duration settled = fault.map(event -> event.at().plus(wait)).orElse(log.opened());
        return (soundAt != null && soundAt.compareTo(settled) >= 0)
                || last(events, LogLine::decisive)
                        .filter(event -> event.line().effect() == LogLine.Effect.MENDS
                                && log.age(event).compareTo(wait) >= 0)
                        .isPresent();
    }

    private void lowerFaults(Map<FindingKey, Logged> standing, Map<FindingKey, Logged> before) {
        Optional<Logged> first = standing.values().stream()
                .filter(logged -> logged.fault() && !logged.kind().lasting())
                .min(Comparator.comparing(Logged::began));
        first.ifPresent(fault -> {
            // Else a probe that fails later would let the event condemn the GPU again.
            moved = true;
            // Bad pages do not heal. And the hour runs from the event for a fault that was over before it was ever
            // shown.
            boolean badPages = fault.symptom().reason() == Reason.MEMORY_FAULT;
            Source source = badPages
                    ? Source.BAD_PAGE_LIMIT
                    : before.containsKey(fault.kind()) ? Source.RECOVERY : Source.KERNEL_LOG;
            var warning = new Logged(
                    new Symptom(
                                    Reason.HARDWARE_ERRORS,
                                    "The GPU has recovered from this fault: "
                                            + fault.symptom().message())
                            .from(source),
                    now);
            standing.values()
                    .removeIf(logged -> logged.fault() && !logged.kind().lasting());
            standing.put(warning.kind(), warning);
        });
    }

    /** After a restart with a log that has turned over, the finding's date is all that there is to go by. */
    private boolean expired(Logged warning, List<LogFacts.Event> events) {
        Reason reason = warning.symptom().reason();
        boolean young = recent(Duration.between(warning.began(), now).abs());
        Optional<Boolean> logged = last(
                        events,
                        line -> line.fault()
                                ? reason == Reason.HARDWARE_ERRORS
                                : line.symptom() != null && line.symptom().reason() == reason)
                .map(event -> recent(log.age(event)));
        return !logged.orElse(young) && !(young && warning.symptom().source() == Source.RECOVERY);
    }

    private static Optional<LogFacts.Event> last(List<LogFacts.Event> events, Predicate<LogLine> wanted) {
        return events.stream().filter(event -> wanted.test(event.line())).reduce((first, last) -> last);
    }

    private static boolean recent(Duration age) {
        return age.compareTo(LogFacts.WARNINGS_LAST) < 0;
    }
}
