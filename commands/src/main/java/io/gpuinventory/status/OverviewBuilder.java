package io.gpuinventory.status;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.view.InventoryView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the inventories one at a time, and keeps what the overview needs of each. */
public final class OverviewBuilder {
    private static final int MAX_TEXT = 400;
    private static final int MAX_FINDINGS = 64;

    private record Case(
            String node,
            String severity,
            Instant since,
            @Nullable String message,
            @Nullable String remedy) {}

    private final Instant changesSince;
    private final Map<String, Integer> states = new TreeMap<>();
    private final Map<String, List<Case>> cases = new HashMap<>();
    private final Map<Overview.DriverRow, List<String>> drivers = new HashMap<>();
    private final List<Overview.ChangeRow> changes = new ArrayList<>();
    private int gpus;
    private int usable;

    public OverviewBuilder(Instant changesSince) {
        this.changesSince = changesSince;
    }

    public void add(GpuInventory inventory) {
        InventoryView view = InventoryView.of(inventory);
        if (view == null) {
            return;
        }
        String node = inventory.getMetadata().getName();
        InventoryStatus status = inventory.getStatus();
        if (view.state() != NodeState.NO_GPU) {
            states.merge(view.state().id(), 1, Integer::sum);
        }
        gpus += view.gpus().all();
        usable += view.gpus().usable();
        // The view has the reasons and remedies, checked. The findings add the specifics.
        view.remedies().forEach((reason, remedy) -> {
            Optional<Finding> finding = status.findings().stream()
                    .filter(each -> each.troubling() && each.reason().equals(reason))
                    .findFirst();
            cases.computeIfAbsent(reason, absent -> new ArrayList<>())
                    .add(new Case(
                            node,
                            finding.map(Finding::severity).orElse(Finding.WARNING),
                            finding.flatMap(Finding::began).orElse(Instant.MAX),
                            finding.map(Finding::message)
                                    .map(OverviewBuilder::bounded)
                                    .orElse(null),
                            remedy.isEmpty() ? null : remedy.replace("<node>", node)));
        });
        view.vendors()
                .forEach(own -> Optional.ofNullable(own.driver().version())
                        .ifPresent(version -> drivers.computeIfAbsent(
                                        new Overview.DriverRow(
                                                own.vendor().id(),
                                                version,
                                                Objects.toString(own.driver().cuda(), null),
                                                List.of()),
                                        absent -> new ArrayList<>())
                                .add(node)));
        status.history().stream()
                .limit(MAX_FINDINGS)
                .forEach(entry -> Api.time(entry.time())
                        .filter(time -> !time.isBefore(changesSince))
                        .ifPresent(time -> changes.add(new Overview.ChangeRow(
                                time.toString(),
                                node,
                                bounded(entry.change()),
                                bounded(entry.reason()),
                                entry.gpuIds(),
                                bounded(entry.message())))));
    }

