package io.gpuinventory.controller;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.ledger.Ledger;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What keeps the operator from its work, for the log, the metrics and the fleet. */
final class OperatorProblems {
    /** Longer than labelling 5,000 nodes takes. */
    static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

    private static final Logger LOG = LoggerFactory.getLogger(OperatorProblems.class);
    private static final int MAX_LISTED = 20;

    private final ClusterCache cache;
    private final Ledger ledger;
    private final WorkQueue queue;
    private volatile List<OperatorProblem> listed = List.of();

    OperatorProblems(ClusterCache cache, Ledger ledger, WorkQueue queue) {
        this.cache = cache;
        this.ledger = ledger;
        this.queue = queue;
    }

    /** The gravest first. */
    List<OperatorProblem> list() {
        return listed;
    }

    /** The watches log their own problems. */
    void update() {
        List<OperatorProblem> now = byReason().values().stream()
                .flatMap(some -> some.limit(MAX_LISTED))
                .limit(MAX_LISTED)
                .toList();
        now.stream()
                .filter(problem -> !listed.contains(problem)
                        && Set.of(OperatorProblem.NODE_NOT_JUDGED, OperatorProblem.WRITE_DELAYED)
                                .contains(problem.reason()))
                .forEach(problem -> LOG.warn("{}: {}", problem.subject(), problem.message()));
        listed = now;
    }

    void report(Metrics metrics) {
        byReason()
                .forEach((reason, problems) -> metrics.gauge(
                        "operator_problems",
                        "What the operator cannot watch, judge, write or read.",
                        problems.count(),
                        "reason",
                        reason));
        metrics.gauge(
                "operator_behind",
                "1 while something that the operator writes may be out of date.",
                listed.stream().anyMatch(OperatorProblem::stalls) ? 1 : 0);
    }

    private Map<String, Stream<OperatorProblem>> byReason() {
        var all = new LinkedHashMap<String, Stream<OperatorProblem>>();
        BiConsumer<String, Stream<Map.Entry<String, String>>> put = (reason, messages) -> all.put(
                reason,
                messages.map(
                        about -> new OperatorProblem(reason, about.getKey(), PlainText.line(about.getValue(), 300))));
        put.accept(
                OperatorProblem.KIND_NOT_WATCHED,
                cache.all().stream()
                        .flatMap(mirror -> mirror.outage().stream()
                                .map(why -> Map.entry(mirror.kindName(), "It cannot be watched: " + why))));
        put.accept(
                OperatorProblem.NODE_NOT_JUDGED,
                Stream.concat(
                                ledger.unjudged().entrySet().stream(),
                                cache.core().stream()
                                        .flatMap(mirror -> mirror.outdated().stream()
                                                .map(name -> Map.entry(
                                                        name, "its " + mirror.kindName() + " cannot be read"))))
                        .map(node -> Map.entry(
                                "Node " + node.getKey(),
                                "It keeps its labels and counts, since judging it failed: " + node.getValue())));
        put.accept(
                OperatorProblem.WRITE_DELAYED,
                queue.waitingLongerThan(LONGEST_WAIT).entrySet().stream()
                        .map(oldest -> Map.entry(
                                oldest.getKey() + " " + oldest.getValue(),
                                "It has waited for more than " + LONGEST_WAIT.toMinutes()
                                        + " minutes to be written. The operator's log says why.")));
        put.accept(
                OperatorProblem.OBJECT_UNREADABLE,
                cache.all().stream()
                        .flatMap(mirror -> mirror.unreadable().entrySet().stream()
                                .map(object -> Map.entry(
                                        mirror.kindName() + " " + object.getKey(),
                                        "Not all of it can be read: " + object.getValue()))));
        return all;
    }
}
