package io.gpuinventory.controller;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one java-operator-sdk reconciler on one thread, so that no two of its objects take the last place that a limit leaves. */
public final class SdkRunner {
    private volatile @Nullable Operator sdk;

    public <P extends HasMetadata> void start(KubernetesClient client, Reconciler<P> reconciler) {
        var operator = new Operator(options -> options.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                // Else a step that is under way outlives the client.
                .withReconciliationTerminationTimeout(Duration.ofSeconds(2))
                .withConcurrentReconciliationThreads(1));
        operator.register(reconciler);
        sdk = operator;
        operator.start();
    }

    public void stop() {
        Optional.ofNullable(sdk).ifPresent(Operator::stop);
    }
}
