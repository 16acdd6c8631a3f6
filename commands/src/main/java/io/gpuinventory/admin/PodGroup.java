package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Some pods that an object makes from one template.
 *
 * @param role such as Worker; empty where the object has only one template
 * @param replicas how many run at once; empty for one on each node that they select
 */
record PodGroup(String role, Map<String, String> labels, PodSpec pod, OptionalInt replicas) {
    /** @param template the JSON pointer of a pod template */
    static PodGroup at(Manifest manifest, String role, String template, OptionalInt replicas) {
        PodSpec pod = manifest.required(template + "/spec", PodSpec.class);
        if (pod.getContainers().isEmpty()) {
            throw manifest.fault(
                    role.isEmpty() ? "its pod has no containers" : "the pod of " + role + " has no containers");
        }
        return new PodGroup(role, manifest.labels(template + "/metadata/labels"), pod, replicas);
    }

    static PodGroup at(Manifest manifest, String role, String template, long replicas) {
        return at(manifest, role, template, OptionalInt.of((int) Math.min(replicas, Integer.MAX_VALUE)));
    }

    /** How many pods the spec of a Job runs at once. */
    static int parallelism(Manifest manifest, String jobSpec, int succeeded) {
        int left = manifest.count(jobSpec + "/completions").orElse(Integer.MAX_VALUE) - succeeded;
        return Math.max(0, Math.min(manifest.count(jobSpec + "/parallelism").orElse(1), left));
    }
}
