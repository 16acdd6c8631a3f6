package io.gpuinventory.repair;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The site's own tests of a node that has recovered: one Job for each vendor that has a template and a usable GPU there. */
record SiteChecks(RepairSituation situation, RepairDraft repair) {
    List<String> names() {
        return vendors().map(this::name).toList();
    }

    Optional<String> any(JobState state) {
        return names().stream()
                .filter(name -> situation.jobs().get(name) == state)
                .findFirst();
    }

    boolean passed() {
        return names().stream().allMatch(name -> situation.jobs().get(name) == JobState.COMPLETE);
    }

    /** Whether any Job of this recovery exists, also while the inventory does not say which vendors the node has. */
    boolean begun() {
        return Stream.of(Vendor.values()).map(this::name).anyMatch(situation.jobs()::containsKey);
    }

    boolean owns(String job) {
        return Stream.of(Vendor.values()).map(this::name).anyMatch(job::equals);
    }

    /** The Jobs that do not exist yet, and that could have GPUs now. */
    List<RepairJob.CheckJob> startable() {
        return vendors()
                .filter(vendor -> !situation.jobs().containsKey(name(vendor)))
                .flatMap(vendor ->
                        gpusFor(vendor).map(gpus -> new RepairJob.CheckJob(name(vendor), vendor, gpus)).stream())
                .toList();
    }

    String describe() {
        return names().stream()
                .filter(situation.refusals()::containsKey)
                .findFirst()
                .map(name ->
                        "The check Job cannot be made: " + situation.refusals().get(name))
                .or(() -> any(JobState.RUNNING)
                        .or(() -> startable().stream().map(RepairJob::name).findFirst())
                        .map(name -> "Waits for the check Job " + name + "."))
                .orElse("Waits for the node to offer GPUs for the check.");
    }

    /** A node that recovered before its drain is not drained for a check. That gets the GPUs which are free, the repaired one among them. */
    private Optional<Map<String, Long>> gpusFor(Vendor vendor) {
        NodeHealth.GpuOffer offer = requireNonNull(situation.health().offers().get(vendor));
        if (offer.resources().isEmpty()) {
            return Optional.of(Map.<String, Long>of())
                    .filter(none -> offer.underDra()
                            && situation.policy().claimsGpus(vendor)
                            && situation.pods().stream().noneMatch(pod -> pod.hasClaims() && pod.evictable()));
        }
        var free = new TreeMap<>(offer.resources());
        situation.pods().forEach(pod -> pod.gpus().forEach((resource, held) -> free.merge(resource, -held, Long::sum)));
        free.values().removeIf(count -> count <= 0);
        return Optional.<Map<String, Long>>of(free).filter(gpus -> !gpus.isEmpty());
    }

    private Stream<Vendor> vendors() {
        return situation.policy().checkPods().keySet().stream()
                .filter(situation.health().offers()::containsKey)
                .sorted();
    }

    private String name(Vendor vendor) {
        return RepairJob.name("check-" + vendor.id(), situation.node(), repair.bootId + " " + repair.soundSince);
    }
}
