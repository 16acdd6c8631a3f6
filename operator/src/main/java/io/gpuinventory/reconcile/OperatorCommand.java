package io.gpuinventory.reconcile;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Shutdown;
import io.gpuinventory.time.Ticker;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "operator",
        description = "Turn the cluster's inventories into pools, a fleet, profile labels and scheduling hints.")
public final class OperatorCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(OperatorCommand.class);
    private static final Pattern TAINT_KEY = Pattern.compile("([a-z0-9][a-z0-9.-]*/)?[A-Za-z0-9][\\w.-]*");

    @Mixin
    private ClusterOptions cluster;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "The port for /healthz, /readyz and /metrics; 0 takes any free port. Default: 8081.")
    private int httpPort = 8081;

    @Option(
            names = "--leader-elect",
            description = "Use leader election, with a Lease in the pod's or the context's namespace.")
    private boolean leaderElect;

    @Option(names = "--taint-unusable", description = "Taint nodes whose discrete GPUs are all unusable.")
    private boolean taintUnusable;

    @Option(names = "--taint-degraded", description = "Taint nodes whose device plugin offers a GPU that is unusable.")
    private boolean taintDegraded;

    @Option(names = "--taint-devices", description = "Under DRA, taint each published device of an unusable GPU.")
    private boolean taintDevices;

    @Option(
            names = "--startup-taint",
            paramLabel = "KEY",
            description = "Remove this taint from a node once its GPUs are usable, or if it has no GPU for pods.")
    private @Nullable String startupTaint;

    @Option(
            names = "--nodes-per-second",
            paramLabel = "N",
            description = "How many Nodes may be written each second. Default: 200.")
    private int nodesPerSecond = FleetOperator.NODES_PER_SECOND;

    @Mixin
    private ScanOptions scans;

    @Mixin
    private RepairOptions repairs;

    @Override
    public Integer call() throws InterruptedException {
        var policy = new MarkPolicy(taintUnusable, startupTaintKey(), taintDegraded, taintDevices);
        ScanPolicy scanning = scans.policy();
        RepairPolicy repair = repairs.policy();
        if (nodesPerSecond < 1) {
            throw CommandFailure.usage("--nodes-per-second must be 1 or more");
        }
        // A signal ends the process from its hook, which needs the client to release the lease: so it is not closed
        // here.
        KubernetesClient client = cluster.connect(Api.OPERATOR);
        var server = new StatusServer(httpPort, cluster.writes());
        ApiErrors.outlastingOutage(() -> {
            Kinds.require(client, GpuInventory.class, GpuFleet.NAME);
            RepairOptions.requireValidSelector(client, repair);
            return client;
        });

        var election = new AtomicReference<Leadership>();
        Supplier<Optional<Leadership>> leadership = () -> Optional.ofNullable(election.get());
        var operator = new FleetOperator(
                client,
                Clock.systemUTC(),
                Ticker.SYSTEM,
                () -> leadership.get().map(Leadership::held).orElse(!leaderElect),
                policy,
                nodesPerSecond,
                scanning,
                repair);
        server.serve(operator);
        Shutdown.onSignal(() -> {
            operator.close();
            leadership.get().ifPresent(Leadership::close);
        });
        operator.watch();
        if (!leaderElect) {
            operator.lead();
            Thread.currentThread().join();
        }
        var lease = new Leadership(client, requireNonNullElse(client.getNamespace(), "default"));
        election.set(lease);
        LOG.info("standing by for the lease {}", Leadership.LEASE);
        lease.awaitWin();
        operator.lead();
        lease.awaitLoss();
        if (lease.closed()) {
            return 0;
        }
        throw new CommandFailure("lost the lease " + Leadership.LEASE + ", and so stops");
    }

    /** People paste the whole taint, key=value:NoSchedule. */
    private @Nullable String startupTaintKey() {
        if (startupTaint == null) {
            return null;
        }
        String key = startupTaint.strip().replaceFirst("[=:].*", "");
        if (!TAINT_KEY.matcher(key).matches() || Taints.OURS.contains(key)) {
            throw CommandFailure.usage(
                    "--startup-taint takes the key of a taint of your own, such as example.com/gpu-starting");
        }
        return key;
    }
}
