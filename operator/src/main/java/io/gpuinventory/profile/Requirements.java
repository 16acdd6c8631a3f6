package io.gpuinventory.profile;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.view.VendorView;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A profile's spec, parsed once, and the checks that a vendor's GPUs on a node must pass, in order. */
public final class Requirements {
    /** Closer than this, a miss is likely a matter of units or of memory that ECC takes. */
    private static final double NEAR_MISS = 0.9;

    private static final Set<Reason> NO_BOOT_MENDS =
            EnumSet.of(Reason.GPU_LOST, Reason.MEMORY_FAULT, Reason.RESET_REQUIRED);

    private final Set<Vendor> vendors;
    private final ImageBuild build;
    private final String minMemoryText;
    private final long minMemory;
    private final int minCount;
    private final List<String> features;
    private final List<String> interconnects;
    private final Optional<RdmaNeed> rdma;
    private final boolean allowOversubscribed;
    private final boolean mayRunOnMore;

    /**
     * @param mayRunOnMore whether builtFor may lack targets, so that it rules no node out for certain
     * @throws IllegalArgumentException for a value that only a CRD of another release lets through
     */
    Requirements(ProfileSpec spec, boolean mayRunOnMore) {
        this.mayRunOnMore = mayRunOnMore;
        build = new ImageBuild(
                spec.builtFor().stream()
                        .flatMap(entry -> parsed("builtFor", entry, BuildTarget::parse).stream())
                        .toList(),
                PlainText.line(String.join(", ", spec.builtFor()), 200),
                spec.cudaVersion() == null ? null : parsed("cudaVersion", spec.cudaVersion(), CudaVersion::parse));
        boolean cudaImage = build.cuda() != null && !build.hasCodeFor(Vendor.AMD);
        vendors = spec.vendors().isEmpty()
                ? (cudaImage ? EnumSet.of(Vendor.NVIDIA) : EnumSet.allOf(Vendor.class))
                : EnumSet.copyOf(spec.vendors().stream()
                        .map(vendor -> parsed("vendors", vendor, Vendor::of))
                        .toList());
        minMemoryText = spec.minMemory() == null
                ? ""
                : String.valueOf(spec.minMemory().getValue()).strip();
        minMemory = spec.minMemory() == null ? 0 : parsed("minMemory", minMemoryText, MemorySize::parse);
        minCount = Math.max(1, requireNonNullElse(spec.minCount(), 1));
        features = lowerCase(spec.features());
        interconnects = lowerCase(spec.interconnects());
        rdma = Optional.ofNullable(spec.rdma()).map(RdmaNeed::of);
        allowOversubscribed = Boolean.TRUE.equals(spec.allowOversubscribed());
    }

    boolean wants(Vendor vendor) {
        return vendors.contains(vendor);
    }

    boolean isMeantFor(Vendor vendor) {
        return wants(vendor) && (build.targets().isEmpty() || build.hasCodeFor(vendor));
    }

    int minCount() {
        return minCount;
    }

    long minMemory() {
        return minMemory;
    }

    /** What {@link #linksWillDo} asks, in the labeller's labels. */
    List<PodHint.Requirement> linkRequirements() {
        return Stream.concat(
                        interconnects.isEmpty()
                                ? Stream.empty()
                                : Stream.of(new PodHint.Requirement(LabelKeys.INTERCONNECT, "In", interconnects)),
                        rdma.stream().flatMap(need -> need.requirements().stream()))
                .toList();
    }

    List<CudaVersion> telltaleDrivers() {
        return build.telltaleDrivers();
    }

    /** Whether the checks that go by the architecture pass. */
    boolean takes(GpuArch arch, @Nullable CudaVersion driver) {
        return arch.features().containsAll(features)
                && !lacksOwnMemory(arch)
                && build.rejection(arch, driver).isEmpty();
    }

    /** The checks that are about the node, and that a published device cannot show. */
    boolean linksWillDo(VendorView gpus) {
        return interconnect(gpus).isEmpty() && network(gpus).isEmpty();
    }

    private boolean lacksOwnMemory(GpuArch arch) {
        return minMemory > 0 && arch.match(sm -> false, Gfx::smallIntegrated);
    }

    boolean allowsOversubscribed() {
        return allowOversubscribed;
    }

    boolean needsWholeGpus() {
        return minCount > 1;
    }

    /** The first that fails speaks, unless it cannot tell and a later one can. It is as sure as the surest. */
    Optional<Rejection> rejection(VendorView gpus) {
        List<Rejection> all = Stream.<Function<VendorView, Optional<Rejection>>>of(
                        this::vendor,
                        Requirements::usable,
                        this::code,
                        this::memory,
                        this::count,
                        this::features,
                        this::interconnect,
                        this::network,
                        this::sharing)
                .flatMap(check -> check.apply(gpus).stream())
                .toList();
        return all.stream()
                .filter(rejection -> rejection.certainty() != Rejection.Certainty.UNKNOWN)
                .findFirst()
                .or(() -> all.stream().findFirst())
                .map(first -> new Rejection(
                        first.reason(),
                        first.message(),
                        Collections.max(all.stream().map(Rejection::certainty).toList())));
    }

    private Optional<Rejection> vendor(VendorView gpus) {
        return wants(gpus.vendor())
                ? Optional.empty()
                : Rejection.because(
                        "WrongVendor",
                        "the GPUs are " + gpus.vendor().id() + ", and the profile is for "
                                + vendors.stream().map(Vendor::id).collect(joining(", ")));
    }

