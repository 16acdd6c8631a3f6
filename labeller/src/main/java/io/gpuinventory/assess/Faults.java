package io.gpuinventory.assess;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one finding of a GPU's symptoms that call for the same action, since a tool must see one fault as one. */
final class Faults {
    /** Warnings that say nothing beside a fault that needs a reboot. */
    private static final Set<Source> ECHOES = EnumSet.of(Source.NVML_CALLS, Source.RAS_ACCESS, Source.RECOVERY);

    /**
     * @param symptom has the gravest reason and remedy, and the words of the first cause
     * @param continued whether the previous inventory had it
     */
    record MergedFault(Symptom symptom, @Nullable String since, List<String> otherSources, boolean continued) {}

    private record FirstCause(String message, @Nullable String since) {}

    private Faults() {}

    static List<MergedFault> of(GpuVerdict gpuVerdict, List<LogVerdicts.Logged> logged, Instant now) {
        return Stream.of(Finding.REBOOT, Finding.REPLACE)
                .flatMap(action -> {
                    List<Symptom> shown = gpuVerdict.symptoms().stream()
                            .filter(symptom -> symptom.reason().action().equals(Optional.of(action)))
                            .toList();
                    return shown.isEmpty()
                            ? Stream.empty()
                            : Stream.of(merged(
                                    shown,
                                    gpuVerdict,
                                    logged,
                                    gpuVerdict.previousGpu().faults(action),
                                    now));
                })
                .toList();
    }

    /** The symptoms that are findings of their own. */
    static Stream<Symptom> besides(GpuVerdict gpuVerdict) {
        return gpuVerdict.symptoms().stream()
                .filter(symptom -> symptom.reason().action().isEmpty()
                        && !(gpuVerdict.needs(Finding.REBOOT) && ECHOES.contains(symptom.source())));
    }

    static boolean needsReboot(Symptom symptom) {
        return symptom.reason().action().equals(Optional.of(Finding.REBOOT));
    }

    static boolean asksOnlyForAReset(Symptom symptom) {
        return symptom.remedy().endsWith("--gpu-reset");
    }

    private static MergedFault merged(
            List<Symptom> shown,
            GpuVerdict gpuVerdict,
            List<LogVerdicts.Logged> logged,
            List<Finding> stored,
            Instant now) {
        List<String> sources = shown.stream()
                .map(Symptom::source)
                .filter(Objects::nonNull)
                .sorted()
                .distinct()
                .map(Source::id)
                .toList();
        // A log starts anew with each boot, so only a source that can be asked shows that a fault has outlived one.
        Optional<Finding> earlier = stored.stream()
                .filter(old -> gpuVerdict.previousGpu().sameBoot()
                        || (!PreviousGpu.isLogged(old) && (old.source() == null || sources.contains(old.source()))))
                .findFirst();
        Symptom gravest = Collections.min(
                shown,
                Comparator.comparing(Faults::asksOnlyForAReset)
                        .thenComparing(Symptom::reason)
                        .thenComparing(Symptom::source, Comparator.nullsLast(Comparator.naturalOrder())));
        // The words of a GPU that stands for a number must follow that number.
        boolean placeholder = PreviousInventory.bare(gpuVerdict.gpu());
        // Of equal dates the earlier in this list wins. The log can tell of a cause that came before what was seen
        // first.
        FirstCause first = Stream.concat(
                        earlier.stream()
                                .map(old -> new FirstCause(
                                        placeholder || old.message() == null ? gravest.message() : old.message(),
                                        old.since())),
                        logged.stream()
                                .filter(one -> shown.contains(one.symptom()))
                                .sorted(Comparator.comparing(LogVerdicts.Logged::began))
                                .map(one -> new FirstCause(one.symptom().message(), FindingList.date(one.began()))))
                .min(Comparator.comparing(cause -> Api.time(cause.since()).orElse(Instant.MIN)))
                .orElse(new FirstCause(gravest.message(), FindingList.date(now)));
        Reason reason = shown.stream()
                .map(Symptom::reason)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        return new MergedFault(
                new Symptom(
                        reason,
                        Verdict.FALSE,
                        first.message(),
                        gravest.remedy(),
                        Source.of(sources.stream().findFirst().orElse(null)).orElse(null)),
                first.since(),
                sources.stream().skip(1).toList(),
                earlier.isPresent());
    }
}
