package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.inventory.Advertised;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The findings that depend on the policy or on the rest of the node. Probes bring the others as symptoms. */
record Rules(
        Vendor vendor,
        List<ObservedGpu> siblings,
        VendorFacts.Software software,
        List<Advertised> advertised,
        Policy policy) {
    private static final String OPEN_TO_GROUP = """
            Open the devices to a group: echo 'SUBSYSTEM=="kfd|drm", KERNEL=="kfd|renderD*", GROUP="render", MODE="0660"' \
            | sudo tee /etc/udev/rules.d/70-amdgpu.rules && sudo udevadm control --reload && sudo udevadm trigger""";

    /** In the order of {@link Reason}, up to and with the first that makes the GPU False or Unknown. */
    List<Symptom> apply(ObservedGpu gpu) {
        List<Symptom> all = new ArrayList<>(gpu.symptoms());
        Stream<Optional<Symptom>> ofVendor =
                switch (vendor) {
                    case AMD ->
                        Stream.of(
                                archUnknown(gpu.description()),
                                rocmMissing(gpu.description()),
                                archUnsupported(gpu.description()),
                                accessDenied(gpu),
                                groupRequired(gpu),
                                integratedBesideDiscrete(gpu.description()));
                    case NVIDIA -> Stream.of(toolkitNewerThanDriver());
                };
        Stream.concat(ofVendor, Stream.of(ignored(gpu.description()), notAdvertised()))
                .flatMap(Optional::stream)
                .forEach(all::add);
        all.sort(Comparator.comparing(Symptom::reason));
        int tolerable = (int) all.stream()
                .takeWhile(symptom -> symptom.verdict() == Verdict.TRUE)
                .count();
        return all.subList(0, Math.min(tolerable + 1, all.size()));
    }

    private Optional<Symptom> ignored(Gpu gpu) {
        return when(
                policy.ignores(gpu),
                Reason.IGNORED,
                "The Node's annotation " + LabelKeys.IGNORE_GPUS_ANNOTATION + " names the GPU.");
    }

    private static Optional<Symptom> archUnknown(Gpu gpu) {
        return when(
                gpu.arch() == null,
                Reason.ARCH_UNKNOWN,
                "Neither KFD, ip_discovery nor the device id gives the gfx target of the GPU.");
    }

    private Optional<Symptom> rocmMissing(Gpu gpu) {
        boolean small = gpu.gfx()
                .filter(gfx -> gfx.smallIntegrated() && !policy.allows(gfx))
                .isPresent();
        if ((software.amd() != null && software.amd().hostRocm() != null) || !(small || policy.requireHostRocm())) {
            return Optional.empty();
        }
        Symptom missing = policy.requireHostRocm()
                ? new Symptom(
                                Reason.ROCM_RUNTIME_MISSING,
                                "--require-host-rocm is set, and the host has no libhsa-runtime64 in /opt/rocm or its library folders.")
                        .withRemedy(
                                "Install ROCm on the host, or drop --require-host-rocm if images bring their own. On Debian and Ubuntu: sudo apt-get install libhsa-runtime64-1")
                : new Symptom(
                        Reason.ROCM_RUNTIME_MISSING,
                        gpu.arch()
                                + " is a small integrated GPU that stock ROCm images do not run on, and the host has no ROCm.");
        return Optional.of(requireNonNullElse(software.searchFault(), missing));
    }

    private Optional<Symptom> archUnsupported(Gpu gpu) {
        return gpu.gfx().filter(gfx -> !gfx.supportedByRocm()).map(gfx -> {
            if (gfx.beforeGfx900() && !policy.allows(gfx)) {
                return new Symptom(Reason.ARCH_UNSUPPORTED, gfx + " is older than any current ROCm runs on.");
            }
            return new Symptom(
                            Reason.ARCH_UNSUPPORTED,
                            gfx + " is outside ROCm's support"
                                    + gfx.override()
                                            .map(version ->
                                                    "; it is known to run with HSA_OVERRIDE_GFX_VERSION=" + version)
                                            .orElse("")
                                    + ".")
                    .withRemedy(gfx.override()
                            .map(version ->
                                    "Use images built for <arch>, or add to the container: env: [{name: HSA_OVERRIDE_GFX_VERSION, value: \""
                                            + version + "\"}]")
                            .orElse("Use images built for it. For PyTorch, build with: PYTORCH_ROCM_ARCH=<arch>"))
                    .tolerable();
        });
    }

    private Optional<Symptom> accessDenied(ObservedGpu gpu) {
        WorkloadUser user = policy.workloadUser();
        if (user == null) {
            return Optional.empty();
        }
        return gpu.devices().stream()
                .filter(device -> !user.canOpen(device))
                .findFirst()
                .map(device -> {
                    var denied = new Symptom(
                            Reason.RENDER_ACCESS_DENIED,
                            "User " + user.uid() + " cannot open " + device.realPath() + ", which is " + device.uid()
                                    + ":" + device.gid() + " with mode 0" + Integer.toOctalString(device.mode()) + ".");
                    return WorkloadUser.readWrite(device.mode() >> 3) ? denied : denied.withRemedy(OPEN_TO_GROUP);
                });
    }

    private static Optional<Symptom> groupRequired(ObservedGpu gpu) {
        return RenderAccess.of(gpu.devices())
                .filter(access -> !access.who().equals(AmdSoftware.EVERYONE))
                .map(access -> access.who().equals(AmdSoftware.GROUP)
                        ? new Symptom(
                                Reason.RENDER_GROUP_REQUIRED,
                                "A non-root pod needs group " + access.gidList()
                                        + " to open /dev/kfd and the render node.")
                        : new Symptom(
                                        Reason.RENDER_GROUP_REQUIRED,
                                        "Only its owner can open /dev/kfd or the render node, so no group helps a non-root pod yet.")
                                .withRemedy(OPEN_TO_GROUP));
    }

    private Optional<Symptom> integratedBesideDiscrete(Gpu gpu) {
        boolean beside = gpu.knownIntegrated()
                && siblings.stream()
                        .anyMatch(other -> !other.description().knownIntegrated()
                                && !other.devices().isEmpty());
        return when(
                beside,
                Reason.INTEGRATED_BESIDE_DISCRETE,
                "AMD's device plugin may hand a pod this integrated GPU in place of the card beside it.");
    }

    private Optional<Symptom> toolkitNewerThanDriver() {
        return Optional.ofNullable(software.nvidia())
                .flatMap(nvidia -> when(
                        nvidia.cudaVersion() != null
                                && !nvidia.toolkits().isEmpty()
                                && nvidia.toolkits().stream().noneMatch(CudaToolkit::selected),
                        Reason.TOOLKIT_NEWER_THAN_DRIVER,
                        "The driver runs CUDA " + nvidia.cudaVersion()
                                + ", and every toolkit on the host has a newer major version."));
    }

    private Optional<Symptom> notAdvertised() {
        return when(
                Advertised.pluginDown(vendor, advertised),
                Reason.NOT_ADVERTISED,
                "The GPU is usable, but the Node offers 0 of "
                        + Advertised.of(vendor, advertised).stream()
                                .map(Advertised::resourceName)
                                .collect(joining(", "))
                        + ": the device plugin is down.");
    }

    private static Optional<Symptom> when(boolean condition, Reason reason, String message) {
        return condition ? Optional.of(new Symptom(reason, message)) : Optional.empty();
    }
}
