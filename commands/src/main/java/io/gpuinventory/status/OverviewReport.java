package io.gpuinventory.status;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.terminal.Ages;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fleet on one screen, for people.
 *
 * @param all whether it may take more than that
 */
public record OverviewReport(Screen screen, Instant now, boolean all) {
    /** With the headings, that is under 50 lines. */
    private static final int ROWS = 30;

    private static final int LINES_OF_A_PROBLEM = 3;
    private static final int LINE = 108;

    public void print(Overview fleet) {
        screen.line(
                (fleet.usableGpuCount() == fleet.gpuCount() ? Tone.GOOD : Tone.WARY)
                        .of(fleet.usableGpuCount() + " of " + PlainText.count(fleet.gpuCount(), "GPU") + " usable, on "
                                + PlainText.count(fleet.nodeCount(), "node") + "."),
                Arrays.stream(NodeState.values())
                        .map(NodeState::id)
                        .filter(fleet.states()::containsKey)
                        .map(state -> fleet.states().get(state) + " " + state)
                        .collect(joining(", ")));
        printOperatorProblems(fleet.operatorProblems());
        int[] shown = share(
                fleet.problems().size(),
                fleet.pools().size(),
                fleet.profiles().size(),
                fleet.drivers().size(),
                fleet.repairs().size());
        screen.heading(
                !fleet.problems().isEmpty()
                        ? "Problems"
                        : fleet.nodeCount() > 0
                                ? "No problems"
                                : "No node reports a GPU: if one has any, see whether a labeller runs there");
        fleet.problems().stream().limit(shown[0]).forEach(this::print);
        more(fleet.problems().stream()
                .skip(shown[0])
                .map(Overview.ProblemRow::reason)
                .toList());
        section(
                fleet.repairs(),
                shown[4],
                "REPAIR PHASE FOR STATUS",
                RepairRow::node,
                repair -> repair.cells(now, all ? Integer.MAX_VALUE : LINE));
        section(
                fleet.pools(),
                shown[1],
                "POOL NODES GPUS USABLE HELD FREE LARGEST",
                Overview.PoolRow::name,
                pool -> Screen.row(
                        pool.name(),
                        pool.nodeCount(),
                        pool.gpuCount(),
                        (pool.usableGpuCount() < pool.gpuCount() ? Tone.WARY : Tone.PLAIN).of(pool.usableGpuCount()),
                        Overview.PoolRow.bar(pool.totalDevices(), pool.freeDevices()),
                        Overview.PoolRow.free(pool.totalDevices(), pool.freeDevices()),
                        pool.largestFreeOnOneNode()));
        if (fleet.pools().isEmpty()
                && fleet.usableGpuCount() > 0
                && fleet.notSeen().isEmpty()) {
            screen.heading("No pools: see whether the operator runs");
        }
        section(
                fleet.profiles(),
                shown[2],
                "PROFILE NODES FREE FIT PODS REJECTED",
                Overview.ProfileRow::name,
                profile -> Screen.row(
                        profile.name(),
                        (profile.matchingNodeCount() == 0 ? Tone.BAD : Tone.PLAIN).of(profile.matchingNodeCount()),
                        profile.freeDevices(),
                        Long.valueOf(0).equals(profile.podsThatFit()) ? Tone.WARY.of("no pod") : profile.podsThatFit(),
                        profile.podCount(),
                        profile.rejected()));
        section(
                fleet.drivers(),
                shown[3],
                "DRIVER CUDA NODES",
                Overview.DriverRow::version,
                driver -> Screen.row(
                        driver.vendor() + " " + driver.version(),
                        driver.cudaVersion(),
                        driver.nodes().size() + ": " + names(driver.nodes())));
        if (!fleet.changes().isEmpty()) {
            screen.line();
            screen.line(Tone.FAINT.of(PlainText.count(fleet.changes().size(), "change")
                    + " in the last 24 hours: see status --since 24h"));
        }
        NotSeen.print(screen, fleet.notSeen());
    }

