package io.gpuinventory.image.code;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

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
    private boolean cubinOfCuda13;
    private boolean namesACompiler;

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

    /** A cubin shows this where neither PTX nor the runtime's name does, as in a file with a static runtime. */
    void hasCubinOfCuda13() {
        cubinOfCuda13 = true;
    }

    void namesACompiler() {
        namesACompiler = true;
    }

    /**
     * The objects of a build with -rdc are no units of their own. Where all have PTX, the driver compiles and links them
     * for a GPU that the linked unit lacks. That unit has only cubins that objects have, and no PTX.
     */
    void relocatableObjects(long from, long length) {
        List<Found> objects = found.stream()
                .filter(unit -> unit.offset() >= from && unit.offset() - from < length)
                .toList();
        found.removeIf(unit -> unit.offset() >= from && unit.offset() - from < length);
        List<String> lowestPtx = objects.stream()
                .flatMap(object -> object.targets().stream()
                        .filter(target -> target.startsWith("compute_"))
                        .limit(1))
                .toList();
        if (objects.isEmpty() || lowestPtx.size() < objects.size()) {
            return;
        }
        List<String> sorted = FileCode.sorted(lowestPtx);
        String ptx = sorted.get(sorted.size() - 1);
        Set<String> cubins = objects.stream()
                .flatMap(object -> object.targets().stream())
                .filter(target -> target.startsWith("sm_"))
                .collect(toSet());
        CudaVersion cuda = objects.stream()
                .flatMap(object -> Stream.ofNullable(object.ptx()))
                .max(Comparator.naturalOrder())
                .orElse(null);
        found.replaceAll(unit -> unit.targets().stream().allMatch(target -> target.startsWith("sm_"))
                        && (cubins.isEmpty() || cubins.containsAll(unit.targets()))
                ? new Found(
                        unit.offset(),
                        FileCode.sorted(Stream.concat(unit.targets().stream(), Stream.of(ptx))
                                .toList()),
                        unit.bytes(),
                        cuda)
                : unit);
    }

    /** Empty for a file that says nothing about GPUs. */
    Optional<FileCode> result() {
        var units = new LinkedHashMap<List<String>, FileCode.Unit>();
        found.forEach(unit -> units.merge(
                unit.targets(),
                new FileCode.Unit(unit.targets(), 1, unit.bytes()),
                (one, other) -> new FileCode.Unit(one.targets(), one.count() + 1, one.bytes() + other.bytes())));
        return units.isEmpty() && unread == null && !namesACompiler
                ? Optional.empty()
                : Optional.of(new FileCode(
                        List.copyOf(units.values()),
                        cuda().map(CudaVersion::toString).orElse(null),
                        unread,
                        false,
                        units.isEmpty() && namesACompiler));
    }

    /** PTX shows the minor version too. A library that can load several runtimes needs only the oldest. */
    private Optional<CudaVersion> cuda() {
        return Stream.concat(
                        found.stream().flatMap(unit -> Stream.ofNullable(unit.ptx())),
                        runtimes.stream().limit(1).map(major -> new CudaVersion(major, 0)))
                .max(Comparator.naturalOrder())
                .or(() -> Optional.of(new CudaVersion(13, 0)).filter(any -> cubinOfCuda13));
    }
}
