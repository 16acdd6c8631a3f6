package io.gpuinventory.controller.image;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.job.Jobs;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.scan.StoredImage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The scan Jobs in the operator's namespace. A Job reads the image, so that the operator sees neither its bytes nor its
 * credentials. They are few and short-lived, so each is asked for while it is awaited, and none is watched.
 */
record ScanJobs(KubernetesClient client, ScanPolicy policy) {
    private static final Map<String, String> LABELS =
            Map.of("app.kubernetes.io/name", "gpu-inventory", "app.kubernetes.io/component", "scan");

    /** The scan's own limit comes first, and says more. */
    private static final Duration DEADLINE = ScanBudget.USUAL_TIME.plusMinutes(5);

    /** For one that the operator was not there to delete. */
    private static final Duration KEPT_WHEN_DONE = Duration.ofHours(1);

    /** Makes the Job if it does not exist. Returns its report once it has ended, or if the API server refuses it. */
    Optional<ScanReport> run(String name, StoredImage image) {
        try {
            List<Job> found = ResourceReader.WHOLE.all(client, ResourceQuery.named(Job.class, namespace(), name));
            if (found.isEmpty()) {
                client.resource(jobFor(name, image)).create();
            }
            return found.stream().findFirst().flatMap(job -> Jobs.ending(job).map(ending -> report(job, ending)));
        } catch (KubernetesClientException e) {
            if (!ApiErrors.refused(e)) {
                throw e;
            }
            return Optional.of(ScanReport.failed(ScanReport.FAILED, "Cannot run the scan: " + ApiErrors.describe(e)));
        }
    }

    void delete(String name) {
        client.resources(Job.class).inNamespace(namespace()).withName(name).delete();
    }

    private String namespace() {
        return requireNonNullElse(client.getNamespace(), "default");
    }

    private Job jobFor(String name, StoredImage image) {
        Reference reference = image.reference();
        PodTemplateSpec pod = new PodTemplateSpecBuilder(requireNonNull(policy.pod()))
                .editOrNewMetadata()
                .addToLabels(LABELS)
                .endMetadata()
                .editSpec()
                .withRestartPolicy("Never")
                .withAutomountServiceAccountToken(false)
                .editFirstContainer()
                .addAllToArgs(image.digestToKeep().map("--unless-digest="::concat).stream()
                        .toList())
                .addToArgs(
                        "--report=/dev/termination-log",
                        "--plain-http=" + policy.registries().get(reference.registry()),
                        "docker://" + reference)
                .endContainer()
                .endSpec()
                .build();
        return new JobBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace(namespace())
                .addToLabels(LABELS)
                .withOwnerReferences(Resources.owner(GpuImage.class, image.name(), image.uid()))
                .endMetadata()
                .withNewSpec()
                .withBackoffLimit(0)
                .withActiveDeadlineSeconds(DEADLINE.toSeconds())
                .withTtlSecondsAfterFinished((int) KEPT_WHEN_DONE.toSeconds())
                .withTemplate(pod)
                .endSpec()
                .build();
    }

    private ScanReport report(Job job, JobCondition ending) {
        var ended = client
                .pods()
                .inNamespace(namespace())
                .withLabel(
                        "batch.kubernetes.io/controller-uid", job.getMetadata().getUid())
                .list()
                .getItems()
                .stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .flatMap(container -> Stream.ofNullable(container.getState().getTerminated()))
                .findFirst();
        return ended.flatMap(state -> ScanReport.parse(state.getMessage()))
                .orElse(ScanReport.failed(
                        ScanReport.FAILED,
                        "the scan ended without an answer: "
                                + ended.map(state -> state.getReason() + ", exit code " + state.getExitCode())
                                        .orElse(requireNonNullElse(ending.getReason(), ending.getType()))));
    }
}