    public void printChanges(List<Overview.ChangeRow> changes, Instant since) {
        screen.line(Tone.STRONG.of(
                PlainText.count(changes.size(), "change") + " since " + since.truncatedTo(ChronoUnit.SECONDS) + "."));
        section(
                changes,
                all ? changes.size() : ROWS + ROWS / 2,
                "TIME AGO NODE CHANGE REASON GPUS",
                Overview.ChangeRow::node,
                change -> Screen.row(
                        change.time(),
                        Ages.of(Instant.parse(change.time()), now),
                        change.node(),
                        (HistoryEntry.ENDED.equals(change.change())
                                        ? Tone.GOOD
                                        : HistoryEntry.BEGAN.equals(change.change()) ? Tone.BAD : Tone.PLAIN)
                                .of(change.change()),
                        change.reason(),
                        NodeReport.gpus(change.gpuIds())));
    }

    /** One node to a line, for the commands that come next. */
    public void printDrivers(List<Overview.DriverRow> drivers) {
        screen.table(
                "NODE DRIVER CUDA",
                drivers.stream()
                        .flatMap(driver -> driver.nodes().stream()
                                .map(node -> Screen.row(
                                        node, driver.vendor() + " " + driver.version(), driver.cudaVersion())))
                        .toList());
    }

    private void printOperatorProblems(List<OperatorProblem> problems) {
        if (problems.isEmpty()) {
            return;
        }
        screen.line();
        screen.line(
                problems.stream().anyMatch(OperatorProblem::stalls)
                        ? Tone.BAD.of("The operator is behind, so pools, profiles and their labels may be out of date.")
                        : Tone.WARY.of("The operator cannot read all of some objects."));
        int shown = all ? problems.size() : 2;
        problems.stream()
                .limit(shown)
                .forEach(problem -> screen.paragraph(problem.subject() + ": " + problem.message()));
        more(problems.stream()
                .skip(shown)
                .map(problem -> String.valueOf(problem.subject()))
                .toList());
    }

    private void print(Overview.ProblemRow problem) {
        String nodes = problem.nodeCount() == 1
                ? problem.nodes().get(0)
                : problem.nodeCount() + " nodes: " + names(problem.nodes());
        screen.line(
                (problem.severity().equals(Finding.ERROR) ? Tone.BAD : Tone.WARY).of(problem.reason()),
                "on " + nodes,
                Tone.FAINT.of(Api.time(problem.since())
                        .map(since -> (problem.nodeCount() == 1 ? "for " : "the first for ") + Ages.of(since, now))
                        .orElse("")));
        Optional.ofNullable(problem.message())
                .ifPresent(message -> screen.paragraph(all ? message : PlainText.line(message, LINE)));
        Optional.ofNullable(problem.remedy()).ifPresent(screen::remedy);
    }

    private <T> void section(
            List<T> items,
            int shown,
            String header,
            Function<T, String> name,
            Function<T, List<@Nullable Object>> row) {
        if (!items.isEmpty()) {
            screen.line();
            screen.table(header, items.stream().limit(shown).map(row).toList());
            more(items.stream().skip(shown).map(name).toList());
        }
    }

    private void more(List<String> rest) {
        if (!rest.isEmpty()) {
            screen.line(Tone.FAINT.of("and " + rest.size() + " more, which --all shows: "
                    + PlainText.firstFew(rest.stream().distinct().toList())));
        }
    }

    private String names(List<String> nodes) {
        return all ? String.join(", ", nodes) : PlainText.firstFew(nodes);
    }

    /** Deals the rows out in turn, so that a short section leaves its share to the long ones. The problems are first. */
    private int[] share(int... sizes) {
        int[] shown = new int[sizes.length];
        int left = all ? Integer.MAX_VALUE : ROWS;
        for (int round = 0; round < Arrays.stream(sizes).max().orElse(0); round++) {
            for (int section = 0; section < sizes.length; section++) {
                int cost = section == 0 ? LINES_OF_A_PROBLEM : 1;
                if (shown[section] < sizes[section] && cost <= left) {
                    shown[section]++;
                    left -= cost;
                }
            }
        }
        return shown;
    }
}
