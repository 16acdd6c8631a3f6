package io.gpuinventory.controller.profile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.controller.StoredResource;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Has each profile's image read by a Job, so that the operator sees neither its bytes nor its credentials. */
final class ImageScans {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(30);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(30);

    /**
     * Where a profile's scan stands.
     *
     * @param image for its status: the last that was read
     * @param reason why the profile is not Ready; null if its image is no reason
     */
    record ScanProgress(
            @Nullable ImageStatus image, @Nullable String reason, String message, Optional<Duration> again) {
        ProfileStatus shownIn(ProfileStatus status, Condition.Stamp stamp) {
            return status.withImage(
                    image, reason == null ? status.conditions() : List.of(stamp.ready(false, reason, message)));
        }
    }

    /** A Job's answer, kept until the status has it or it is time to try again. */
    private record Answer(String job, ScanReport report, int failures, Deadline retry) {}

    private final ScanJobs jobs;
    private final ScanPolicy policy;
    private final BooleanSupplier leading;
    private final Ticker ticker;
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();

    /** The profiles that may have a Job. */
    private final Set<String> started = ConcurrentHashMap.newKeySet();

    ImageScans(ScanJobs jobs, ScanPolicy policy, BooleanSupplier leading, Ticker ticker) {
        this.jobs = jobs;
        this.policy = policy;
        this.leading = leading;
        this.ticker = ticker;
    }

    ScanProgress advance(String name, StoredResource<ProfileSpec, ProfileStatus> profile) {
        ProfileInput input = StoredResource.input(profile);
        String written = input.spec().image();
        if (written == null || input.imageCurrent()) {
            return finished(
                    name,
                    input,
                    input.imageUnknown() ? "ImageUnknown" : null,
                    input.imageUnknown() ? requireNonNull(input.image()).message() + ". Give builtFor yourself." : "");
        }
        Reference image = Reference.parse(written).orElse(null);
        if (image == null) {
            return finished(
                    name, input, "InvalidSpec", "'" + PlainText.line(written, 100) + "' is no name of an image.");
        }
        if (policy.pod() == null || !policy.registries().containsKey(image.registry())) {
            return finished(
                    name,
                    input,
                    "RegistryNotAllowed",
                    "The registry " + image.registry() + " is not among the chart's images.registries.");
        }
        try {
            return scan(name, profile, image);
        } catch (KubernetesClientException e) {
            return new ScanProgress(
                    input.image(),
                    ScanReport.FAILED,
                    "Cannot run the scan: " + ApiErrors.describe(e),
                    Optional.of(FIRST_RETRY));
        }
    }

    /** Its Job goes with it. */
    void forget(String name) {
        answers.remove(name);
        started.remove(name);
    }

    private synchronized ScanProgress scan(
            String name, StoredResource<ProfileSpec, ProfileStatus> profile, Reference image) {
        ProfileInput input = StoredResource.input(profile);
        String job = ScanJobs.nameFor(name, profile);
        Answer last = Optional.ofNullable(answers.get(name))
                .filter(answer -> answer.job().equals(job))
                .orElse(null);
        if ((last == null || (last.report().failure() != null && last.retry().passed())) && leading.getAsBoolean()) {
            started.add(name);
            jobs.deleteOf(name, job);
            if (jobs.named(job).isEmpty() && jobs.hasRoom()) {
                jobs.start(job, name, profile.uid(), image);
            }
            Optional<ScanReport> report = jobs.named(job).flatMap(jobs::report);
            if (report.isPresent()) {
                int failures = last == null ? 0 : last.failures() + 1;
                last = new Answer(
                        job,
                        report.get(),
                        failures,
                        ticker.in(Collections.min(
                                List.of(LONGEST_RETRY, FIRST_RETRY.multipliedBy(1L << Math.min(failures, 10))))));
                answers.put(name, last);
                // One that succeeded stays until the status has its answer, which a restart must not lose.
                jobs.deleteOf(name, report.get().failure() == null ? job : "");
            }
        }
        if (last == null) {
            String how = jobs.named(job).isPresent()
                    ? "is being read by " + jobs.describe(job)
                    : "waits for other scans to end";
            return new ScanProgress(
                    input.image(), "Scanning", "The image " + how + ".", Optional.of(ScanJobs.LOOK_EVERY));
        }
        String failure = last.report().failure();
        return failure == null
                ? new ScanProgress(
                        last.report().asStatus(input.spec().image(), profile.generation()),
                        "Scanning",
                        "The image has been read.",
                        Optional.empty())
                : new ScanProgress(
                        input.image(),
                        failure,
                        last.report().describe(),
                        Optional.of(ScanJobs.LOOK_EVERY.plusMillis(last.retry().millisLeftUpTo(LONGEST_RETRY))));
    }

    private ScanProgress finished(String name, ProfileInput input, @Nullable String reason, String message) {
        return new ScanProgress(input.image(), reason, message, started.contains(name) ? tidy(name) : Optional.empty());
    }

    private synchronized Optional<Duration> tidy(String name) {
        try {
            jobs.deleteOf(name, "");
            forget(name);
            return Optional.empty();
        } catch (KubernetesClientException e) {
            return Optional.of(FIRST_RETRY);
        }
    }
}
