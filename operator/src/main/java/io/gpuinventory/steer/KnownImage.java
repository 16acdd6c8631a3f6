package io.gpuinventory.steer;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.verdict.ImageVerdict;
import io.gpuinventory.profile.ImageBuild;
import io.gpuinventory.profile.Rejection;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeShape;
import io.gpuinventory.view.VendorView;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An image whose code is known in full, so that a GPU without code for it certainly cannot run it. */
public record KnownImage(ImageBuild build, boolean cudaCompat) {
    /** Empty for Unknown and NoGpuCode, and for an answer that this release does not understand. */
    public static Optional<KnownImage> of(GpuImageStatus status) {
        String targets = String.join(", ", status.builtFor());
        List<Optional<List<BuildTarget>>> parsed =
                status.builtFor().stream().map(BuildTarget::parse).toList();
        if (!ImageVerdict.HAS_CODE.id().equals(status.verdict())
                || parsed.isEmpty()
                || parsed.contains(Optional.empty())) {
            return Optional.empty();
        }
        return Optional.of(new KnownImage(
                new ImageBuild(
                        parsed.stream()
                                .flatMap(each -> each.orElseThrow().stream())
                                .toList(),
                        PlainText.line(targets, 200),
                        Optional.ofNullable(status.cudaVersion())
                                .flatMap(CudaVersion::parse)
                                .orElse(null)),
                Boolean.TRUE.equals(status.cudaCompat())));
    }

    /** Only evidence condemns: a driver that is not known, or that cuda-compat may make up for, counts as new enough. */
    public Optional<Rejection> rejection(GpuArch arch, @Nullable CudaVersion driver) {
        return build.rejection(arch, driver == null || cudaCompat ? RunsWhere.NEW_ENOUGH : driver);
    }

    /** A pod may be given any of a node's GPUs, so one without code rules the node out. */
    public Optional<Rejection> rejection(VendorView gpus, @Nullable CudaVersion driver) {
        return gpus.hardware().archs().stream()
                .sorted(Comparator.comparing(GpuArch::toString))
                .flatMap(arch -> rejection(arch, driver).stream())
                .findFirst();
    }

    /** @param vendor null where the container may be given a GPU of any */
    public Optional<Rejection> rejection(NodeShape node, @Nullable Vendor vendor) {
        return ImageUse.gpusOn(node, vendor)
                .flatMap(gpus -> rejection(gpus, gpus.driver().cuda()).stream())
                .findFirst();
    }

    /** @param fleet how many nodes have each shape */
    public int nodesThatRunIt(Map<NodeShape, Integer> fleet) {
        return fleet.entrySet().stream()
                .filter(same -> same.getKey().vendors().stream()
                        .anyMatch(gpus -> !gpus.hardware().archs().isEmpty()
                                && rejection(gpus, gpus.driver().cuda()).isEmpty()))
                .mapToInt(Map.Entry::getValue)
                .sum();
    }
}
