package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.DeviceRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a pod's claims and templates: among the manifests, else in the cluster. */
record ClaimLookup(KubernetesClient client, List<Manifest> manifests, String defaultNamespace) {
    private static final String API = "resource.k8s.io/v1";

    /** @param made the claims that were made from a live pod's templates, by their names in the pod */
    Workload resolve(Workload workload, Map<String, String> made) {
        return workload.withClaims(workload.pod().getResourceClaims().stream()
                .map(claim -> {
                    String existing = claim.getResourceClaimName() != null
                            ? claim.getResourceClaimName()
                            : made.get(claim.getName());
                    return existing != null
                            ? find(workload.namespace(), existing, false)
                            : find(workload.namespace(), String.valueOf(claim.getResourceClaimTemplateName()), true);
                })
                .toList());
    }

    private Workload.PodClaim find(String namespace, String name, boolean template) {
        Optional<ResourceClaimSpec> given = manifests.stream()
                .filter(manifest -> manifest.is(API, template ? "ResourceClaimTemplate" : "ResourceClaim"))
                .filter(manifest -> manifest.name().equals(name)
                        && manifest.namespaceOr(defaultNamespace).equals(namespace))
                .findFirst()
                .map(manifest -> manifest.required(template ? "/spec/spec" : "/spec", ResourceClaimSpec.class));
        if (given.isPresent()) {
            return new Workload.PodClaim(name, template, given.get(), List.of(), false);
        }
        try {
            if (template) {
                var stored = client.resources(ResourceClaimTemplate.class)
                        .inNamespace(namespace)
                        .withName(name)
                        .get();
                return new Workload.PodClaim(
                        name, true, stored == null ? null : stored.getSpec().getSpec(), List.of(), false);
            }
            Optional<ResourceClaim> stored = Optional.ofNullable(client.resources(ResourceClaim.class)
                    .inNamespace(namespace)
                    .withName(name)
                    .get());
            List<DeviceRef> held = stored.map(ClaimView::of).stream()
                    .flatMap(claim -> claim.uses().stream())
                    .map(ClaimView.Use::device)
                    .toList();
            return new Workload.PodClaim(
                    name, false, stored.map(ResourceClaim::getSpec).orElse(null), held, false);
        } catch (KubernetesClientException e) {
            if (e.getCode() != 403) {
                throw e;
            }
            return new Workload.PodClaim(name, template, null, List.of(), true);
        }
    }
}
