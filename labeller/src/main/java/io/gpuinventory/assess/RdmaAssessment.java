package io.gpuinventory.assess;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.Rdma;
import io.gpuinventory.api.inventory.RdmaFabric;
import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.RdmaFacts;
import io.gpuinventory.facts.Symptom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the RDMA ports that were seen with those that are remembered, and finds the node's fabric. Each port remembers the
 * highest rate at which it has been active, so the fabric does not change when ports go down, or across a reboot.
 */
final class RdmaAssessment {
    private static final int MOST_NAMED = 3;

    private record PortGroup(String kind, int gbps) {}

    private RdmaAssessment() {}

    /**
     * @param cleared whether a person has just asked to learn the rates anew. That mends no port which is down
     * @return null where no port is known
     */
    static @Nullable Rdma of(RdmaFacts facts, @Nullable Rdma previous, Policy policy, boolean cleared) {
        List<RdmaPort> remembered = previous == null ? List.of() : previous.ports();
        List<RdmaPort> ports = (facts.seen() ? joined(facts, remembered) : remembered)
                .stream()
                        .map(port ->
                                cleared && port.active() ? port.with(port.state(), port.rate(), port.rate()) : port)
                        .map(port -> policy.ignores(port) ? port.with(port.state(), port.rate(), null) : port)
                        // One that never was active is not missed. An ignored one stays, so that its annotation still
                        // names a port.
                        .filter(port -> !RdmaPort.MISSING.equals(port.state())
                                || port.usualRate() != null
                                || policy.ignores(port))
                        .sorted(Comparator.comparing(RdmaPort::id))
                        .limit(RdmaFacts.MAX_PORTS)
                        .toList();
        Boolean peerMemory = Optional.ofNullable(facts.peerMemory())
                .or(() -> Optional.ofNullable(previous).map(Rdma::peerMemory))
                .orElse(null);
        return ports.isEmpty() ? null : new Rdma(ports, peerMemory, fabric(ports));
    }

    /** The warning for the fabric's ports that are down or slower. */
    static Optional<Symptom> degraded(Rdma rdma, Policy policy) {
        List<RdmaPort> degraded = rdma.ports().stream()
                .filter(port -> rdma.inFabric(port) && port.degraded())
                .toList();
        if (degraded.isEmpty()) {
            return Optional.empty();
        }
        String which = degraded.stream()
                .limit(MOST_NAMED)
                .map(port -> port.device() + " (" + port.id() + ") is "
                        + (port.active() ? "at " + port.rate() + " Gb/s" : port.state()))
                .collect(joining("; "));
        // The remedy is pasted into a shell, and a device's name comes from udev.
        String ids = Stream.concat(
                        rdma.ports().stream().filter(policy::ignores),
                        degraded.stream().limit(MOST_NAMED))
                .map(port -> port.id().replaceAll("[^A-Za-z0-9:./_-]", "_"))
                .collect(joining(","));
        return Optional.of(new Symptom(
                        Reason.RDMA_PORT_DEGRADED,
                        "The node has " + requireNonNull(rdma.fabric()).describe() + ". " + which
                                + (degraded.size() > MOST_NAMED
                                        ? "; and " + (degraded.size() - MOST_NAMED) + " more."
                                        : "."))
                .withRemedy(Reason.RDMA_PORT_DEGRADED.remedy().replace("<ports>", ids)));
    }

    private static List<RdmaPort> joined(RdmaFacts facts, List<RdmaPort> remembered) {
        var absent = new TreeMap<String, RdmaPort>();
        remembered.stream()
                .filter(old -> old.address() == null || !facts.noNics().contains(old.address()))
                .forEach(old -> absent.put(old.id(), old));
        List<RdmaPort> ports = new ArrayList<>();
        List<RdmaPort> fresh = new ArrayList<>();
        for (RdmaPort port : facts.ports()) {
            Optional.ofNullable(absent.remove(port.id()))
                    .ifPresentOrElse(old -> ports.add(continued(port, old)), () -> fresh.add(port));
        }
        Predicate<RdmaPort> unseen =
                old -> facts.unseen().contains(old.device()) || facts.unseen().contains(String.valueOf(old.address()));
        absent.values().stream().filter(unseen).forEach(ports::add);
        absent.values().removeIf(unseen);
        // A port at a new address takes the place of one that has gone, as when a card moves or a cloud gives a guest
        // new
        // addresses. One with the same name is the likeliest.
        for (RdmaPort port : fresh) {
            Optional<RdmaPort> replaced = absent.values().stream()
                    .filter(old -> Objects.equals(old.kind(), port.kind()) && old.port() == port.port())
                    .min(Comparator.comparing((RdmaPort old) -> !old.device().equals(port.device()))
                            .thenComparing(old -> !Objects.equals(old.usualRate(), port.rate())));
            replaced.ifPresent(old -> absent.remove(old.id()));
            ports.add(continued(port, replaced.orElse(port.with(RdmaPort.UNKNOWN, null, null))));
        }
        absent.values().forEach(old -> ports.add(old.with(RdmaPort.MISSING, null, old.usualRate())));
        return ports;
    }

    /** What could not be read stays as it was. A port that has changed its kind starts anew. */
    private static RdmaPort continued(RdmaPort seen, RdmaPort old) {
        if (seen.state() == null || (seen.active() && seen.rate() == null && old.usualRate() != null)) {
            return seen.with(old.state(), old.rate(), old.usualRate());
        }
        Integer before = Objects.equals(seen.kind(), old.kind()) ? old.usualRate() : null;
        return seen.with(
                seen.state(),
                seen.rate(),
                Stream.concat(Stream.ofNullable(before), Stream.ofNullable(seen.rate()))
                        .max(Comparator.naturalOrder())
                        .orElse(null));
    }

    private static @Nullable RdmaFabric fabric(List<RdmaPort> ports) {
        return ports.stream()
                .filter(port -> port.usualRate() != null)
                .collect(groupingBy(
                        port -> new PortGroup(String.valueOf(port.kind()), requireNonNull(port.usualRate()))))
                .entrySet()
                .stream()
                .map(group -> new RdmaFabric(
                        group.getKey().kind(),
                        group.getKey().gbps(),
                        group.getValue().size(),
                        (int) group.getValue().stream()
                                .filter(port -> !port.degraded())
                                .count()))
                // Of equal totals, the group with more ports is likelier to be the GPUs' own.
                .max(Comparator.comparingLong((RdmaFabric fabric) -> (long) fabric.gbps() * fabric.ports())
                        .thenComparingInt(RdmaFabric::ports)
                        .thenComparing(fabric -> String.valueOf(fabric.kind()), Comparator.reverseOrder()))
                .orElse(null);
    }
}
