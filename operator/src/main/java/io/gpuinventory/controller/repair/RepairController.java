package io.gpuinventory.controller.repair;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.controller.SdkRunner;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.repair.NodeHealth;
import io.gpuinventory.repair.RepairBook;
import io.gpuinventory.repair.RepairNode;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a GpuRepair for each node that needs one, and wakes the reconciler when a node changes or a limit leaves room. Its keys are nodes. */
public final class RepairController implements Controller {
    /** No Node has this name. The key starts the reconciler, and a failure to start shows as a write that is delayed. */
    private static final String START = "(start)";

    private static final ResourceReader METADATA = ResourceReader.skipping(
            Map.of(Node.class, Set.of("spec", "status"), ObjectMeta.class, Set.of("managedFields")));

    /** What the ledger's view of a Node lacks. */
    private record RepairScope(boolean inScope, @Nullable String mark) {}

    private final ControllerContext context;
    private final KubernetesClient client;
    private final RepairPolicy policy;
    private final BooleanSupplier leading;
    private final RateLimiter rateLimiter;
    private final RepairBook book;
    private final Mirror<Node, RepairScope> scopes;
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private volatile @Nullable RepairReconciler reconciler;
    private final SdkRunner sdk = new SdkRunner();

    public RepairController(
            ControllerContext context,
            KubernetesClient client,
            RepairPolicy policy,
            BooleanSupplier leading,
            RateLimiter rateLimiter) {
        this.context = context;
        this.client = client;
        this.policy = policy;
        this.leading = leading;
        this.rateLimiter = rateLimiter;
        book = new RepairBook(policy, context.ledger()::gpuNodeCount, this::canGoOn);
        scopes = context.cache()
                .watch(
                        ResourceQuery.all(Node.class).selecting(policy.selector()),
                        METADATA,
                        RepairController::scopeOf,
                        (name, scope) -> {
                            book.marked(name, scope != null && scope.mark() != null);
                            changed.add(name);
                        });
        changed.add(START);
    }

    @Override
    public Settings settings() {
        return new Settings("repair", 1, context.cache().core(context.cache().pods, scopes));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        List<String> others = List.copyOf(changed);
        others.forEach(changed::remove);
        Stream.concat(others.stream(), changes.judgedNodes.stream())
                .filter(name -> name.equals(START) || concernsARepair(name))
                .forEach(queue::add);
        if (reconciler != null) {
            book.nextInLine().forEach(queue::addFirst);
        }
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        String key = "GpuRepair " + name;
        RepairReconciler running = reconciler == null && name.equals(START) ? start() : reconciler;
        if (running == null) {
            return Optional.of(ApiWriter.RECHECK.multipliedBy(5));
        }
        Optional<NodeView> node = context.cache().nodes.get(name).map(Mirror.Seen::view);
        if (running.wake(name) || node.isEmpty() || !needsRepair(name)) {
            return context.writes().done(key);
        }
        rateLimiter.awaitTurn();
        GpuRepair repair = Resources.named(new GpuRepair(), name);
        repair.getMetadata()
                .setOwnerReferences(
                        List.of(Resources.owner(Node.class, name, node.get().uid())));
        // The key stays until the reconciler's watch has shown the GpuRepair, so a watch that is behind is reported.
        return context.writes()
                .write(key, null, node.get().uid(), api -> api.resource(repair).create())
                .or(() -> Optional.of(ApiWriter.RECHECK));
    }

    @Override
    public void report(Metrics metrics) {
        RepairMetrics.report(metrics, book.all());
    }

    @Override
    public void close() {
        sdk.stop();
    }

    /** The limits count every repair, so all are read before the first step. Returns null if they cannot be. */
    private @Nullable RepairReconciler start() {
        try {
            ResourceReader.WHOLE
                    .all(client, ResourceQuery.all(GpuRepair.class))
                    .forEach(repair -> book.stored(repair.getMetadata().getName(), repair.getStatus()));
        } catch (KubernetesClientException e) {
            LoggerFactory.getLogger(RepairController.class)
                    .atLevel(ApiErrors.logLevel(false))
                    .log("repairs nothing while GpuRepairs cannot be listed: {}", ApiErrors.describe(e));
            return null;
        }
        var started = new RepairReconciler(
                new RepairReader(client, context.ledger(), policy, book, new RepairJobs(client, policy)),
                context.clock(),
                () -> leading.getAsBoolean()
                        && context.cache().current(settings().needs()),
                changed::add);
        sdk.start(client, started);
        reconciler = started;
        return started;
    }

    private boolean concernsARepair(String name) {
        return book.isMarked(name)
                || book.status(name)
                        .filter(status -> status.parsedPhase() != RepairPhase.DONE
                                && (status.parsedPhase() != RepairPhase.CANCELLED || status.soundSince() == null))
                        .isPresent()
                || context.ledger()
                        .gpuNode(name)
                        .map(GpuNode::inventory)
                        .map(InventoryView::fault)
                        .isPresent();
    }

    private boolean needsRepair(String name) {
        return (book.isMarked(name) && !policy.dryRun())
                || (scopes.get(name).filter(scope -> scope.view().inScope()).isPresent()
                        && health(name).filter(NodeHealth::faulty).isPresent());
    }

    private boolean canGoOn(String name) {
        List<RepairedFault> repaired =
                book.status(name).map(RepairStatus::faults).orElse(List.of());
        return Optional.ofNullable(reconciler)
                        .filter(running -> running.isFailing(name))
                        .isEmpty()
                && health(name)
                        .filter(health -> health.faulty() || health.recoveredFrom(repaired))
                        .isPresent();
    }

    private Optional<NodeHealth> health(String name) {
        return context.ledger()
                .gpuNode(name)
                .map(node -> NodeHealth.of(node, context.ledger().hasLabellerPods()));
    }

    private static RepairScope scopeOf(Node node) {
        RepairNode view = RepairNode.of(node, true);
        return new RepairScope(view.inScope(), view.mark());
    }
}
