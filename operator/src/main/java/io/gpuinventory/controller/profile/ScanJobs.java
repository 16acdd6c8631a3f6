package io.gpuinventory.controller.profile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.api.labels.LabelValues;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.StoredResource;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The scan Jobs in the operator's namespace. They are few and short-lived, so they are listed while one is awaited, and not watched. */
final class ScanJobs {
    static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private static final Map<String, String> LABELS =
            Map.of("app.kubernetes.io/name", "gpu-inventory", "app.kubernetes.io/component", "scan");
    private static final String PROFILE_LABEL = LabelKeys.PREFIX + "profile";

    /** The scan's own limit comes first, and says more. */
    private static final Duration DEADLINE = ScanBudget.USUAL_TIME.plusMinutes(5);

    /** For one that the operator was not there to delete. */
    private static final Duration KEPT_WHEN_DONE = Duration.ofHours(1);

    private final KubernetesClient client;
    private final ScanPolicy policy;
    private final Ticker ticker;
    private final String namespace;
    private List<Job> listed = List.of();
    private Deadline stale;

    ScanJobs(KubernetesClient client, ScanPolicy policy, Ticker ticker) {
        this.client = client;
        this.policy = policy;
        this.ticker = ticker;
        namespace = requireNonNullElse(client.getNamespace(), "default");
        stale = ticker.in(Duration.ZERO);
    }

    /** Another for each spec, and short enough to be a label's value. */
    static String nameFor(String profile, StoredResource<ProfileSpec, ProfileStatus> stored) {
        String readable = profile.replace('.', '-');
        return "scan-" + readable.substring(0, Math.min(readable.length(), 40)) + "-"
                + LabelValues.checksum(stored.uid() + "/" + stored.generation());
    }

    String describe(String name) {
        return "the Job " + namespace + "/" + name;
    }

    Optional<Job> named(String name) {
        return all().stream()
                .filter(job -> job.getMetadata().getName().equals(name))
                .findFirst();
    }

    boolean hasRoom() {
        return all().stream().filter(job -> ending(job).isEmpty()).count() < policy.atOnce();
    }

    void start(String name, String profile, String profileUid, Reference image) {
        PodTemplateSpec pod = new PodTemplateSpecBuilder(requireNonNull(policy.pod()))
                .editOrNewMetadata()
                .addToLabels(LABELS)
                .endMetadata()
                .editSpec()
                .withRestartPolicy("Never")
                .withAutomountServiceAccountToken(false)
                .editFirstContainer()
                .addToArgs(
                        "--report=/dev/termination-log",
                        "--plain-http=" + policy.registries().get(image.registry()),
                        "docker://" + image)
                .endContainer()
                .endSpec()
                .build();
        stale = ticker.in(Duration.ZERO);
        client.resource(new JobBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withNamespace(namespace)
                        .addToLabels(LABELS)
                        .addToLabels(PROFILE_LABEL, profile)
                        .withOwnerReferences(Resources.owner(GpuProfile.class, profile, profileUid))
                        .endMetadata()
                        .withNewSpec()
                        .withBackoffLimit(0)
                        .withActiveDeadlineSeconds(DEADLINE.toSeconds())
                        .withTtlSecondsAfterFinished((int) KEPT_WHEN_DONE.toSeconds())
                        .withTemplate(pod)
                        .endSpec()
                        .build())
                .create();
    }

    /** Empty while it runs. */
    Optional<ScanReport> report(Job job) {
        return ending(job).map(ending -> {
            var ended = client
                    .pods()
                    .inNamespace(namespace)
                    .withLabel(
                            "batch.kubernetes.io/controller-uid",
                            job.getMetadata().getUid())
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
                                            .orElse(ending)));
        });
    }

    /** @param except the name of one to leave; empty for none */
    void deleteOf(String profile, String except) {
        all().stream()
                .filter(job -> profile.equals(job.getMetadata().getLabels().get(PROFILE_LABEL))
                        && !job.getMetadata().getName().equals(except))
                .forEach(job -> {
                    stale = ticker.in(Duration.ZERO);
                    client.resource(job).delete();
                });
    }

    private List<Job> all() {
        if (stale.passed()) {
            listed = client.resources(Job.class)
                    .inNamespace(namespace)
                    .withLabels(LABELS)
                    .list()
                    .getItems();
            stale = ticker.in(LOOK_EVERY.dividedBy(2));
        }
        return listed;
    }

    private static Optional<String> ending(Job job) {
        return Stream.ofNullable(job.getStatus())
                .flatMap(status -> status.getConditions().stream())
                .filter(condition -> "True".equals(condition.getStatus())
                        && Set.of("Complete", "Failed").contains(condition.getType()))
                .map(condition -> requireNonNullElse(condition.getReason(), condition.getType()))
                .findFirst();
    }
}
