package io.gpuinventory.profile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.image.verdict.ImageVerdict;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a profile is made from.
 *
 * @param image what was last read of its image
 * @param imageCurrent whether that was for this spec
 */
public record ProfileInput(ProfileSpec spec, @Nullable ImageStatus image, boolean imageCurrent) {
    /** For a profile whose spec cannot be read. Like one whose image is yet to be read, it changes no label. */
    public static final ProfileInput UNREADABLE = new ProfileInput(
            new ProfileSpec(List.of(), null, null, List.of(), null, List.of(), List.of(), null, "unknown", null),
            null,
            false);

    /** @param spec null for a profile that asks for nothing */
    public static ProfileInput of(
            @Nullable ProfileSpec spec, @Nullable Long generation, @Nullable ProfileStatus status) {
        ProfileSpec given = requireNonNullElse(spec, ProfileSpec.ANY);
        ImageStatus image = status == null || given.image() == null ? null : status.image();
        return new ProfileInput(
                given,
                image,
                image != null
                        && Objects.equals(image.observedGeneration(), generation)
                        && Objects.equals(image.reference(), given.image()));
    }

    public static ProfileInput of(@Nullable ProfileSpec spec) {
        return of(spec, null, null);
    }

    /** Whether labels must stay as they are until its image has been read for the first time. After that, the last answer holds. */
    public boolean awaitsImage() {
        return spec.image() != null && image == null && needsAnswer();
    }

    /** Whether the image was read, and nothing says what it was built for. */
    public boolean imageUnknown() {
        return targetsInDoubt() && requireNonNull(image).builtFor().isEmpty();
    }

    /** Whether its targets come from a scan that may have missed some, or that was of the image which it named before. */
    boolean mayRunOnMore() {
        return targetsInDoubt() || (image != null && needsAnswer() && !Objects.equals(image.reference(), spec.image()));
    }

    ProfileSpec effectiveSpec() {
        return image == null ? spec : spec.orBuiltFor(image.builtFor(), image.cudaVersion());
    }

    /**
     * The names of the images whose pods it steers, the one in its spec first. Pods are not steered to a label that no node
     * can have yet. While a new tag is read, the old tag and the new one both go by the last answer.
     */
    List<String> steeredImages() {
        Reference wanted =
                Optional.ofNullable(spec.image()).flatMap(Reference::parse).orElse(null);
        if (wanted == null || !Boolean.TRUE.equals(spec.steerPods()) || awaitsImage() || imageUnknown()) {
            return List.of();
        }
        Optional<Reference> read =
                Optional.ofNullable(image).map(ImageStatus::reference).flatMap(Reference::parse);
        boolean sameRepository = read.filter(last -> last.registry().equals(wanted.registry())
                        && last.repository().equals(wanted.repository()))
                .isPresent();
        return Stream.concat(
                        sameRepository || !needsAnswer() ? wanted.spellings(null).stream() : Stream.empty(),
                        read.stream()
                                .flatMap(last ->
                                        last.spellings(requireNonNull(image).digest()).stream()))
                .distinct()
                .toList();
    }

    private boolean needsAnswer() {
        return spec.builtFor().isEmpty() || spec.cudaVersion() == null;
    }

    private boolean targetsInDoubt() {
        return image != null
                && spec.builtFor().isEmpty()
                && ImageVerdict.UNKNOWN.id().equals(image.verdict());
    }
}