    private static Optional<Rejection> usable(VendorView gpus) {
        return switch (gpus.verdict()) {
            case TRUE -> Optional.empty();
            case FALSE ->
                Optional.of(new Rejection(
                        "Unusable",
                        "the " + gpus.vendor().id() + " GPUs cannot be used: " + gpus.reason(),
                        Reason.of(gpus.reason()).filter(NO_BOOT_MENDS::contains).isPresent()
                                ? Rejection.Certainty.CERTAIN
                                : Rejection.Certainty.UNLESS_BOOTING));
            case UNKNOWN ->
                Rejection.unknown("the " + gpus.vendor().id() + " GPUs could not be judged: " + gpus.reason());
        };
    }

    private Optional<Rejection> code(VendorView gpus) {
        return knownCode(gpus)
                .flatMap(why -> mayRunOnMore
                        ? Rejection.unknown("parts of the image could not be judged, and " + why.message())
                        : Optional.of(why));
    }

    private Optional<Rejection> knownCode(VendorView gpus) {
        if (gpus.hardware().archs().isEmpty() && (!build.targets().isEmpty() || build.cuda() != null)) {
            return build.targets().isEmpty() || build.hasCodeFor(gpus.vendor())
                    ? Rejection.unknown("the architecture of a GPU is not known")
                    : Rejection.because(
                            "ArchNotInBuild", "no " + gpus.vendor().id() + " GPU runs any of " + build.spelling());
        }
        return gpus.hardware().archs().stream()
                .sorted(Comparator.comparing(GpuArch::toString))
                .flatMap(arch -> build.rejection(arch, gpus.driver().cuda()).stream())
                .max(Comparator.comparing(Rejection::certainty));
    }

    private Optional<Rejection> memory(VendorView gpus) {
        if (gpus.hardware().archs().stream().anyMatch(this::lacksOwnMemory)) {
            return Rejection.because("NotEnoughMemory", "a small integrated GPU has no memory of its own");
        }
        Long bytes = gpus.hardware().deviceMemoryBytes();
        if (minMemory == 0 || (bytes != null && bytes >= minMemory)) {
            return Optional.empty();
        }
        if (bytes == null) {
            return Rejection.unknown("the memory of a GPU is not known");
        }
        long gb = bytes / MemorySize.GB;
        long soldAs = InventoryLabels.MEMORY_TIERS_GB.stream()
                .filter(tier -> tier <= gb && tier >= gb * NEAR_MISS)
                .max(Comparator.naturalOrder())
                .map(Long::valueOf)
                .orElse(gb);
        String nearMiss = bytes >= minMemory * NEAR_MISS
                ? ". " + minMemoryText + " just excludes this " + soldAs + " GB device: use " + soldAs + "G"
                : "";
        return Rejection.because(
                "NotEnoughMemory",
                "a device has " + bytes / MemorySize.MIB + " MiB, less than " + minMemoryText + nearMiss);
    }

    private Optional<Rejection> count(VendorView gpus) {
        // Several shares of a time-sliced resource may all be one GPU.
        int whole = gpus.hardware().oversubscribed() ? 0 : gpus.wholeCount();
        return needsWholeGpus() && whole < minCount && gpus.verdict() != Verdict.FALSE
                ? Rejection.because(
                        "TooFewGpus",
                        "the node offers " + PlainText.count(whole, "whole GPU") + ", and the profile needs "
                                + minCount)
                : Optional.empty();
    }

    private Optional<Rejection> features(VendorView gpus) {
        List<String> lacking = features.stream()
                .filter(feature -> !gpus.hardware().features().contains(feature))
                .toList();
        if (!lacking.isEmpty()
                && (gpus.hardware().archs().isEmpty()
                        || gpus.hardware().archs().stream()
                                .noneMatch(arch -> arch.family().isPresent()
                                        && !arch.features().containsAll(lacking)))) {
            return Rejection.unknown("it is not known whether the GPUs have " + String.join(", ", lacking));
        }
        return lacking.isEmpty()
                ? Optional.empty()
                : Rejection.because("FeatureMissing", "the GPUs lack " + String.join(", ", lacking));
    }

    private Optional<Rejection> interconnect(VendorView gpus) {
        String link = gpus.hardware().interconnect();
        if (interconnects.isEmpty() || (link != null && interconnects.contains(link))) {
            return Optional.empty();
        }
        return link == null
                ? Rejection.unknown("the interconnect of a GPU is not known")
                : Rejection.because(
                        "WrongInterconnect", "the GPUs are on " + link + ", not " + String.join(" or ", interconnects));
    }

    private Optional<Rejection> network(VendorView gpus) {
        return rdma.flatMap(need -> need.rejection(gpus.fabric()));
    }

    private Optional<Rejection> sharing(VendorView gpus) {
        return gpus.hardware().oversubscribed() && !allowOversubscribed
                ? Rejection.because(
                        "Oversubscribed",
                        "the GPUs are shared by time-slicing or MPS; set allowOversubscribed: true to accept that")
                : Optional.empty();
    }

    private static <T> T parsed(String field, String text, Function<String, Optional<T>> parser) {
        return parser.apply(text)
                .orElseThrow(() -> new IllegalArgumentException(
                        "this operator does not understand '" + PlainText.line(text, 60) + "' in " + field));
    }

    private static List<String> lowerCase(List<String> words) {
        return words.stream().map(word -> word.strip().toLowerCase(Locale.ROOT)).toList();
    }
}
