package io.gpuinventory.e2e;

/** Workloads, as people write them. */
final class Manifests {
    private Manifests() {}

    /** @param spec more fields of the pod's spec; at least one */
    static String workload(String kind, String name, int replicas, String resource, int count, String spec) {
        boolean batch = kind.endsWith("Job");
        String template =
                "template: {metadata: {labels: {app: %s}}, spec: {%s, restartPolicy: %s, containers: [{name: main, image: none, resources: {limits: {%s: %d}}}]}}"
                        .formatted(name, spec, batch ? "Never" : "Always", resource, count);
        String selected = "selector: {matchLabels: {app: " + name + "}}, " + template;
        String body =
                switch (kind) {
                    case "Job" -> "parallelism: " + replicas + ", " + template;
                    case "CronJob" ->
                        "schedule: '@daily', jobTemplate: {spec: {parallelism: " + replicas + ", " + template + "}}";
                    case "DaemonSet" -> selected;
                    default -> "replicas: " + replicas + ", " + selected;
                };
        return "---\napiVersion: %s/v1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n"
                .formatted(batch ? "batch" : "apps", kind, name, body);
    }
}
