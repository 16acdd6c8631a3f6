package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills labellers, the operator and the API server, compacts etcd and freezes connections, in a seeded order while hosts change.
 * A longer run: -Dlong -Dit.test=FaultIT -Dfaults=200 -Dseed=7.
 */
@Tag("long")
class FaultIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private static final List<String> STEADY = List.of("steady-amd", "steady-nvidia");
    private static final List<String> CHANGING = List.of("changing-1", "changing-2");

    private final Nodes nodes = new Nodes(CLUSTER);
    private final Random random = new Random(Long.getLong("seed", 1));
    private final Map<String, DiskHost> hosts = new TreeMap<>();
    private final Map<String, Daemon> labellers = new TreeMap<>();
    private final Map<String, Set<Map<String, String>>> labelsSeen = new ConcurrentHashMap<>();

    private Relay relay;

    @BeforeEach
    void startRelay() throws IOException {
        relay = new Relay(CLUSTER);
    }

    @AfterEach
    void closeRelay() throws IOException {
        relay.close();
    }

    @Test
    void unchangedHostsKeepTheirLabelsAndAllEndsAsAFreshComputation(@TempDir Path folder) throws Exception {
        CLUSTER.installCrds();
        for (String name : Stream.concat(STEADY.stream(), CHANGING.stream()).toList()) {
            startNode(name, new DiskHost(folder.resolve(name)));
        }
        nodes.profile("any", "{}");
        Daemon operator = start("operator", "--taint-unusable");
        await().until(() -> nodes.selected("any").size() == 4);
        await().until(() -> STEADY.stream().allMatch(name -> "True".equals(nodes.condition(name))));
        labellers.values().forEach(Daemon::awaitReady);
        long writesBefore = writesToSteadyNodes();

        try (var watch = new Mirror<>(
                CLUSTER.client,
                Node.class,
                null,
                node -> labelsSeen
                        .computeIfAbsent(node.getMetadata().getName(), name -> ConcurrentHashMap.newKeySet())
                        .add(node.getMetadata().getLabels()),
                () -> {},
                Ticker.SYSTEM)) {
            watch.start().join();
            List<Callable<?>> faults = new ArrayList<>(List.of(
                    () -> restart(labellers.get(STEADY.get(0))),
                    () -> restart(labellers.get(STEADY.get(1))),
                    () -> restart(labellers.get(pick(CHANGING))),
                    () -> restart(operator),
                    relay::freeze,
                    () -> outage(false),
                    () -> outage(true)));
            for (int step = 0; step < Integer.getInteger("faults", 14); step++) {
                if (step % faults.size() == 0) {
                    Collections.shuffle(faults, random);
                }
                changeAHost();
                faults.get(step % faults.size()).call();
                Thread.sleep(random.nextInt(2000));
            }
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofSeconds(1))
                    .ignoreExceptions()
                    .untilAsserted(this::allIsAsAFreshComputation);
            labellers.values().forEach(Daemon::awaitReady);
            await().until(watch::live);
        }

        assertThat(STEADY)
                .allSatisfy(name -> assertThat(labelsSeen.get(name)).as(name).hasSize(1));
        assertThat(writesToSteadyNodes())
                .as("the audit log covers the moments in which the watch was down")
                .isEqualTo(writesBefore);
        assertThat(CHANGING.stream()
                        .mapToInt(name -> labelsSeen.get(name).size())
                        .sum())
                .as("the watch does see changes")
                .isGreaterThan(CHANGING.size());
    }

    private void startNode(String name, DiskHost host) throws IOException {
        if (name.endsWith("nvidia")) {
            new StandInDriver(host).h200(1);
        } else {
            host.with(Probed.sketch("mi210", 2));
        }
        hosts.put(name, host);
        nodes.add(name);
        labellers.put(name, start("labeller", "--node-name", name, "--host-root", host.root()));
    }

    private Daemon start(String command, Object... flags) throws IOException {
        return CLUSTER.start(
                Product.command(command, "--kubeconfig", relay.kubeconfig(command), "--http-port=0", List.of(flags)));
    }

    private void changeAHost() {
        DiskHost host = hosts.get(pick(CHANGING));
        String device = pick(List.of("/dev/kfd", "/dev/dri/renderD128", "/dev/dri/renderD129"));
        if (Files.exists(host.at(device)) && random.nextBoolean()) {
            host.without(device);
        } else {
            host.file(device, "").mode(device, pick(List.of(0600, 0660, 0666)));
        }
    }

    private static Daemon restart(Daemon process) {
        process.close();
        process.start();
        return process;
    }

    private Daemon outage(boolean compact) throws IOException {
        CLUSTER.apiServer.close();
        changeAHost();
        if (compact) {
            CLUSTER.compactEtcd();
        }
        CLUSTER.apiServer.start();
        CLUSTER.awaitApiServer();
        return CLUSTER.apiServer;
    }

    private void allIsAsAFreshComputation() {
        int usable = 0;
        for (String name : hosts.keySet()) {
            InventoryStatus fresh =
                    Probed.of(hosts.get(name).machine(), Policy.lenient(name)).status();
            Node node = nodes.get(name);
            boolean good = NodeState.of(fresh).verdict() == Verdict.TRUE;
            assertThat(nodes.inventory(name).getStatus())
                    .usingRecursiveComparison()
                    .ignoringFields("conditions.lastTransitionTime", "findings.since", "history")
                    .isEqualTo(fresh);
            assertThat(LabelKeys.under(LabelKeys.PREFIX, node.getMetadata().getLabels()))
                    .isEqualTo(InventoryLabels.of(fresh));
            assertThat(nodes.selected("any").contains(name)).isEqualTo(good);
            assertThat(node.getSpec().getTaints()).hasSize(good ? 0 : 1);
            assertThat(nodes.condition(name))
                    .isEqualTo(NodeState.of(fresh).verdict().status());
            usable += Candidates.of(fresh).usableCount();
        }
        assertThat(nodes.fleet().usableGpuCount()).isEqualTo(usable);
        assertThat(nodes.usableGpusInPools()).isEqualTo(usable);
    }

    private static long writesToSteadyNodes() throws IOException {
        return CLUSTER.audit.lines().stream()
                .filter(line -> line.contains("/nodes/steady-") && line.contains("\"verb\":\"patch\""))
                .count();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
