package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.status.AssetList;
import io.gpuinventory.status.Holders;
import io.gpuinventory.status.ImagesInUse;
import io.gpuinventory.status.NodeReport;
import io.gpuinventory.status.Overview;
import io.gpuinventory.status.OverviewBuilder;
import io.gpuinventory.status.OverviewReport;
import io.gpuinventory.status.PodDevices;
import io.gpuinventory.status.RepairRow;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Durations;
import io.gpuinventory.terminal.Screen;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description =
                "Show the fleet's problems, repairs, pools, profiles and drivers on one screen, or the details of one node.")
public final class StatusCommand implements Callable<Integer> {
    private static final Duration SECOND_LOOK = Duration.ofMillis(1500);
    private static final Duration RECENT = Duration.ofHours(24);

    enum StatusFormat {
        TABLE,
        JSON,
        CSV
    }

    @Spec
    private CommandSpec command;

    @Parameters(arity = "0..1", paramLabel = "NODE", description = "Show this node's GPUs, findings, history and pods.")
    private @Nullable String node;

    @Option(names = "--holders", description = "Show which namespaces and pods hold each pool.")
    private boolean holders;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "List the findings that began or ended in this time, such as 12h.")
    private @Nullable Duration since;

    @Option(
            names = "--driver",
            paramLabel = "VERSION",
            description = "List the nodes that run this driver, such as 580 or 580.95.05.")
    private @Nullable String driver;

    @Option(names = "--gpus", description = "List every card, with its serial number and firmware.")
    private boolean gpus;

    @Option(
            names = "--images",
            description =
                    "List the images in use, the nodes that cannot run each, and the pods that are on such a node now.")
    private boolean images;

    @Option(
            names = "--arch",
            paramLabel = "LIST",
            description =
                    "With --images: judge for these architectures, such as sm_120,gfx950, and not for today's nodes.")
    private List<String> archs = new ArrayList<>();

    @Option(
            names = "--driver-cuda",
            paramLabel = "VERSION",
            description = "With --images: judge for a driver that supports this CUDA, and not for each node's own.")
    private @Nullable String driverCuda;

    @Option(names = "--all", description = "Show every row, even if the output is longer than one screen.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default), json, or with --gpus csv.")
    private StatusFormat format = StatusFormat.TABLE;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() throws InterruptedException {
        if (Stream.of(node != null, holders, since != null, driver != null, gpus, images)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw CommandFailure.usage("Give only one of NODE, --holders, --since, --driver, --gpus and --images");
        }
        if (format == StatusFormat.CSV && !gpus) {
            throw CommandFailure.usage("-o csv needs --gpus");
        }
        if (!images && (!archs.isEmpty() || driverCuda != null)) {
            throw CommandFailure.usage("--arch and --driver-cuda need --images");
        }
        var planned = new ImagesInUse.WhatIf(
                HardwareFlags.archs(archs), HardwareFlags.driver(driverCuda).orElse(null));
        var unused = namespace.given();
        Screen screen = Screen.of(command);
        Instant now = Instant.now();
        try (KubernetesClient client = cluster.connect("gpu-inventory-status")) {
            var reader = new ClusterReader(client);
            if (node != null) {
                NodeReport report = ofNode(
                        reader,
                        node.strip().toLowerCase(Locale.ROOT).replaceFirst("^(no|nodes?)/", ""),
                        namespace.in(client));
                print(report, () -> report.print(screen, now));
            } else if (gpus) {
                printAssets(reader, screen);
            } else if (images) {
                reader.inventories(reader.snapshot::inventory);
                reader.images();
                reader.holders(Set.of(namespace.in(client)), null);
                ImagesInUse report = ImagesInUse.of(reader.snapshot, planned, all);
                print(report, () -> report.print(screen, all));
            } else if (holders) {
                Holders report = holders(reader, namespace.in(client));
                print(report, () -> report.print(screen, all));
            } else {
                Instant from = now.minus(requireNonNullElse(since, RECENT));
                printOverview(settledOverview(client, from), new OverviewReport(screen, now, all), from);
            }
        }
        return 0;
    }

    private void printAssets(ClusterReader reader, Screen screen) {
        var assets = new AssetList(new ArrayList<>());
        reader.inventories(inventory -> AssetList.rowsOf(inventory).forEach(assets.gpus()::add));
        if (format == StatusFormat.CSV) {
            write(assets.csv());
        } else {
            print(assets, () -> assets.print(screen));
        }
    }

    private void write(String text) {
        command.commandLine().getOut().print(text);
        command.commandLine().getOut().flush();
    }

    private void printOverview(Overview fleet, OverviewReport report, Instant from) {
        if (driver != null) {
            List<Overview.DriverRow> drivers =
                    running(fleet, driver.strip().toLowerCase(Locale.ROOT).replaceFirst("^[vr]", ""));
            print(Map.of("drivers", drivers), () -> report.printDrivers(drivers));
        } else if (since != null) {
            print(Map.of("changes", fleet.changes()), () -> report.printChanges(fleet.changes(), from));
        } else {
            print(fleet, () -> report.print(fleet));
        }
    }

    /** The fleet follows the inventories within a second, so it is out of date only if a second look says so too. */
    private static Overview settledOverview(KubernetesClient client, Instant changesSince) throws InterruptedException {
        Overview first = overview(new ClusterReader(client), changesSince);
        if (first.operatorProblems().stream()
                .noneMatch(problem -> problem.reason().equals(OperatorProblem.WRITE_DELAYED))) {
            return first;
        }
        Thread.sleep(SECOND_LOOK.toMillis());
        return overview(new ClusterReader(client), changesSince);
    }

    private static Overview overview(ClusterReader reader, Instant changesSince) {
        var builder = new OverviewBuilder(changesSince);
        reader.inventories(builder::add);
        reader.poolsAndProfiles();
        reader.repairs(null);
        return builder.overview(reader.snapshot, reader.fleet());
    }

    /** 580 stands for the whole branch, and 58 for nothing. */
    private static List<Overview.DriverRow> running(Overview fleet, String version) {
        List<Overview.DriverRow> found = fleet.drivers().stream()
                .filter(each -> (each.version() + ".").startsWith(version + "."))
                .toList();
        if (found.isEmpty()) {
            throw new CommandFailure("no node runs the driver " + version + ". In use: "
                    + fleet.drivers().stream()
                            .map(Overview.DriverRow::version)
                            .distinct()
                            .collect(joining(", ")));
        }
        return found;
    }

    private static NodeReport ofNode(ClusterReader reader, String name, String ownNamespace) {
        if (!name.matches(NamespaceOption.NAME)) {
            throw CommandFailure.usage("NODE is a name from kubectl get nodes");
        }
        GpuInventory inventory = reader.inventory(name)
                .filter(found -> found.getStatus() != null)
                .orElseThrow(() -> new CommandFailure("no node named " + name
                        + " has an inventory. To list those that do: kubectl get gpuinventory"));
        reader.oneNode(inventory, Set.of(ownNamespace));
        reader.repairs(name);
        var failed = new TreeMap<String, List<String>>();
        reader.snapshot
                .failedHolds(holder -> true)
                .forEach(
                        (pod, hold) -> failed.put(pod, List.copyOf(hold.faults().keySet())));
        return new NodeReport(
                name,
                inventory.getStatus(),
                PodDevices.all(reader.snapshot),
                failed,
                ReadScope.describe(reader.snapshot.unseen),
                RepairRow.of(reader.snapshot.repairs, Instant.MIN).stream()
                        .findFirst()
                        .orElse(null),
                reader.fleet().stream()
                        .flatMap(fleet -> fleet.problems().stream())
                        .flatMap(problem -> Stream.ofNullable(problem.details().get(name)))
                        .findFirst()
                        .orElse(null));
    }

    private static Holders holders(ClusterReader reader, String ownNamespace) {
        reader.inventories(reader.snapshot::inventory);
        reader.poolsAndProfiles();
        reader.holders(Set.of(ownNamespace), null);
        if (reader.snapshot.holders.stream()
                .anyMatch(holder -> !holder.view().claims().isEmpty())) {
            reader.claims(Set.of(ownNamespace));
        }
        return Holders.of(reader.snapshot);
    }

    private void print(Object data, Runnable forPeople) {
        if (format == StatusFormat.JSON) {
            write(Documents.json(data));
        } else {
            forPeople.run();
        }
    }
}
