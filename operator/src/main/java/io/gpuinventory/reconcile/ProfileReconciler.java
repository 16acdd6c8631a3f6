package io.gpuinventory.reconcile;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.view.ProfileClass;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.ResourceCache;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each GpuProfile's status, DeviceClass and scan Job. The SDK calls it when a spec changes, and the ledger when the profile's nodes do. */
@ControllerConfiguration(name = "profile")
final class ProfileReconciler implements Reconciler<GpuProfile> {
    private final ClusterCache cache;
    private final Ledger ledger;
    private final Writes writes;
    private final ClassWriter classes;
    private final ImageScans scans;
    private final Backlog backlog;
    private final InstantSource clock;
    private final LedgerEvents events = new LedgerEvents();
    private volatile @Nullable ResourceCache<GpuProfile> knownToTheSdk;

    ProfileReconciler(
            ClusterCache cache, Ledger ledger, Writes writes, ImageScans scans, Backlog backlog, InstantSource clock) {
        this.scans = scans;
        this.cache = cache;
        this.ledger = ledger;
        this.writes = writes;
        classes = new ClassWriter(cache.dra, ledger, writes);
        this.backlog = backlog;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, GpuProfile>> prepareEventSources(EventSourceContext<GpuProfile> context) {
        knownToTheSdk = context.getPrimaryCache();
        return List.of(events);
    }

    @Override
    public UpdateControl<GpuProfile> reconcile(GpuProfile profile, Context<GpuProfile> context)
            throws InterruptedException {
        UpdateControl<GpuProfile> done = UpdateControl.noUpdate();
        return backlog.run(profile.getMetadata().getName(), this::sync)
                .map(done::rescheduleAfter)
                .orElse(done);
    }

    /** Returns false for a profile that the SDK cannot take: it has not started, or its own watch is behind or has gone silent. */
    boolean touch(String name) {
        var id = new ResourceID(name);
        ResourceCache<GpuProfile> known = knownToTheSdk;
        if (!events.isRunning() || known == null || !known.contains(id)) {
            return false;
        }
        if (backlog.add(name)) {
            events.fire(id);
            // The SDK drops the event of a profile that has just been deleted.
            if (cache.profiles.get(name).isEmpty()) {
                backlog.forget(name);
            }
        }
        return true;
    }

    Optional<Duration> sync(String name) throws InterruptedException {
        if (!cache.live()) {
            return Optional.of(Writes.RECHECK);
        }
        var seen = cache.profiles.get(name).orElse(null);
        if (seen == null) {
            scans.forget(name);
            writes.done("DeviceClass " + ProfileClass.nameFor(name));
            return writes.done("GpuProfile " + name);
        }
        Optional<Duration> classAgain = classes.sync(name, seen.view());
        var stamp = new Condition.Stamp(
                seen.view().conditions(ProfileStatus::conditions),
                clock.instant(),
                seen.view().generation());
        ImageScans.Progress scan = scans.advance(name, seen.view());
        Optional<ProfileStatus> wanted =
                ledger.profileStatus(name, Stored.input(seen.view()), stamp).map(status -> scan.shownIn(status, stamp));
        Optional<Duration> statusAgain = wanted.isEmpty()
                ? Optional.empty()
                : writes.status(new GpuProfile(), name, seen, wanted.get(), PoolWriter.REST, true);
        return Stream.of(classAgain, statusAgain, scan.again())
                .flatMap(Optional::stream)
                .min(Comparator.naturalOrder());
    }

    private static final class LedgerEvents extends AbstractEventSource<Void, GpuProfile> {
        LedgerEvents() {
            super(Void.class);
        }

        @Override
        public Set<Void> getSecondaryResources(GpuProfile profile) {
            return Set.of();
        }

        void fire(ResourceID id) {
            getEventHandler().handleEvent(new Event(id));
        }
    }
}
