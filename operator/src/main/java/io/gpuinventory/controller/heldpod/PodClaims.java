package io.gpuinventory.controller.heldpod;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.steer.ClaimedImages;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.SkippedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/** Reads the claims of a held pod. Its template is read, because the claim that is made from it may not exist yet. */
record PodClaims(KubernetesClient client, Pod pod) {
    private static final ResourceReader PRUNED = ResourceReader.skipping(SkippedFields.FIELDS);

    List<ImageUse> imageUses() {
        var claims = new HashMap<String, Optional<ResourceClaimSpec>>();
        var classes = new HashMap<String, Optional<List<String>>>();
        return ClaimedImages.of(
                pod.getSpec(),
                name -> claims.computeIfAbsent(name, this::claim),
                name -> classes.computeIfAbsent(
                        name,
                        absent -> find(ResourceQuery.named(DeviceClass.class, name))
                                .map(ProfileClass::expressions)));
    }

    private Optional<ResourceClaimSpec> claim(String nameInPod) {
        String namespace = pod.getMetadata().getNamespace();
        return pod.getSpec().getResourceClaims().stream()
                .filter(claim -> nameInPod.equals(claim.getName()))
                .findFirst()
                .flatMap(claim -> claim.getResourceClaimName() != null
                        ? find(ResourceQuery.named(ResourceClaim.class, namespace, claim.getResourceClaimName()))
                                .map(ResourceClaim::getSpec)
                        : find(ResourceQuery.named(
                                        ResourceClaimTemplate.class,
                                        namespace,
                                        String.valueOf(claim.getResourceClaimTemplateName())))
                                .map(template -> template.getSpec().getSpec()));
    }

    private <T extends HasMetadata> Optional<T> find(ResourceQuery<T> query) {
        List<T> found = new ArrayList<>();
        try {
            PRUNED.forEach(client, query, found::add);
        } catch (KubernetesClientException e) {
            if (!ApiErrors.refused(e)) {
                throw e;
            }
        }
        return found.stream().findFirst();
    }
}
