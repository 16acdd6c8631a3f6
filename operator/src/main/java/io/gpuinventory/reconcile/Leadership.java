package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.gpuinventory.cluster.Connections;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/**
 * Leader election on a Lease. The SDK's own does not release the lease on a stop, and our writes cannot ask it whether
 * the lease is still held, so this uses the client's elector directly.
 */
public final class Leadership implements AutoCloseable {
    public static final String LEASE = "gpu-inventory-operator";

    private static final Duration LEASE_DURATION = Duration.ofSeconds(15);
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);
    private static final Duration RETRY_PERIOD = Duration.ofSeconds(1);

    private final CountDownLatch won = new CountDownLatch(1);
    private final CountDownLatch lost = new CountDownLatch(1);
    private final CompletableFuture<?> election;
    private volatile long renewedNanos;

    public Leadership(KubernetesClient client, String namespace) {
        String identity = System.getenv().getOrDefault("HOSTNAME", "operator") + "_" + UUID.randomUUID();
        var lock = new LeaseLock(namespace, LEASE, identity) {
            @Override
            public synchronized void create(KubernetesClient api, LeaderElectionRecord record) {
                timed(() -> super.create(api, record));
            }

            @Override
            public synchronized void update(KubernetesClient api, LeaderElectionRecord record) {
                timed(() -> super.update(api, record));
            }
        };
        // Half of the deadline, so that one dead connection does not cost the lease.
        election = Connections.with(
                        client, requests -> requests.withRequestTimeout((int) RENEW_DEADLINE.toMillis() / 2))
                .leaderElector()
                .withConfig(new LeaderElectionConfigBuilder()
                        .withName(LEASE)
                        .withLock(lock)
                        .withReleaseOnCancel(true)
                        .withLeaseDuration(LEASE_DURATION)
                        .withRenewDeadline(RENEW_DEADLINE)
                        .withRetryPeriod(RETRY_PERIOD)
                        .withLeaderCallbacks(new LeaderCallbacks(won::countDown, lost::countDown, leader -> {}))
                        .build())
                .build()
                .start();
    }

    public void awaitWin() throws InterruptedException {
        won.await();
    }

    public void awaitLoss() throws InterruptedException {
        lost.await();
    }

    /** Judged by the last renewal too: a process that was paused must not write before it learns that it lost. */
    public boolean held() {
        return won.getCount() == 0
                && lost.getCount() > 0
                && System.nanoTime() - renewedNanos < RENEW_DEADLINE.toNanos();
    }

    /** Releases the lease, so that a standby need not wait for it to run out. */
    @Override
    public void close() {
        election.cancel(true);
    }

    public boolean closed() {
        return election.isCancelled();
    }

    private void timed(Runnable write) {
        long before = System.nanoTime();
        write.run();
        renewedNanos = before;
    }
}
