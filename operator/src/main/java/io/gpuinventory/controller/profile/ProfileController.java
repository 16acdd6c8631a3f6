package io.gpuinventory.controller.profile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.StoredResource;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.scan.ScanPolicy;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Keeps each GpuProfile's status, and the Job that reads its image. */
public final class ProfileController implements Controller {
    private final ControllerContext context;
    private final ImageScans scans;

    /** @param leading asked before a Job is made or deleted */
    public ProfileController(
            ControllerContext context, KubernetesClient client, ScanPolicy policy, BooleanSupplier leading) {
        this.context = context;
        scans = new ImageScans(new ScanJobs(client, policy, context.ticker()), policy, leading, context.ticker());
    }

    @Override
    public Settings settings() {
        return new Settings("profile", 2, context.cache().supply(context.cache().profiles));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.profiles.forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        var seen = context.cache().profile(name).orElse(null);
        if (seen == null) {
            scans.forget(name);
            return context.writes().done("GpuProfile " + name);
        }
        var stamp = new Condition.Stamp(
                seen.view().conditions(ProfileStatus::conditions),
                context.clock().instant(),
                seen.view().generation());
        ImageScans.ScanProgress scan = scans.advance(name, seen.view());
        scan.again().ifPresent(delay -> queue.addAfter(name, delay));
        Optional<ProfileStatus> wanted = context.ledger()
                .profileStatus(name, StoredResource.input(seen.view()), stamp)
                .map(status -> scan.shownIn(status, stamp));
        return wanted.isEmpty()
                ? Optional.empty()
                : context.writes().status(new GpuProfile(), name, seen, wanted.get(), ApiWriter.STATUS_REST, true);
    }
}
