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

    /** Whether labels must stay as they are until its image has been read. */
    public boolean awaitsImage() {
        return spec.image() != null && !imageCurrent && (spec.builtFor().isEmpty() || spec.cudaVersion() == null);
    }

    /** Whether the image was read, and nothing says what it was built for. */
    public boolean imageUnknown() {
        return mayRunOnMore() && requireNonNull(image).builtFor().isEmpty();
    }

    /** Whether its targets come from a scan that may have missed some. */
    boolean mayRunOnMore() {
        return imageCurrent
                && spec.builtFor().isEmpty()
                && ImageVerdict.UNKNOWN.id().equals(requireNonNull(image).verdict());
    }

    ProfileSpec effectiveSpec() {
        return imageCurrent ? spec.orBuiltFor(requireNonNull(image).builtFor(), image.cudaVersion()) : spec;
    }

    /** Pods are not steered to a label that no node can have yet. While the same image is read again, they still are. */
    List<String> steeredImages() {
        String name = spec.image();
        boolean readBefore = image != null && Objects.equals(image.reference(), name);
        if (name == null
                || !Boolean.TRUE.equals(spec.steerPods())
                || (awaitsImage() && !readBefore)
                || (readBefore && new ProfileInput(spec, image, true).imageUnknown())) {
            return List.of();
        }
        return Reference.parse(name)
                .map(reference ->
                        reference.spellings(readBefore ? requireNonNull(image).digest() : null))
                .orElse(List.of());
    }
}
