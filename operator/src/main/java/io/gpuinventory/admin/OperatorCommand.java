package io.gpuinventory.admin;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.Api;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.reconcile.FleetOperator;
import io.gpuinventory.terminal.Shutdown;
import java.time.Clock;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "operator", description = "Turn the cluster's inventories into pools, a fleet and scheduling hints.")
public final class OperatorCommand implements Callable<Integer> {
    @Mixin
    private ClusterOptions cluster;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "For /healthz and /readyz; 0 takes any free port. Default: 8081.")
    private int httpPort = 8081;

    @Override
    public Integer call() throws InterruptedException {
        try (KubernetesClient client = cluster.connect(Api.OPERATOR)) {
            ApiErrors.outlastingOutage(() -> {
                FleetOperator.requireKinds(client);
                return client;
            });
            try (var server = new StatusServer(httpPort)) {
                var operator = new FleetOperator(client, Clock.systemUTC(), () -> true);
                server.report(operator);
                Shutdown.onSignal(operator::close);
                operator.watch();
                operator.lead();
                new CountDownLatch(1).await();
            }
        }
        return 0;
    }
}
