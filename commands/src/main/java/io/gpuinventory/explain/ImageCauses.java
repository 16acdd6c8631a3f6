package io.gpuinventory.explain;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.verdict.ImageCode;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.view.VendorView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Judges a pod's images, where they have been read, against a node's GPUs and its driver. */
final class ImageCauses {
    private final ClusterSnapshot snapshot;
    private final List<String> images;
    private final Map<VendorView, List<Cause>> known = new HashMap<>();

    ImageCauses(ClusterSnapshot snapshot, Workload workload) {
        this.snapshot = snapshot;
        images = workload.gpuImages();
    }

    List<Cause> of(VendorView gpus) {
        return known.computeIfAbsent(
                gpus,
                absent -> images.stream()
                        .flatMap(image -> of(image, gpus))
                        .distinct()
                        .toList());
    }

    private Stream<Cause> of(String image, VendorView gpus) {
        ImageCode code = snapshot.images.get(image);
        if (code == null) {
            return Stream.ofNullable(snapshot.unreadImages.get(image))
                    .map(why -> Cause.unsure("ImageNotRead", "Of " + image + ": " + why + "."));
        }
        Stream<Cause> warning = Stream.ofNullable(gpus.driver().cuda())
                .flatMap(driver -> code.warning(driver).stream())
                .map(words -> Cause.unsure("ImageRequiresDriver", "Of " + image + ": " + words));
        return Stream.concat(warning, verdicts(image, code, gpus));
    }

    private static Stream<Cause> verdicts(String image, ImageCode code, VendorView gpus) {
        return gpus.hardware().archs().stream()
                .sorted(Comparator.comparing(GpuArch::toString))
                .flatMap(arch -> {
                    ImageCode.ArchVerdict judgement =
                            code.judge(arch, requireNonNullElse(gpus.driver().cuda(), RunsWhere.NEW_ENOUGH));
                    String reason = "Image" + judgement.verdict().id();
                    String message = image + " on " + arch + ": " + judgement.describe() + ".";
                    return switch (judgement.verdict()) {
                        case CANNOT_RUN ->
                            Stream.of(Cause.mayFail(
                                    reason,
                                    message,
                                    "Keep the pod off such nodes. To print the node affinity that does so: gpu-inventory inspect "
                                            + image + " -o affinity"));
                        case PARTIAL -> Stream.of(Cause.unsure(reason, message));
                        case UNKNOWN ->
                            Stream.of(Cause.unsure(reason, "Of " + image + ": " + judgement.describe() + "."));
                        case HAS_CODE, JIT, NO_GPU_CODE -> Stream.empty();
                    };
                });
    }
}
