package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.SkippedFields;
import io.gpuinventory.view.TaintRule;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The DeviceClasses and DeviceTaintRules that the operator made, for prune. */
record DraLeftovers(KubernetesClient client) {
    /** Returns a line for each kind of which there were any. */
    List<String> remove(boolean dryRun) {
        List<String> lines = new ArrayList<>();
        // Every served version of a rule shows the same objects.
        for (List<Class<? extends HasMetadata>> versions :
                List.of(List.<Class<? extends HasMetadata>>of(DeviceClass.class), TaintRule.VERSIONS)) {
            versions.stream()
                    .map(this::ours)
                    .filter(found -> !found.isEmpty())
                    .findFirst()
                    .ifPresent(found -> {
                        if (!dryRun) {
                            found.forEach(object -> client.resource(object).delete());
                        }
                        lines.add((dryRun ? "Would delete " : "Deleted ")
                                + found.get(0).getKind() + " objects: " + found.size() + ".");
                    });
        }
        return lines;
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

    private <T extends HasMetadata> List<HasMetadata> ours(Class<T> kind) {
        List<HasMetadata> found = new ArrayList<>();
        whereServed(() ->
                ResourceReader.WHOLE.forEach(client, ResourceQuery.labelled(kind, TaintRule.OUR_LABELS), found::add));
        return found;
    }

    /** A role that was written for prune before it knew of DRA must still do. */
    private static void whereServed(Runnable list) {
        try {
            list.run();
        } catch (KubernetesClientException e) {
            if (e.getCode() == 403) {
                LoggerFactory.getLogger(DraLeftovers.class)
                        .warn("passing over DRA's objects: {}", ApiErrors.describe(e));
            } else if (e.getCode() != 404) {
                throw e;
            }
        }
    }
}
