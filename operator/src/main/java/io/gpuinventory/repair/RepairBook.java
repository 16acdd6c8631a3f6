package io.gpuinventory.repair;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The status of every repair, and from them whether the limits leave room. It holds nothing that is not stored in the cluster. */
public final class RepairBook {
    private record PlaceInLine(String since, String node) {}

    private static final Comparator<PlaceInLine> OLDEST_FIRST =
            Comparator.comparing(PlaceInLine::since).thenComparing(PlaceInLine::node);

    private final RepairPolicy policy;
    private final IntSupplier gpuNodes;
    private final Predicate<String> canGoOn;
    private final Map<String, RepairStatus> statuses = new HashMap<>();
    private final Set<String> out = new HashSet<>();
    private final Set<String> turns = new HashSet<>();
    private final Set<String> marked = new HashSet<>();
    private final Set<PlaceInLine> held = new TreeSet<>(OLDEST_FIRST);
    private final Set<PlaceInLine> waiting = new TreeSet<>(OLDEST_FIRST);

    /** @param canGoOn whether a node's repair would use a place now. One that would not must not hold up those behind it. */
    public RepairBook(RepairPolicy policy, IntSupplier gpuNodes, Predicate<String> canGoOn) {
        this.policy = policy;
        this.gpuNodes = gpuNodes;
        this.canGoOn = canGoOn;
    }

    /** @param status null for a repair that is gone, or has none yet */
    public synchronized void stored(String node, @Nullable RepairStatus status) {
        RepairStatus before = statuses.remove(node);
        if (before != null) {
            held.remove(place(node, before));
            waiting.remove(place(node, before));
        }
        out.remove(node);
        turns.remove(node);
        if (status != null) {
            statuses.put(node, status);
            reserve(node, status);
            if (status.parsedPhase() == RepairPhase.HELD) {
                held.add(place(node, status));
            } else if (status.parsedPhase() == RepairPhase.WAITING && !status.onlyDryRun()) {
                waiting.add(place(node, status));
            }
        }
    }

    /** Before a status is written: a write that gets no answer may still have been made. */
    public synchronized void reserve(String node, RepairStatus status) {
        if (status.keepsNodeOut()) {
            out.add(node);
        }
        if (status.parsedPhase().hasTurn()) {
            turns.add(node);
        }
    }

    /** A Node with our annotation counts as out, also while someone has deleted its GpuRepair. */
    public synchronized void marked(String node, boolean isMarked) {
        if (isMarked) {
            marked.add(node);
        } else {
            marked.remove(node);
        }
    }

    /** Those that have waited longer go first. */
    public synchronized RepairSituation.FleetRoom roomFor(String node) {
        return new RepairSituation.FleetRoom(
                isNext(node, held, freePlaces() + (out.contains(node) || marked.contains(node) ? 1 : 0)),
                isNext(node, waiting, freeTurns() + (turns.contains(node) ? 1 : 0)));
    }

    /** The repairs for which there is room now. */
    public synchronized List<String> nextInLine() {
        return Stream.concat(first(held, freePlaces()), first(waiting, freeTurns()))
                .toList();
    }

    public synchronized Optional<RepairStatus> status(String node) {
        return Optional.ofNullable(statuses.get(node));
    }

    public synchronized boolean isMarked(String node) {
        return marked.contains(node);
    }

    public synchronized Map<String, RepairStatus> all() {
        return Map.copyOf(statuses);
    }

    private long freePlaces() {
        return policy.maxOut().of(gpuNodes.getAsInt())
                - out.size()
                - marked.stream().filter(node -> !out.contains(node)).count();
    }

    private long freeTurns() {
        return (long) policy.atOnce() - turns.size();
    }

    private boolean isNext(String node, Set<PlaceInLine> line, long free) {
        return first(line, free).takeWhile(ahead -> !ahead.equals(node)).count() < free;
    }

    private Stream<String> first(Set<PlaceInLine> line, long count) {
        return line.stream().map(PlaceInLine::node).filter(canGoOn).limit(Math.max(0, count));
    }

    private static PlaceInLine place(String node, RepairStatus status) {
        return new PlaceInLine(requireNonNullElse(status.phaseSince(), ""), node);
    }
}
