package io.gpuinventory.status;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.image.verdict.ImageVerdict;
import io.gpuinventory.profile.Rejection;
import io.gpuinventory.scan.ImageLookup;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.steer.KnownImage;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeShape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The images of GPU pods and profiles, and where each cannot run, for status --images. */
public record ImagesInUse(List<ImageRow> images, List<String> notSeen) {
    private static final String NOT_READ = "NotRead";

    /**
     * The hardware that is planned.
     *
     * @param archs empty for today's nodes
     * @param driver null for each node's own, or for a new card one that is new enough
     */
    public record WhatIf(List<GpuArch> archs, @Nullable CudaVersion driver) {}

    /**
     * @param verdict the GpuImage's; else why it has none; else NotRead
     * @param cannotRunOn nodes, or with --arch architectures. Absent where the image's code is not known
     * @param podsOnThose the pods that are on those nodes now, as namespace/name
     * @param why one example of why it cannot run
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ImageRow(
            String image,
            int pods,
            String verdict,
            List<String> builtFor,
            @Nullable String cudaVersion,
            @Nullable List<String> cannotRunOn,
            List<String> podsOnThose,
            @Nullable String why) {}

    private record PodUse(GpuPod pod, @Nullable Vendor vendor) {}

    /** @param unusedToo whether to list the GpuImages that nothing uses now */
    public static ImagesInUse of(ClusterSnapshot snapshot, WhatIf planned, boolean unusedToo) {
        var users = new TreeMap<String, List<PodUse>>();
        snapshot.gpuImages.forEach((image, status) -> {
            if (unusedToo || status.unusedSince() == null) {
                users.put(image, new ArrayList<>());
            }
        });
        snapshot.holders.forEach(pod -> pod.view()
                .images()
                .forEach(use -> users.computeIfAbsent(
                                Reference.parse(use.image())
                                        .map(Reference::toString)
                                        .orElse(use.image()),
                                absent -> new ArrayList<>())
                        .add(new PodUse(pod, use.vendor()))));
        Map<NodeShape, List<String>> nodes = snapshot.inventories.entrySet().stream()
                .collect(groupingBy(node -> node.getValue().shape(), mapping(Map.Entry::getKey, toList())));
        return new ImagesInUse(
                users.entrySet().stream()
                        .map(image -> row(image.getKey(), image.getValue(), snapshot, nodes, planned))
                        .sorted(Comparator.comparing(row -> row.podsOnThose().isEmpty()))
                        .toList(),
                ReadScope.describe(snapshot.unseen));
    }

    public void print(Screen screen, boolean all) {
        Function<List<String>, String> some = names -> all
                ? String.join(", ", names)
                : names.size() > PlainText.EXAMPLES
                        ? names.size() + ": " + PlainText.firstFew(names)
                        : PlainText.firstFew(names);
        screen.table(
                "IMAGE PODS VERDICT CANNOT-RUN-ON PODS-THERE-NOW",
                images.stream()
                        .map(row -> Screen.row(
                                PlainText.line(row.image(), all ? 600 : 90),
                                row.pods(),
                                row.verdict(),
                                Optional.ofNullable(row.cannotRunOn())
                                        .map(names -> names.isEmpty()
                                                ? Screen.Tone.GOOD.of("none")
                                                : Screen.Tone.WARY.of(some.apply(names)))
                                        .orElse(null),
                                row.podsOnThose().isEmpty() ? null : Screen.Tone.BAD.of(some.apply(row.podsOnThose()))))
                        .toList());
        List<ImageRow> limited =
                images.stream().filter(row -> row.why() != null).toList();
        if (!limited.isEmpty()) {
            screen.heading("Why");
            limited.forEach(row -> screen.paragraph(row.image() + ": " + row.why()));
        }
        if (images.stream().anyMatch(row -> row.verdict().equals(NOT_READ))) {
            screen.line();
            screen.line(
                    Screen.Tone.FAINT.of(
                            "NotRead: the operator reads a pod's image with images.discover, if its registry is in images.registries."));
        }
        NotSeen.print(screen, notSeen);
    }

    private static ImageRow row(
            String image,
            List<PodUse> uses,
            ClusterSnapshot snapshot,
            Map<NodeShape, List<String>> nodes,
            WhatIf planned) {
        GpuImageStatus status = snapshot.gpuImages.get(image);
        int pods = (int) uses.stream()
                .map(use -> use.pod().namespace() + "/" + use.pod().name())
                .distinct()
                .count();
        if (status == null) {
            return new ImageRow(image, pods, NOT_READ, List.of(), null, null, List.of(), null);
        }
        String verdict = Optional.ofNullable(status.verdict())
                .or(() -> Optional.ofNullable(status.failure()).map(GpuImageStatus.ScanFailure::reason))
                .orElse(ImageLookup.SCANNING);
        KnownImage known = KnownImage.of(status).orElse(null);
        if (known == null) {
            return new ImageRow(
                    image,
                    pods,
                    verdict,
                    status.builtFor(),
                    status.cudaVersion(),
                    ImageVerdict.NO_GPU_CODE.id().equals(verdict) ? List.of() : null,
                    List.of(),
                    null);
        }
        var rejections = new LinkedHashMap<String, Rejection>();
        planned.archs()
                .forEach(arch ->
                        known.rejection(arch, planned.driver()).ifPresent(why -> rejections.put(arch.toString(), why)));
        if (planned.archs().isEmpty()) {
            // Another vendor's nodes are left out where no pod could land on them anyway.
            List<@Nullable Vendor> vendors = (uses.isEmpty()
                            ? Stream.of((@Nullable Vendor) null)
                            : uses.stream().<@Nullable Vendor>map(PodUse::vendor))
                    .distinct()
                    .toList();
            var byNode = new TreeMap<String, Rejection>();
            nodes.forEach((shape, names) -> vendors.stream()
                    .flatMap(vendor -> rejection(known, shape, vendor, planned).stream())
                    .findFirst()
                    .ifPresent(why -> names.forEach(name -> byNode.put(name, why))));
            rejections.putAll(byNode);
        }
        List<String> stranded = uses.stream()
                .filter(use -> planned.archs().isEmpty()
                        && Optional.ofNullable(snapshot.inventories.get(
                                        use.pod().view().nodeName()))
                                .flatMap(node -> rejection(known, node.shape(), use.vendor(), planned))
                                .isPresent())
                .map(use -> use.pod().namespace() + "/" + use.pod().name())
                .distinct()
                .sorted()
                .toList();
        return new ImageRow(
                image,
                pods,
                verdict,
                status.builtFor(),
                status.cudaVersion(),
                List.copyOf(rejections.keySet()),
                stranded,
                rejections.values().stream().findFirst().map(Rejection::message).orElse(null));
    }

    private static Optional<Rejection> rejection(
            KnownImage image, NodeShape node, @Nullable Vendor vendor, WhatIf planned) {
        return ImageUse.gpusOn(node, vendor)
                .flatMap(gpus ->
                        image
                                .rejection(
                                        gpus,
                                        planned.driver() != null
                                                ? planned.driver()
                                                : gpus.driver().cuda())
                                .stream())
                .findFirst();
    }
}
