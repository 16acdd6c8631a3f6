package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.HashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Where the kinds for training and serving keep their pod templates, and how many pods each makes. The defaults are those of their controllers. */
final class MlPodGroups {
    /** The fields of an InferenceService's component that are containers. All but the first two are older spellings of "model". */
    private static final List<String> SERVING_CONTAINERS = List.of(
            "model",
            "art",
            "sklearn",
            "xgboost",
            "tensorflow",
            "pytorch",
            "triton",
            "onnx",
            "huggingface",
            "pmml",
            "lightgbm",
            "paddle");

    private MlPodGroups() {}

    static List<PodGroup> ofPyTorchJob(Manifest job) {
        return ofReplicaSpecs(job, "/spec/pytorchReplicaSpecs", 1);
    }

    /** Its controller gives Worker no replica by default, though the CRD's description says one. */
    static List<PodGroup> ofMpiJob(Manifest job) {
        return ofReplicaSpecs(job, "/spec/mpiReplicaSpecs", 0);
    }

    static List<PodGroup> ofJobSet(Manifest set) {
        return set.children("/spec/replicatedJobs", true).stream()
                .map(job -> PodGroup.at(
                        set,
                        set.text(job + "/name"),
                        job + "/template/spec/template",
                        (long) set.count(job + "/replicas").orElse(1)
                                * PodGroup.parallelism(set, job + "/template/spec", 0)))
                .toList();
    }

    /** A group's size includes its leader, which has the workers' template unless it has its own. */
    static List<PodGroup> ofLeaderWorkerSet(Manifest set) {
        String group = "/spec/leaderWorkerTemplate";
        long groups = set.count("/spec/replicas").orElse(1);
        return List.of(
                PodGroup.at(
                        set,
                        "leader",
                        group + (set.has(group + "/leaderTemplate") ? "/leaderTemplate" : "/workerTemplate"),
                        groups),
                PodGroup.at(
                        set,
                        "worker",
                        group + "/workerTemplate",
                        groups * Math.max(0, set.count(group + "/size").orElse(1) - 1)));
    }

    static List<PodGroup> ofRayCluster(Manifest cluster) {
        return ofRay(cluster, "/spec");
    }

    /** One that selects a running cluster makes none of its own. */
    static List<PodGroup> ofRayJob(Manifest job) {
        Stream<PodGroup> cluster = job.children("/spec/clusterSelector", false).isEmpty()
                ? ofRay(job, "/spec/rayClusterSpec").stream()
                : Stream.empty();
        return Stream.concat(
                        cluster,
                        Stream.of("/spec/submitterPodTemplate")
                                .filter(job::has)
                                .map(template -> PodGroup.at(job, "submitter", template, 1)))
                .toList();
    }

    /** A component that scales to zero is judged with the one pod that its first request needs. */
    static List<PodGroup> ofInferenceService(Manifest service) {
        service.required("/spec/predictor", JsonNode.class);
        return Stream.of("predictor", "transformer", "explainer")
                .filter(role -> service.has("/spec/" + role))
                .map(role -> {
                    String component = "/spec/" + role;
                    PodSpec pod = service.required(component, PodSpec.class);
                    SERVING_CONTAINERS.forEach(field -> service.optional(component + "/" + field, Container.class)
                            .ifPresent(container -> {
                                container.setName(requireNonNullElse(container.getName(), field));
                                container.getAdditionalProperties().clear();
                                pod.getContainers().add(container);
                            }));
                    // A component has KServe's own fields beside those of a pod.
                    pod.getAdditionalProperties().clear();
                    var labels = new HashMap<>(service.labels("/metadata/labels"));
                    labels.putAll(service.labels(component + "/labels"));
                    return new PodGroup(
                            role,
                            labels,
                            pod,
                            OptionalInt.of(Math.max(
                                    1, service.count(component + "/minReplicas").orElse(1))));
                })
                .toList();
    }

    private static List<PodGroup> ofReplicaSpecs(Manifest job, String specs, int usualWorkers) {
        return job.children(specs, true).stream()
                .map(spec -> {
                    String role = spec.substring(specs.length() + 1);
                    return PodGroup.at(
                            job,
                            role,
                            spec + "/template",
                            job.count(spec + "/replicas").orElse(role.equalsIgnoreCase("worker") ? usualWorkers : 1));
                })
                .toList();
    }

    private static List<PodGroup> ofRay(Manifest owner, String cluster) {
        return Stream.concat(
                        Stream.of(PodGroup.at(owner, "head", cluster + "/headGroupSpec/template", 1)),
                        owner.children(cluster + "/workerGroupSpecs", false).stream()
                                .map(group -> {
                                    long replicas = Math.min(
                                            owner.count(group + "/maxReplicas").orElse(Integer.MAX_VALUE),
                                            Math.max(
                                                    owner.count(group + "/replicas")
                                                            .orElse(0),
                                                    owner.count(group + "/minReplicas")
                                                            .orElse(0)));
                                    boolean suspended =
                                            owner.text(group + "/suspend").equals("true");
                                    return PodGroup.at(
                                            owner,
                                            owner.text(group + "/groupName"),
                                            group + "/template",
                                            suspended
                                                    ? 0
                                                    : replicas
                                                            * owner.count(group + "/numOfHosts")
                                                                    .orElse(1));
                                }))
                .toList();
    }
}
