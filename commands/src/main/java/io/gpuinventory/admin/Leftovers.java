package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.controller.repair.RepairJobs;
import io.gpuinventory.repair.RepairLifecycle;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.SkippedFields;
import io.gpuinventory.view.TaintRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** The objects that the operator made, for prune. */
final class Leftovers {

    private final KubernetesClient client;
    private final List<GpuRepair> repairs;

    Leftovers(KubernetesClient client) {
        this.client = client;
        repairs = list(ResourceQuery.all(GpuRepair.class));
    }

    /** Returns a line for each kind of which there were any. */
    List<String> remove(boolean taintsOnly, boolean dryRun) {
        // Every served version of a rule shows the same objects.
        List<List<? extends HasMetadata>> kinds = new ArrayList<>();
        if (!taintsOnly) {
            kinds.addAll(List.of(
                    list(ResourceQuery.labelled(DeviceClass.class, TaintRule.OUR_LABELS)),
                    repairs,
                    list(ResourceQuery.all(GpuImage.class))));
        }
        TaintRule.VERSIONS.stream()
                .map(version -> list(ResourceQuery.labelled(version, TaintRule.OUR_LABELS)))
                .filter(found -> !found.isEmpty())
                .findFirst()
                .ifPresent(kinds::add);
        kinds.removeIf(List::isEmpty);
        List<String> lines = new ArrayList<>();
        for (List<? extends HasMetadata> found : kinds) {
            if (!dryRun) {
                found.forEach(object -> client.resource(object).delete());
            }
            lines.add((dryRun ? "Would delete " : "Deleted ") + found.get(0).getKind() + " objects: " + found.size()
                    + ".");
        }
        return lines;
    }

    /** A host cannot be told to forget the request. */
    List<String> nodesAskedToReboot() {
        return repairs.stream()
                .filter(repair -> repair.getStatus() != null
                        && Finding.REBOOT.equals(repair.getStatus().required())
                        && repair.getStatus().reboots().stream()
                                .anyMatch(request -> request.job() != null
                                        && Objects.equals(
                                                request.bootId(),
                                                repair.getStatus().bootId())))
                .map(repair -> repair.getMetadata().getName())
                .toList();
    }

    /** Before any node is uncordoned: a reboot Job must not start on it, and a Held repair must not take its place. */
    void stopRepairs() {
        cancelRepairs(status -> status.parsedPhase() == RepairPhase.HELD);
        if (!repairs.isEmpty()) {
            list(ResourceQuery.labelled(Job.class, RepairJobs.LABELS))
                    .forEach(job -> client.resource(job).delete());
        }
    }

    /** A cancelled repair keeps an operator that still runs from starting another for the same fault. */
    void cancelRepairs(Predicate<RepairStatus> which) {
        // An operator that still runs may have moved them on since they were first listed.
        for (GpuRepair repair : list(ResourceQuery.all(GpuRepair.class))) {
            if (repair.getStatus() != null
                    && !repair.getStatus().parsedPhase().ended()
                    && which.test(repair.getStatus())) {
                new JsonPatch()
                        .add("/status", RepairLifecycle.pruned(repair.getStatus(), Instant.now()))
                        .applyToStatus(client, repair);
            }
        }
    }

    List<String> claimsOnOurClasses() {
        List<String> names = new ArrayList<>();
        whereServed(() -> ResourceReader.skipping(SkippedFields.FIELDS)
                .forEach(client, ResourceQuery.all(ResourceClaim.class), claim -> {
                    ClaimView view = ClaimView.of(claim);
                    if (view != null && !view.profiles().isEmpty()) {
                        names.add(claim.getMetadata().getNamespace() + "/"
                                + claim.getMetadata().getName());
                    }
                }));
        return names;
    }

    private <T extends HasMetadata> List<T> list(ResourceQuery<T> query) {
        List<T> found = new ArrayList<>();
        whereServed(() -> ResourceReader.WHOLE.forEach(client, query, found::add));
        return found;
    }

    /** A role that was written for prune before it knew of these kinds must still do. */
    static void whereServed(Runnable list) {
        try {
            list.run();
        } catch (KubernetesClientException e) {
            if (e.getCode() == 403) {
                LoggerFactory.getLogger(Leftovers.class).warn("passing over some objects: {}", ApiErrors.describe(e));
            } else if (e.getCode() != 404) {
                throw e;
            }
        }
    }
}
