package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/** What the codes of NVML and libcuda mean for a GPU. */
final class DriverErrors {
    private static final int EACCES = 13;
    private static final int NVML_DRIVER_NOT_LOADED = 9;
    private static final int CUDA_STUB = 34;
    private static final Set<Integer> NVML_UNSUPPORTED = Set.of(2, 3, 6, 13, 25);
    private static final Map<Integer, String> NVML_NAMES = Map.of(
            4,
            "NO_PERMISSION",
            8,
            "INSUFFICIENT_POWER",
            9,
            "DRIVER_NOT_LOADED",
            11,
            "IRQ_ISSUE",
            15,
            "GPU_IS_LOST",
            16,
            "RESET_REQUIRED",
            17,
            "OPERATING_SYSTEM",
            18,
            "LIB_RM_VERSION_MISMATCH",
            28,
            "GPU_NOT_FOUND",
            999,
            "UNKNOWN");

    private DriverErrors() {}

    /** Whether NVML's code says only that this GPU or driver has no such thing. */
    static boolean unsupported(OptionalInt code) {
        return code.isPresent() && NVML_UNSUPPORTED.contains(code.getAsInt());
    }

    static Symptom ofNvml(String call, int code, DriverReplies replies) {
        String answer =
                call + " answered " + code + (NVML_NAMES.containsKey(code) ? " (" + NVML_NAMES.get(code) + ")" : "");
        return switch (code) {
            case 4, 17 -> new Symptom(Reason.PROBE_DENIED, answer + ": we may not open the GPU's devices.");
            case NVML_DRIVER_NOT_LOADED ->
                new Symptom(
                        Reason.PROBE_DENIED,
                        answer + " though the module is loaded: its device files are missing here.");
            case 8, 11, 15, 16 -> new Symptom(Reason.GPU_LOST, answer + ": the GPU no longer works.");
            default ->
                replies.code("open/nvidiactl").orElse(0) == EACCES
                        ? new Symptom(Reason.PROBE_DENIED, answer + ", and we may not open /dev/nvidiactl.")
                        : new Symptom(Reason.PROBE_FAILED, answer + ".");
        };
    }

    /**
     * What keeps every GPU of the driver from being usable or seen, if anything does.
     *
     * @param versions of the module and the libraries, for the message of a mismatch
     * @param noLibrary the symptom for when neither library loads
     */
    static Optional<Symptom> ofDriver(DriverReplies replies, String versions, Supplier<Symptom> noLibrary) {
        if (replies.interruption() != null) {
            return Optional.of(new Symptom(
                    Reason.PROBE_FAILED,
                    "The process that asks the NVIDIA driver "
                            + replies.interruption().replaceFirst(",$", "") + "."));
        }
        int nvml = replies.code("nvmlInit").orElse(-1);
        int cuda = replies.code("cuInit").orElse(CUDA_STUB);
        if (nvml == 18 || cuda == 803 || cuda == 804) {
            return Optional.of(new Symptom(
                    Reason.DRIVER_VERSION_MISMATCH,
                    "The kernel module and the driver's libraries differ: " + versions + "."));
        }
        // A toolkit's stub answers 9, and so can never stand beside a libcuda that starts.
        boolean nvmlAbsent = nvml == -1
                || unsupported(OptionalInt.of(nvml))
                || (nvml == NVML_DRIVER_NOT_LOADED
                        && (cuda == 0 || replies.code("cuInit").orElse(0) == CUDA_STUB));
        if (nvmlAbsent && cuda == CUDA_STUB) {
            return Optional.of(noLibrary.get());
        }
        if (!nvmlAbsent && nvml != 0) {
            return Optional.of(ofNvml("nvmlInit", nvml, replies));
        }
        int count = replies.code("nvmlDeviceGetCount").orElse(0);
        if (count != 0) {
            return Optional.of(ofNvml("nvmlDeviceGetCount", count, replies));
        }
        return cuda == 0 || cuda == CUDA_STUB ? Optional.empty() : ofCudaInit(cuda, nvml == 0, replies);
    }

    private static Optional<Symptom> ofCudaInit(int code, boolean nvmlWorks, DriverReplies replies) {
        if (code == 802) {
            return Optional.of(new Symptom(
                    Reason.FABRIC_NOT_READY,
                    "cuInit answered 802: the NVSwitch fabric is not up, so no CUDA program starts."));
        }
        int opening = replies.code("open/nvidiactl").orElse(0);
        if (Set.of(100, 304, 999).contains(code) && (opening == EACCES || (opening != 0 && !nvmlWorks))) {
            return Optional.of(new Symptom(
                    Reason.PROBE_DENIED, "cuInit answered " + code + ", and we cannot open /dev/nvidiactl."));
        }
        // One GPU in MIG mode can fail cuInit for all, and pods get their instances one by one. A lost GPU does the
        // same, while pods that are given only the others still run.
        if (NvmlDevice.all(replies).stream()
                .anyMatch(device -> device.migEnabled() || device.failure().isPresent())) {
            return Optional.empty();
        }
        return Optional.of(
                new Symptom(Reason.CUDA_INIT_FAILED, "cuInit answered " + code + ", so no CUDA program starts."));
    }
}
