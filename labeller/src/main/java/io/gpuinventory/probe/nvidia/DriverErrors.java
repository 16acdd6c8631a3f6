package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.DriverReplies;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** What the codes of NVML and libcuda mean for a GPU. */
final class DriverErrors {
    private static final int EACCES = 13;
    private static final int NVML_DRIVER_NOT_LOADED = 9;
    private static final int NVML_VERSION_MISMATCH = 18;
    private static final int NVML_UNKNOWN = 999;
    private static final int CUDA_STUB = 34;
    private static final int CUDA_NO_DEVICE = 100;
    private static final Set<Integer> NVML_UNSUPPORTED = Set.of(2, 3, 6, 13, 25);
    private static final Map<Integer, String> NVML_NAMES = Map.ofEntries(
            Map.entry(4, "NO_PERMISSION"),
            Map.entry(8, "INSUFFICIENT_POWER"),
            Map.entry(9, "DRIVER_NOT_LOADED"),
            Map.entry(10, "TIMEOUT"),
            Map.entry(11, "IRQ_ISSUE"),
            Map.entry(15, "GPU_IS_LOST"),
            Map.entry(16, "RESET_REQUIRED"),
            Map.entry(17, "OPERATING_SYSTEM"),
            Map.entry(18, "LIB_RM_VERSION_MISMATCH"),
            Map.entry(28, "GPU_NOT_FOUND"),
            Map.entry(999, "UNKNOWN"));

    private DriverErrors() {}

    /** Whether NVML's code says only that this GPU or driver has no such thing. */
    static boolean unsupported(OptionalInt code) {
        return code.isPresent() && NVML_UNSUPPORTED.contains(code.getAsInt());
    }

    /** @param call without its indices */
    static Symptom ofNvml(String call, int code, DriverReplies replies) {
        String answer =
                call + " answered " + code + (NVML_NAMES.containsKey(code) ? " (" + NVML_NAMES.get(code) + ")" : "");
        return switch (code) {
            case 4, 17 -> new Symptom(Reason.PROBE_DENIED, answer + ": we may not open the GPU's devices.");
            case NVML_DRIVER_NOT_LOADED ->
                new Symptom(
                        Reason.PROBE_DENIED,
                        answer + " though the module is loaded: its device files are missing here.");
            case 8, 11, 15 -> new Symptom(Reason.GPU_LOST, answer + ": the GPU no longer works.");
            case 16 ->
                new Symptom(Reason.GPU_LOST, answer + ": the GPU does not work until it is reset.")
                        .withRemedy(Reason.RESET_REQUIRED.remedy());
            default -> {
                if (replies.code("open/nvidiactl").orElse(0) == EACCES) {
                    yield new Symptom(Reason.PROBE_DENIED, answer + ", and we may not open /dev/nvidiactl.");
                }
                yield code == NVML_UNKNOWN && call.equals(NvmlDevice.HANDLE)
                        ? new Symptom(
                                Reason.GPU_LOST,
                                answer + " from a driver that otherwise works, as after a GPU has fallen off the bus.")
                        : new Symptom(Reason.PROBE_FAILED, answer + ".");
            }
        };
    }

