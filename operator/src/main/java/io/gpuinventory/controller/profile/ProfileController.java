package io.gpuinventory.controller.profile;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.StoredResource;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.scan.ImageLookup;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps each GpuProfile's status. It takes the answer of its GpuImage once for each spec, so a tag that moves changes no label. */
public final class ProfileController implements Controller {
    private final ControllerContext context;
    private final ImageBook images;

    public ProfileController(ControllerContext context, ImageBook images) {
        this.context = context;
        this.images = images;
    }

    @Override
    public Settings settings() {
        return new Settings("profile", 2, context.cache().supply(context.cache().profiles));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.profiles.forEach(queue::add);
        images.takeProfilesToWake().forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        var seen = context.cache().profile(name).orElse(null);
        if (seen == null) {
            images.profileAtRest(name, null);
            return context.writes().done("GpuProfile " + name);
        }
        var stamp = new Condition.Stamp(
                seen.view().conditions(ProfileStatus::conditions),
                context.clock().instant(),
                seen.view().generation());
        Optional<ProfileStatus> wanted = context.ledger()
                .profileStatus(name, StoredResource.input(seen.view()), stamp)
                .map(status -> withImage(name, seen.view(), status, stamp));
        return wanted.isEmpty()
                ? Optional.empty()
                : context.writes().status(new GpuProfile(), name, seen, wanted.get(), ApiWriter.STATUS_REST, true);
    }

    private ProfileStatus withImage(
            String name,
            StoredResource<ProfileSpec, ProfileStatus> profile,
            ProfileStatus status,
            Condition.Stamp stamp) {
        ProfileInput input = StoredResource.input(profile);
        String image = input.spec().image();
        if (image == null || input.imageCurrent()) {
            images.profileAtRest(name, image);
            return input.imageUnknown()
                    ? notReady(
                            status,
                            input.image(),
                            stamp.ready(
                                    false,
                                    "ImageUnknown",
                                    requireNonNull(input.image()).message() + ". Give builtFor yourself."))
                    : status.withImage(input.image(), status.conditions());
        }
        ImageLookup found = images.forProfile(name, profile.uid() + "/" + profile.generation(), image, stamp.now());
        GpuImageStatus answer = found.answer();
        // The nodes are judged by a new answer only once the status has it.
        return answer == null
                ? notReady(status, input.image(), stamp.ready(false, found.reason(), found.message()))
                : notReady(
                        status,
                        new ImageStatus(
                                image,
                                profile.generation(),
                                answer.digest(),
                                answer.verdict(),
                                answer.builtFor(),
                                answer.cudaVersion(),
                                answer.message()),
                        stamp.ready(false, ImageLookup.SCANNING, found.message()));
    }

    private static ProfileStatus notReady(ProfileStatus status, @Nullable ImageStatus image, Condition ready) {
        return status.withImage(
                image,
                status.conditions().stream()
                        .map(condition -> condition.type().equals(Condition.READY) ? ready : condition)
                        .toList());
    }
}
