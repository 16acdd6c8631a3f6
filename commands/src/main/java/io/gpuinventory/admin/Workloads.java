package io.gpuinventory.admin;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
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
    POD("v1", "Pod", "po"),
    DEPLOYMENT("apps/v1", "Deployment", "deploy"),
    STATEFULSET("apps/v1", "StatefulSet", "sts"),
    DAEMONSET("apps/v1", "DaemonSet", "ds"),
    REPLICASET("apps/v1", "ReplicaSet", "rs"),
    JOB("batch/v1", "Job", "job"),
    CRONJOB("batch/v1", "CronJob", "cj"),
    PYTORCHJOB("kubeflow.org/v1", "PyTorchJob", "pytorchjob"),
    MPIJOB("kubeflow.org/v2beta1", "MPIJob", "mpijob"),
    JOBSET("jobset.x-k8s.io/v1alpha2", "JobSet", "jobset"),
    LEADERWORKERSET("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "lws"),
    RAYCLUSTER("ray.io/v1", "RayCluster", "raycluster"),
    RAYJOB("ray.io/v1", "RayJob", "rayjob"),
    INFERENCESERVICE("serving.kserve.io/v1beta1", "InferenceService", "isvc");

    /** The DaemonSet controller adds a toleration of each to its pods. */
    private static final List<String> DAEMONS_TOLERATE =
            List.of("not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable");

    final String apiVersion;
    final String kind;
    private final String shortName;

    Workloads(String apiVersion, String kind, String shortName) {
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.shortName = shortName;
    }

    /** As kubectl takes it: deploy, deployments or deployment.apps. */
    static Optional<Workloads> named(String word) {
        return Arrays.stream(values())
                .filter(each -> Stream.of(each.id(), each.plural(), each.shortName)
                        .anyMatch(name -> word.equals(name) || word.equals(name + "." + each.group())))
                .findFirst();
    }

    static Optional<Workloads> of(Manifest manifest) {
        return Arrays.stream(values())
                .filter(each -> manifest.is(each.apiVersion, each.kind))
                .findFirst();
    }

    String group() {
        return apiVersion.replaceFirst("/?[^/]*$", "");
    }

    /** The versions in which a cluster may serve it. Two projects have an MPIJob. */
    List<String> versions() {
        return this == MPIJOB ? List.of("v2beta1", "v1") : List.of(apiVersion.replaceFirst(".*/", ""));
    }

    String id() {
        return kind.toLowerCase(Locale.ROOT);
    }

    String plural() {
        return id() + "s";
    }

    /** One for each of its pod templates. Their claims are still to be looked up. */
    List<Workload> read(Manifest manifest, String namespace) {
        String name = manifest.name();
        Predicate<GpuPod> own = own(manifest).and(holder -> holder.namespace().equals(namespace));
        List<PodGroup> groups = groups(manifest);
        return groups.stream()
                .filter(group -> group.role().isEmpty() || group.replicas().orElse(1) > 0)
                .map(group -> new Workload(
                        id(),
                        namespace,
                        name,
                        group.role(),
                        group.labels(),
                        group.pod(),
                        group.replicas(),
                        own,
                        List.of(),
                        this == POD && manifest.has("/metadata/uid")))
                .toList();
    }

    /** Why the object's pods cannot be told from it, if they cannot. */
    Optional<String> obstacle(Manifest manifest) {
        return Optional.of("the number of its workers depends on its ServingRuntime and on KServe's version")
                .filter(why -> this == INFERENCESERVICE && manifest.has("/spec/predictor/workerSpec"));
    }

    private List<PodGroup> groups(Manifest manifest) {
        return switch (this) {
            case POD -> List.of(PodGroup.at(manifest, "", "", 1));
            case DEPLOYMENT, STATEFULSET, REPLICASET ->
                List.of(PodGroup.at(
                        manifest,
                        "",
                        "/spec/template",
                        manifest.count("/spec/replicas").orElse(1)));
            case DAEMONSET -> List.of(daemons(manifest));
            case JOB -> List.of(job(manifest, "/spec"));
            case CRONJOB -> List.of(job(manifest, "/spec/jobTemplate/spec"));
            case PYTORCHJOB -> MlPodGroups.ofPyTorchJob(manifest);
            case MPIJOB -> MlPodGroups.ofMpiJob(manifest);
            case JOBSET -> MlPodGroups.ofJobSet(manifest);
            case LEADERWORKERSET -> MlPodGroups.ofLeaderWorkerSet(manifest);
            case RAYCLUSTER -> MlPodGroups.ofRayCluster(manifest);
            case RAYJOB -> MlPodGroups.ofRayJob(manifest);
            case INFERENCESERVICE -> MlPodGroups.ofInferenceService(manifest);
        };
    }

    private static PodGroup daemons(Manifest manifest) {
        PodGroup group = PodGroup.at(manifest, "", "/spec/template", OptionalInt.empty());
        DAEMONS_TOLERATE.forEach(key -> group.pod()
                .getTolerations()
                .add(new Toleration(null, "node.kubernetes.io/" + key, "Exists", null, null)));
        return group;
    }

    private static PodGroup job(Manifest manifest, String spec) {
        return PodGroup.at(
                manifest,
                "",
                spec + "/template",
                PodGroup.parallelism(
                        manifest, spec, manifest.count("/status/succeeded").orElse(0)));
    }

    /** The pods that it has made already. */
    private Predicate<GpuPod> own(Manifest manifest) {
        String name = manifest.name();
        return switch (this) {
            case POD -> holder -> holder.name().equals(name);
            case DEPLOYMENT, STATEFULSET, DAEMONSET, REPLICASET, JOB, CRONJOB -> selected(manifest);
            case PYTORCHJOB, MPIJOB -> labelled("training.kubeflow.org/job-name", name);
            case JOBSET -> labelled("jobset.sigs.k8s.io/jobset-name", name);
            case LEADERWORKERSET -> labelled("leaderworkerset.sigs.k8s.io/name", name);
            case RAYCLUSTER -> labelled("ray.io/cluster", name);
            case RAYJOB -> labelled("ray.io/cluster", manifest.text("/status/rayClusterName"));
            case INFERENCESERVICE -> labelled("serving.kserve.io/inferenceservice", name);
        };
    }

    private static Predicate<GpuPod> labelled(String key, String value) {
        return holder -> value.equals(holder.labels().get(key));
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