    /** What keeps every GPU of the driver from being usable or seen, if anything does. */
    static Optional<Symptom> ofDriver(DriverReplies replies, DriverInstallation installed) {
        int nvml = replies.code("nvmlInit").orElse(-1);
        int cuda = replies.code("cuInit").orElse(CUDA_STUB);
        if (nvml == NVML_VERSION_MISMATCH || cuda == 803 || cuda == 804) {
            return Optional.of(new Symptom(
                            Reason.DRIVER_VERSION_MISMATCH,
                            "The kernel module and the driver's libraries differ: " + installed.versions() + ".")
                    .from(nvml == NVML_VERSION_MISMATCH ? Source.NVML_START : Source.CUDA_START));
        }
        if (replies.interruption() != null) {
            return failed("The process that asks the NVIDIA driver "
                    + replies.interruption().replaceFirst(",$", "") + ".");
        }
        Optional<String> noJna = DriverInstallation.loadFailure(replies, "jna");
        if (noJna.isPresent()) {
            return failed("JNA's library does not load (" + noJna.get()
                            + "), as when the temporary folder is mounted noexec.")
                    .map(
                            symptom -> symptom.withRemedy(
                                    "Run from the image or the archive, or name a folder that allows it: export GPU_INVENTORY_JAVA_OPTS=-Djava.io.tmpdir=/var/tmp"));
        }
        if (installed.vgpuManager() && (cuda == CUDA_STUB || cuda == CUDA_NO_DEVICE)) {
            return Optional.of(new Symptom(
                            Reason.PASSTHROUGH_BOUND,
                            "NVIDIA's vGPU manager holds the GPU, so the host's pods cannot use it.")
                    .withRemedy(
                            "No action is needed if the GPU is meant for virtual machines. For pods, install the data-centre driver in its place. To see its guests: nvidia-smi vgpu")
                    .from(Source.CUDA_START));
        }
        // A toolkit's stub answers 9, and so can never stand beside a libcuda that starts.
        boolean nvmlAbsent = nvml == -1
                || unsupported(OptionalInt.of(nvml))
                || (nvml == NVML_DRIVER_NOT_LOADED
                        && (cuda == 0 || replies.code("cuInit").orElse(0) == CUDA_STUB));
        if (nvmlAbsent && cuda == CUDA_STUB) {
            return Optional.of(installed.noLibrary(replies));
        }
        if (!nvmlAbsent && nvml != 0) {
            return Optional.of(ofNvml("nvmlInit", nvml, replies));
        }
        int count = replies.code("nvmlDeviceGetCount").orElse(0);
        if (count != 0) {
            return Optional.of(ofNvml("nvmlDeviceGetCount", count, replies));
        }
        int cudaCount = replies.code("cuDeviceGetCount").orElse(0);
        if (cudaCount != 0) {
            return failed("cuDeviceGetCount answered " + cudaCount + ".");
        }
        return cuda == 0 || cuda == CUDA_STUB ? installed.unloadable(replies) : ofCudaInit(cuda, nvml == 0, replies);
    }

    /** The sources that speak of the driver as a whole, and have answered. */
    static Set<Source> heard(DriverReplies replies) {
        Set<Source> heard = EnumSet.noneOf(Source.class);
        // Under MIG cuInit may fail on a healthy node for good, so only its own words can keep a fault standing there.
        boolean excusedByMig = replies.code("cuInit").orElse(802) != 802
                && NvmlDevice.all(replies).stream().anyMatch(NvmlDevice::migEnabled);
        if (replies.succeeded("cuInit") || excusedByMig) {
            heard.add(Source.CUDA_START);
        }
        if (replies.succeeded("nvmlInit") || replies.succeeded("cuInit")) {
            heard.add(Source.NVML_START);
        }
        return heard;
    }

    /** Whether libcuda works, or is not installed. Under MIG it may fail on a healthy GPU for good, and so proves nothing. */
    static boolean cudaSound(NvmlDevice device) {
        DriverReplies replies = device.replies();
        int start = replies.code("cuInit").orElse(CUDA_STUB);
        return start == CUDA_STUB
                || device.migEnabled()
                || (start == 0 && replies.code("cuDeviceGetCount").orElse(0) == 0);
    }

    /** Whether libcuda says only what NVML says better: that the driver has started no GPU. */
    static boolean noGpuStarted(DriverReplies replies) {
        return replies.succeeded("nvmlInit")
                && NvmlDevice.all(replies).isEmpty()
                && replies.code("cuInit").orElse(0) == CUDA_NO_DEVICE;
    }

    private static Optional<Symptom> ofCudaInit(int code, boolean nvmlWorks, DriverReplies replies) {
        if (code == 802) {
            return Optional.of(
                    new Symptom(
                            Reason.FABRIC_NOT_READY,
                            "cuInit answered 802 (system not ready), so no CUDA program starts: the NVSwitch fabric is not up, or confidential computing has not set the GPU ready."));
        }
        int opening = replies.code("open/nvidiactl").orElse(0);
        if (Set.of(CUDA_NO_DEVICE, 304, 999).contains(code) && (opening == EACCES || (opening != 0 && !nvmlWorks))) {
            return Optional.of(new Symptom(
                    Reason.PROBE_DENIED, "cuInit answered " + code + ", and we cannot open /dev/nvidiactl."));
        }
        // One GPU in MIG mode can fail cuInit for all, and pods get their instances one by one. A sick GPU does the
        // same, while pods that are given only the others still run.
        if (NvmlDevice.all(replies).stream().anyMatch(device -> device.migEnabled() || device.sick())) {
            return Optional.empty();
        }
        return Optional.of(
                new Symptom(Reason.CUDA_INIT_FAILED, "cuInit answered " + code + ", so no CUDA program starts."));
    }

    private static Optional<Symptom> failed(String message) {
        return Optional.of(new Symptom(Reason.PROBE_FAILED, message));
    }
}
