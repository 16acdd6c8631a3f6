package io.gpuinventory.image.code;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.arch.CudaVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has been found in one file so far. */
final class CodeUnits {
    private static final int MAX_UNITS = 200_000;
    private static final int MAX_TARGETS = 128;
    private static final int MAX_KINDS = 2000;

    private record Found(
            long offset,
            List<String> targets,
            long bytes,
            @Nullable CudaVersion ptx) {}

    private final List<Found> found = new ArrayList<>();
    private final Map<Set<String>, List<String>> kinds = new HashMap<>();
    private final SortedSet<Integer> runtimes = new TreeSet<>();
    private @Nullable String unread;

    /** @param ptx the CUDA that wrote its PTX */
    void add(long offset, Set<String> targets, long bytes, @Nullable CudaVersion ptx) {
        if (found.size() >= MAX_UNITS || targets.size() > MAX_TARGETS || kinds.size() >= MAX_KINDS) {
            unread("it has more units or targets than the limit");
        } else if (!targets.isEmpty()) {
            found.add(new Found(offset, kinds.computeIfAbsent(targets, FileCode::sorted), Math.max(1, bytes), ptx));
        }
    }

    void unread(String why) {
        unread = requireNonNullElse(unread, why);
    }

    /** The file names libcudart.so of this major version. */
    void namesRuntime(int major) {
        runtimes.add(major);
    }

    void leaveOut(long from, long length) {
        found.removeIf(unit -> unit.offset() >= from && unit.offset() - from < length);
    }

    /** Empty for a file without any. */
    Optional<FileCode> result() {
        var units = new LinkedHashMap<List<String>, FileCode.Unit>();
        found.forEach(unit -> units.merge(
                unit.targets(),
                new FileCode.Unit(unit.targets(), 1, unit.bytes()),
                (one, other) -> new FileCode.Unit(one.targets(), one.count() + 1, one.bytes() + other.bytes())));
        return units.isEmpty() && unread == null
                ? Optional.empty()
                : Optional.of(new FileCode(
                        List.copyOf(units.values()),
                        cuda().map(CudaVersion::toString).orElse(null),
                        unread,
                        false));
    }

    /** PTX shows the minor version too. A library that can load several runtimes needs only the oldest. */
    private Optional<CudaVersion> cuda() {
        return Stream.concat(
                        found.stream().flatMap(unit -> Stream.ofNullable(unit.ptx())),
                        runtimes.stream().limit(1).map(major -> new CudaVersion(major, 0)))
                .max(Comparator.naturalOrder());
    }
}
