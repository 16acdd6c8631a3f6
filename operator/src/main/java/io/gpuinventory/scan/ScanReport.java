package io.gpuinventory.scan;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.layer.LayerCache;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.image.verdict.ImageVerdict;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a scan Job leaves as its termination message. It has handled hostile bytes, so nothing of it is taken on trust.
 *
 * @param failure the reason where there is no answer
 * @param unchanged true if nothing was read, because the name still has the digest that the Job was given
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ScanReport(
        @Nullable String failure,
        @Nullable String message,
        @Nullable String digest,
        @Nullable String verdict,
        @Nullable List<String> builtFor,
        @Nullable String cudaVersion,
        @Nullable Boolean cudaCompat,
        @Nullable Boolean unchanged) {
    public static final String FAILED = "ScanFailed";
    public static final ScanReport UNCHANGED = new ScanReport(null, null, null, null, null, null, null, true);

    /** Raise the last part when the same files would get another report. Images that are in use are then read again. */
    public static final String SCANNER = LayerCache.SCANNER + ".1";

    /** A termination message has 4 KiB, and a profile 64 entries. */
    private static final int MOST_TARGETS = 64;

    private static final int LONGEST_MESSAGE = 280;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> VERDICTS =
            Set.of(ImageVerdict.HAS_CODE.id(), ImageVerdict.UNKNOWN.id(), ImageVerdict.NO_GPU_CODE.id());

    public static ScanReport of(Inspection found) {
        ImageCode code = found.code();
        List<String> targets = Architectures.builtFor(code);
        boolean whole = code.conclusive() && !targets.isEmpty() && targets.size() <= MOST_TARGETS;
        ImageVerdict verdict = code.forEveryGpu()
                .map(ImageCode.ArchVerdict::verdict)
                .orElse(whole ? ImageVerdict.HAS_CODE : ImageVerdict.UNKNOWN);
        String message = code.forEveryGpu()
                .map(ImageCode.ArchVerdict::describe)
                .orElse("decided by " + PlainText.firstFew(code.decidingFiles())
                        + (code.unread().isEmpty()
                                ? ""
                                : "; could not read all of "
                                        + PlainText.firstFew(
                                                List.copyOf(code.unread().keySet()))));
        return new ScanReport(
                null,
                PlainText.line(message, LONGEST_MESSAGE),
                found.digest(),
                verdict.id(),
                targets.stream().limit(MOST_TARGETS).toList(),
                code.cuda()
                        .filter(cuda -> !targets.isEmpty())
                        .map(CudaVersion::toString)
                        .orElse(null),
                code.hasCudaCompat() ? true : null,
                null);
    }

    public static ScanReport failed(String reason, String message) {
        return new ScanReport(reason, PlainText.line(message, LONGEST_MESSAGE), null, null, null, null, null, null);
    }

    /** Empty for a message that no scan of ours would leave. */
    public static Optional<ScanReport> parse(@Nullable String text) {
        try {
            return Optional.ofNullable(text == null ? null : JSON.readValue(text, ScanReport.class))
                    .filter(report -> report.equals(UNCHANGED) || report.sound());
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    public String describe() {
        return PlainText.line(requireNonNullElse(message, ""), LONGEST_MESSAGE);
    }

    public ImageStatus asStatus(@Nullable String reference, @Nullable Long generation) {
        return new ImageStatus(
                reference,
                generation,
                digest,
                verdict,
                requireNonNullElse(builtFor, List.of()),
                cudaVersion,
                describe());
    }

    /** The status of a GpuImage that has this report, with the counts and the condition that it had. */
    public GpuImageStatus asAnswer(GpuImageStatus before, @Nullable String readAt) {
        return new GpuImageStatus(
                digest,
                verdict,
                requireNonNullElse(builtFor, List.of()),
                cudaVersion,
                cudaCompat,
                describe(),
                SCANNER,
                readAt,
                null,
                null,
                before.podCount(),
                before.nodeCount(),
                before.unusedSince(),
                before.conditions());
    }

    private boolean sound() {
        if (failure != null) {
            return Arrays.stream(ImageFailure.FailureReason.values())
                    .anyMatch(kind -> kind.id().equals(failure));
        }
        // Without targets, HasCode would mean "runs anywhere" to a profile.
        boolean contradictory = ImageVerdict.HAS_CODE.id().equals(verdict) && (builtFor == null || builtFor.isEmpty());
        return !contradictory
                && digest != null
                && digest.matches("sha(256|512):[0-9a-f]{64,128}")
                && verdict != null
                && VERDICTS.contains(verdict)
                && (cudaVersion == null || CudaVersion.parse(cudaVersion).isPresent())
                && (builtFor == null
                        || (builtFor.size() <= MOST_TARGETS
                                && builtFor.stream()
                                        .allMatch(target -> target != null
                                                && target.length() < 20
                                                && BuildTarget.parse(target).isPresent())));
    }
}