    /** @param fleet has the problems that no inventory shows */
    public Overview overview(ClusterSnapshot snapshot, Optional<FleetStatus> fleet) {
        Stream<Overview.ProblemRow> ofFleet = fleet.stream()
                .flatMap(known -> known.problems().stream())
                .filter(problem -> FleetStatus.OWN_PROBLEMS.contains(problem.reason())
                        && !problem.examples().isEmpty())
                .map(OverviewBuilder::problem);
        return new Overview(
                states.values().stream().mapToInt(Integer::intValue).sum(),
                gpus,
                usable,
                states,
                Stream.concat(cases.entrySet().stream().map(same -> problem(same.getKey(), same.getValue())), ofFleet)
                        .sorted(Comparator.comparing((Overview.ProblemRow problem) ->
                                        !problem.severity().equals(Finding.ERROR))
                                .thenComparing(problem -> -problem.nodeCount())
                                .thenComparing(Overview.ProblemRow::reason))
                        .toList(),
                pools(snapshot),
                snapshot.profiles.entrySet().stream()
                        .filter(profile -> profile.getValue().getStatus() != null)
                        .map(profile -> Overview.ProfileRow.of(
                                profile.getKey(), profile.getValue().getStatus()))
                        // Those that are in use come first, and of the rest those that nothing can run.
                        .sorted(Comparator.comparing(
                                        (Overview.ProfileRow profile) -> -requireNonNullElse(profile.podCount(), 0))
                                .thenComparing(profile -> profile.matchingNodeCount() > 0))
                        .toList(),
                drivers.entrySet().stream()
                        .map(same -> new Overview.DriverRow(
                                same.getKey().vendor(),
                                same.getKey().version(),
                                same.getKey().cudaVersion(),
                                same.getValue().stream().sorted().toList()))
                        .sorted(Comparator.comparing((Overview.DriverRow driver) ->
                                        -driver.nodes().size())
                                .thenComparing(Overview.DriverRow::version))
                        .toList(),
                changes.stream()
                        .sorted(Comparator.comparing((Overview.ChangeRow change) -> Instant.parse(change.time()))
                                .reversed()
                                .thenComparing(Overview.ChangeRow::node))
                        .toList(),
                ReadScope.describe(snapshot.unseen),
                fleet.map(this::operatorProblems).orElse(List.of()),
                RepairRow.of(snapshot.repairs, changesSince));
    }

    /** An operator that is down, or cannot write, names no problem. It shows in a fleet that has stopped following the inventories. */
    private List<OperatorProblem> operatorProblems(FleetStatus fleet) {
        Stream<OperatorProblem> stale = Stream.of(new OperatorProblem(
                        OperatorProblem.WRITE_DELAYED,
                        "GpuFleet " + GpuFleet.NAME,
                        "It counts " + fleet.usableGpuCount() + " of " + PlainText.count(fleet.gpuCount(), "GPU")
                                + " usable, and the inventories " + usable + " of " + gpus + "."))
                .filter(problem -> fleet.gpuCount() != gpus || fleet.usableGpuCount() != usable);
        return Stream.concat(fleet.operatorProblems().stream().limit(MAX_FINDINGS), stale)
                .sorted(Comparator.comparing(problem -> !problem.stalls()))
                .toList();
    }

    /** The largest first. */
    static List<Overview.PoolRow> pools(ClusterSnapshot snapshot) {
        return snapshot.pools.entrySet().stream()
                .filter(pool -> pool.getValue().getStatus() != null)
                .map(pool -> Overview.PoolRow.of(pool.getKey(), pool.getValue().getStatus()))
                .sorted(Comparator.comparing(pool -> -pool.gpuCount()))
                .toList();
    }

    private static Overview.ProblemRow problem(String reason, List<Case> all) {
        List<Case> sorted = all.stream()
                .sorted(Comparator.comparing((Case one) -> !one.severity().equals(Finding.ERROR))
                        .thenComparing(Case::since)
                        .thenComparing(Case::node))
                .toList();
        Case first = sorted.get(0);
        return new Overview.ProblemRow(
                reason,
                first.severity(),
                sorted.size(),
                sorted.stream().map(Case::node).toList(),
                first.since().equals(Instant.MAX) ? null : first.since().toString(),
                first.message(),
                first.remedy());
    }

    private static Overview.ProblemRow problem(FleetStatus.Problem problem) {
        List<String> nodes = problem.details().isEmpty()
                ? problem.examples()
                : List.copyOf(problem.details().keySet());
        return new Overview.ProblemRow(
                problem.reason(),
                Finding.WARNING,
                problem.count(),
                nodes,
                null,
                problem.details()
                        .getOrDefault(
                                nodes.get(0), "The node offers GPUs, and its inventory is missing or out of date."),
                Optional.ofNullable(problem.remedy())
                        .map(remedy -> remedy.replace("<node>", nodes.get(0)))
                        .orElse(null));
    }

    private static @Nullable String bounded(@Nullable String text) {
        return text == null ? null : PlainText.line(text, MAX_TEXT);
    }
}
