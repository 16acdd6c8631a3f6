package io.gpuinventory.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.Cluster;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;

class OverviewTest {
    private static final Instant NOW = Instant.parse("2026-01-02T00:00:00Z");
    private static final String HOSTILE = "x\\e[2J\\x9b31m\\u202e\\r\\n\\a";

    @Test
    void aLargeAndVariedFleetFitsOneScreenWithErrorsFirst() {
        var builder = new OverviewBuilder(Instant.EPOCH);
        var snapshot = new ClusterSnapshot();
        Reason[] reasons = Reason.values();
        for (int i = 0; i < 500; i++) {
            builder.add(inventory(
                    "node-" + i,
                    "nvidia: {driverVersion: '5%d'}, gpus: [%s], findings: [{reason: %s, severity: %s, message: '%s', remedy: mend it}]"
                            .formatted(
                                    i % 30,
                                    Cluster.gpus("sm_90", 1, 81559, ""),
                                    reasons[i % reasons.length].id(),
                                    i == 7 ? "Error" : "Warning",
                                    "long ".repeat(70))));
            snapshot.pools.put(
                    "pool-" + i,
                    Cluster.parse("status: {gpuCount: 8, freeDevices: 1, totalDevices: 8}", GpuPool.class));
            snapshot.profiles.put(
                    "profile-" + i,
                    Cluster.parse("status: {matchingNodeCount: 2, freeDevices: 9, podsThatFit: 0}", GpuProfile.class));
        }
        Overview overview = builder.overview(snapshot, Optional.empty());

        List<String> lines = printed(screen -> new OverviewReport(screen, NOW, false).print(overview))
                .lines()
                .toList();

        assertThat(lines)
                .hasSizeLessThan(50)
                .anyMatch(line -> line.contains("[#########.]"))
                .anyMatch(line -> line.contains("no pod"));
        assertThat(lines.get(3)).startsWith(reasons[7].id());
        assertThat(printed(screen -> new OverviewReport(screen, NOW, true).print(overview)))
                .contains("pool-499", "node-499");
    }

    @Test
    void aClusterWithoutGpusSaysSo() {
        Overview overview = new OverviewBuilder(Instant.EPOCH).overview(new ClusterSnapshot(), Optional.empty());

        assertThat(printed(screen -> new OverviewReport(screen, NOW, false).print(overview))
                        .lines())
                .containsExactly(
                        "0 of 0 GPUs usable, on 0 nodes.",
                        "",
                        "No node reports a GPU: if one has any, see whether a labeller runs there");
    }

    @Test
    void textFromTheClusterCannotDriveTheTerminal() {
        GpuInventory inventory = inventory(
                "a",
                ("nvidia: {driverVersion: T}, gpus: [{id: T, vendor: nvidia, usable: 'False', product: T, arch: T, serial: T, slot: T, uuid: T}],"
                                + " findings: [{reason: T, severity: Error, gpuIds: [T], message: T, remedy: T, since: T}],"
                                + " history: [{time: '2026-01-01T00:00:00Z', change: T, reason: T, gpuIds: [T], message: T}]")
                        .replaceAll("\\bT\\b", Matcher.quoteReplacement('"' + HOSTILE + '"')));
        var builder = new OverviewBuilder(Instant.EPOCH);
        builder.add(inventory);
        Overview overview = builder.overview(new ClusterSnapshot(), Optional.empty());
        var node = new NodeReport("a", inventory.getStatus(), List.of(), Map.of(), List.of(), null, null);

        String all = printed(screen -> {
                    var report = new OverviewReport(screen, NOW, true);
                    report.print(overview);
                    report.printChanges(overview.changes(), Instant.EPOCH);
                    report.printDrivers(overview.drivers());
                    node.print(screen, NOW);
                })
                + Documents.json(overview)
                + Documents.json(node);

        assertThat(inventory.getStatus().gpus().get(0).id()).contains("\u001b");
        assertThat(all).contains("x [2J").matches("[ -~\n]*");
    }

    private static GpuInventory inventory(String name, String status) {
        return Cluster.parse("{metadata: {name: " + name + "}, status: {" + status + "}}", GpuInventory.class);
    }

    private static String printed(Consumer<Screen> print) {
        var text = new StringWriter();
        print.accept(new Screen(new PrintWriter(text), false));
        return text.toString();
    }
}
