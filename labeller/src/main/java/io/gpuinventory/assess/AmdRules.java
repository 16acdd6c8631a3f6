package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ROCm's support, the host's ROCm, and access to the device files. */
final class AmdRules implements VendorRules {
    private static final String OPEN_TO_GROUP = """
            Open the devices to a group: echo 'SUBSYSTEM=="kfd|drm", KERNEL=="kfd|renderD*", GROUP="render", MODE="0660"' \
            | sudo tee /etc/udev/rules.d/70-amdgpu.rules && sudo udevadm control --reload && sudo udevadm trigger""";

    private final @Nullable AmdSoftware software;
    private final @Nullable Symptom searchFault;
    private final List<ObservedGpu> siblings;
    private final Policy policy;

    AmdRules(VendorFacts.Software seen, @Nullable AmdSoftware before, List<ObservedGpu> gpus, Policy policy) {
        this.policy = policy;
        siblings = gpus;
        searchFault = seen.searchFault();
        software = recalled(seen.amd(), before, gpus.stream().anyMatch(PreviousInventory::blind), searchFault != null);
    }

    @Override
    public Stream<Symptom> symptoms(ObservedGpu gpu, PreviousGpu previousGpu) {
        return Stream.of(
                        archUnknown(gpu.description()),
                        rocmMissing(gpu.description(), previousGpu),
                        archUnsupported(gpu.description()),
                        accessDenied(gpu),
                        groupRequired(gpu),
                        integratedBesideDiscrete(gpu))
                .flatMap(Optional::stream);
    }

    @Override
    public VendorFacts.Software addSoftware(VendorFacts.Software others, List<ObservedGpu> described) {
        AmdSoftware amd = software;
        if (amd == null) {
            return others;
        }
        return new VendorFacts.Software(
                others.nvidia(),
                RenderAccess.of(described.stream()
                                .flatMap(gpu -> gpu.devices().stream())
                                .toList())
                        .map(access ->
                                new AmdSoftware(amd.driverVersion(), amd.hostRocm(), access.who(), access.gids()))
                        .orElse(amd),
                null);
    }

    private static @Nullable AmdSoftware recalled(
            @Nullable AmdSoftware seen, @Nullable AmdSoftware before, boolean blind, boolean searchFailed) {
        if (seen == null || before == null) {
            return seen != null ? seen : before;
        }
        return new AmdSoftware(
                seen.driverVersion() == null && blind ? before.driverVersion() : seen.driverVersion(),
                searchFailed ? before.hostRocm() : seen.hostRocm(),
                blind ? before.renderAccess() : null,
                blind ? before.renderGids() : List.of());
    }

    private static Optional<Symptom> archUnknown(Gpu gpu) {
        return Symptom.when(
                gpu.arch() == null,
                Reason.ARCH_UNKNOWN,
                "Neither KFD, ip_discovery nor the device id gives the gfx target of the GPU.");
    }

    private Optional<Symptom> rocmMissing(Gpu gpu, PreviousGpu previousGpu) {
        boolean small = gpu.gfx()
                .filter(gfx -> gfx.smallIntegrated() && !policy.allows(gfx))
                .isPresent();
        if ((software != null && software.hostRocm() != null) || !(small || policy.requireHostRocm())) {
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
        return Optional.of(searchFault == null || previousGpu.hadFault(missing.reason()) ? missing : searchFault);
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

    private Optional<Symptom> integratedBesideDiscrete(ObservedGpu gpu) {
        return Symptom.when(
                gpu.description().knownIntegrated()
                        && gpu.driven()
                        && siblings.stream()
                                .anyMatch(other -> !other.description().knownIntegrated() && other.driven()),
                Reason.INTEGRATED_BESIDE_DISCRETE,
                "AMD's device plugin may hand a pod this integrated GPU in place of the card beside it.");
    }
}
