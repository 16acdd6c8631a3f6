package io.gpuinventory.repair;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RebootRequest;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The reboots of a repair. Each boot is asked to end once at most. */
record Reboots(RepairSituation situation, RepairDraft repair) {
    /** A fault that outlives this many reboots in a day needs a new card. */
    static final int MOST_IN_A_DAY = 2;

    private static final Duration DAY = Duration.ofDays(1);

    /** Forgets old requests, and notes the Job of the current one once it exists. */
    void update() {
        Optional<RebootRequest> current = repair.rebootOfThisBoot();
        repair.reboots = repair.reboots.stream()
                .filter(request -> current.equals(Optional.of(request)) || !situation.passed(askedAt(request), DAY))
                .map(request -> situation.jobs().containsKey(jobName(request))
                        ? new RebootRequest(
                                request.bootId(),
                                request.askedAt(),
                                jobName(request),
                                situation.jobs().get(jobName(request)) == JobState.FAILED ? true : null)
                        : request)
                .toList();
    }

    boolean usedUp() {
        return repair.rebootOfThisBoot().isEmpty() && repair.reboots.size() >= MOST_IN_A_DAY;
    }

    void ask() {
        if (repair.rebootOfThisBoot().isEmpty()) {
            repair.reboots = Stream.concat(
                            repair.reboots.stream(),
                            Stream.of(new RebootRequest(
                                    repair.storedBootId(), situation.now().toString(), null, null)))
                    .toList();
        }
        repair.required = Finding.REBOOT;
    }

    Optional<RepairJob> jobToStart() {
        return repair.rebootOfThisBoot()
                .filter(request -> request.job() == null && situation.policy().rebootPod() != null)
                .map(request -> new RepairJob.RebootJob(jobName(request)));
    }

    /** The Job that has asked the host in this boot. */
    Optional<String> job() {
        return repair.rebootOfThisBoot().map(RebootRequest::job);
    }

    boolean jobFailed() {
        return repair.rebootOfThisBoot().filter(Reboots::failed).isPresent();
    }

    /** The host cannot be told to forget it, so the node must not take pods again before it has rebooted. */
    boolean hostWasAsked() {
        return job().isPresent() && !jobFailed();
    }

    String describe() {
        return jobToStart()
                .map(job -> situation.refusals().get(job.name()))
                .map(refusal -> "The reboot Job cannot be made: " + refusal)
                .or(() -> job().map(name -> jobFailed()
                        ? "The Job " + name + " could not ask for the reboot."
                        : "Waits for the reboot that the Job " + name + " asks for."))
                .orElse("Waits for a reboot, which the condition " + GpuRepair.REBOOT_CONDITION + " asks for.");
    }

    /** Since when this repair has waited for this boot to end. */
    Optional<Instant> askedSince() {
        return repair.rebootOfThisBoot().map(request -> Collections.max(List.of(askedAt(request), repair.startedAt)));
    }

    static boolean failed(RebootRequest request) {
        return Boolean.TRUE.equals(request.failed());
    }

    private Instant askedAt(RebootRequest request) {
        return Api.time(request.askedAt()).orElse(Instant.EPOCH);
    }

    private String jobName(RebootRequest request) {
        return RepairJob.name("reboot", situation.node(), request.bootId() + " " + request.askedAt());
    }
}
