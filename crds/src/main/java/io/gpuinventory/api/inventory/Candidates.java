package io.gpuinventory.api.inventory;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The GPUs that a pod may be given, of a node or of one vendor on it, and what holds for every one of them. */
public record Candidates(List<Gpu> all) {
    public static final String MIXED = "mixed";

    public static Candidates of(InventoryStatus status) {
        return unreserved(status, status.gpus());
    }

    /** Within a vendor, so an AMD iGPU beside an NVIDIA card is AMD's candidate: AMD's device plugin hands it out. */
    public static Candidates of(InventoryStatus status, Vendor vendor) {
        return unreserved(status, status.gpusOf(vendor));
    }

    /** The discrete ones if there are any, else the integrated ones. */
    public static Candidates among(List<Gpu> unreserved) {
        List<Gpu> discrete =
                unreserved.stream().filter(gpu -> !gpu.knownIntegrated()).toList();
        return new Candidates(discrete.isEmpty() ? unreserved : discrete);
    }

    private static Candidates unreserved(InventoryStatus status, List<Gpu> gpus) {
        Set<String> reserved = status.findings().stream()
                .filter(Finding::reserves)
                .flatMap(finding -> finding.gpuIds().stream())
                .collect(toSet());
        return among(gpus.stream().filter(gpu -> !reserved.contains(gpu.id())).toList());
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public Verdict verdict() {
        if (usableCount() > 0) {
            return Verdict.TRUE;
        }
        return notFalse().isEmpty() ? Verdict.FALSE : Verdict.UNKNOWN;
    }

    public int usableCount() {
        return (int) all.stream().filter(gpu -> gpu.verdict() == Verdict.TRUE).count();
    }

    public String tally() {
        return usableCount() + " of " + PlainText.count(all.size(), "GPU") + " usable.";
    }

    public List<Gpu> notFalse() {
        return all.stream().filter(gpu -> gpu.verdict() != Verdict.FALSE).toList();
    }

    /**
     * Those that the labels speak of. When all are unusable, one that never answered is left to another of its model,
     * or it would take that one's labels away.
     */
    public List<Gpu> described() {
        List<Gpu> notFalse = notFalse();
        return notFalse.isEmpty()
                ? all.stream()
                        .filter(gpu -> gpu.arch() != null || !hasDescribedTwin(gpu))
                        .toList()
                : notFalse;
    }

    /** The value that they share; "mixed" where they differ; empty where one has none. */
    public Optional<String> common(Function<Gpu, @Nullable String> property) {
        return values(property).map(values -> Set.copyOf(values).size() == 1 ? values.get(0) : MIXED);
    }

    /** The smallest value; empty where one has none. */
    public Optional<Long> least(Function<Gpu, @Nullable Long> property) {
        return values(property).map(Collections::min);
    }

    public boolean allHave(String feature) {
        return !all.isEmpty()
                && described().stream().allMatch(gpu -> gpu.features().contains(feature));
    }

    /** The finding behind a verdict that is not true. */
    public Optional<Finding> cause(InventoryStatus status) {
        Verdict verdict = verdict();
        return all.stream()
                .filter(gpu -> gpu.verdict() == verdict)
                .flatMap(gpu -> status.cause(gpu).stream())
                .min(Comparator.comparingInt(status.findings()::indexOf));
    }

    private <T> Optional<List<T>> values(Function<Gpu, @Nullable T> property) {
        List<Gpu> described = described();
        List<T> values =
                described.stream().map(property).filter(Objects::nonNull).toList();
        return values.isEmpty() || values.size() < described.size() ? Optional.empty() : Optional.of(values);
    }

    private boolean hasDescribedTwin(Gpu gpu) {
        return all.stream()
                .anyMatch(other -> other.arch() != null
                        && other.vendor().equals(gpu.vendor())
                        && (gpu.deviceId() == null || gpu.deviceId().equals(other.deviceId())));
    }
}
