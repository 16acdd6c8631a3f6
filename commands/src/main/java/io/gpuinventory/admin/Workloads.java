package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Toleration;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.view.NodeChoice;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The kinds that make pods, and where each keeps its template and its count. */
enum Workloads {
    POD("v1", "Pod", "po", ""),
    DEPLOYMENT("apps/v1", "Deployment", "deploy", "/spec/template"),
    STATEFULSET("apps/v1", "StatefulSet", "sts", "/spec/template"),
    DAEMONSET("apps/v1", "DaemonSet", "ds", "/spec/template"),
    REPLICASET("apps/v1", "ReplicaSet", "rs", "/spec/template"),
    JOB("batch/v1", "Job", "job", "/spec/template"),
    CRONJOB("batch/v1", "CronJob", "cj", "/spec/jobTemplate/spec/template");

    /** The DaemonSet controller adds a toleration of each to its pods. */
    private static final List<String> DAEMONS_TOLERATE =
            List.of("not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");

    final String apiVersion;
    final String kind;
    private final String shortName;
    private final String template;

    Workloads(String apiVersion, String kind, String shortName, String template) {
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.shortName = shortName;
        this.template = template;
    }

    /** As kubectl takes it: deploy, deployments or deployment.apps. */
    static Optional<Workloads> named(String word) {
        String bare = word.replaceFirst("[.](apps|batch)$", "");
        return Arrays.stream(values())
                .filter(each ->
                        List.of(each.id(), each.plural(), each.shortName).contains(bare))
                .findFirst();
    }

    String id() {
        return kind.toLowerCase(Locale.ROOT);
    }

    String plural() {
        return id() + "s";
    }

    /** Its claims are still to be looked up. */
    Workload read(Manifest manifest, String namespace) {
        PodSpec pod = manifest.required(template + "/spec", PodSpec.class);
        if (pod.getContainers().isEmpty()) {
            throw manifest.fault("its pod has no containers");
        }
        if (this == DAEMONSET) {
            DAEMONS_TOLERATE.forEach(key ->
                    pod.getTolerations().add(new Toleration(null, "node.kubernetes.io/" + key, "Exists", null, null)));
        }
        String name = manifest.name();
        Predicate<GpuPod> own = this == POD ? holder -> holder.name().equals(name) : selected(manifest);
        return new Workload(
                id(),
                namespace,
                name,
                pod,
                replicas(manifest),
                own.and(holder -> holder.namespace().equals(namespace)),
                List.of());
    }

    private OptionalInt replicas(Manifest manifest) {
        return switch (this) {
            case POD -> OptionalInt.of(1);
            case DAEMONSET -> OptionalInt.empty();
            case DEPLOYMENT, STATEFULSET, REPLICASET ->
                OptionalInt.of(manifest.count("/spec/replicas").orElse(1));
            case JOB, CRONJOB -> {
                String job = template.substring(0, template.lastIndexOf('/'));
                int left = manifest.count(job + "/completions").orElse(Integer.MAX_VALUE)
                        - manifest.count("/status/succeeded").orElse(0);
                yield OptionalInt.of(Math.max(
                        0, Math.min(manifest.count(job + "/parallelism").orElse(1), left)));
            }
        };
    }

    /** A Job that has not been applied has no selector, and no pods. */
    private static Predicate<GpuPod> selected(Manifest manifest) {
        return manifest.optional("/spec/selector", LabelSelector.class)
                .filter(selector -> !selector.getMatchLabels().isEmpty()
                        || !selector.getMatchExpressions().isEmpty())
                .map(selector -> Stream.concat(
                                selector.getMatchLabels().entrySet().stream()
                                        .map(label -> new NodeSelectorRequirement(
                                                label.getKey(), "In", List.of(String.valueOf(label.getValue())))),
                                selector.getMatchExpressions().stream()
                                        .map(each -> new NodeSelectorRequirement(
                                                each.getKey(), String.valueOf(each.getOperator()), each.getValues())))
                        .toList())
                .<Predicate<GpuPod>>map(all -> holder ->
                        new NodeChoice(all, List.of()).unmet(holder.labels()).isEmpty())
                .orElse(holder -> false);
    }
}
