package io.gpuinventory.probe.nvidia;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns NVML's health answers into symptoms. A call that fails or is not supported leaves its source unheard. */
final class NvmlHealth {
    static final int CORRUPTED_INFOROM = 14;

    private static final int PROBES_TO_CONFIRM = 3;
    private static final long THERMAL = 0x40;
    private static final long POWER_BRAKE = 0x80;
    private static final long SLOWDOWN = 0x8 | THERMAL | POWER_BRAKE;
    private static final long PROHIBITED = 2;

    /** Links are down while they train, which takes minutes after a boot. */
    private static final Duration TRAINING = Duration.ofMinutes(10);

    private record Streak(String gpu, Source source) {}

    private Map<Streak, Integer> streaks = Map.of();
    private Map<String, List<Integer>> linkCounts = Map.of();

    /**
     * @param devices each GPU that NVML answered for
     * @param askedAt when the answers were asked for
     */
    void describe(Map<GpuDraft, NvmlDevice> devices, Duration askedAt, Optional<Duration> uptime) {
        var lasting = new HashMap<Streak, Integer>();
        var counted = new HashMap<String, List<Integer>>();
        boolean training = uptime.filter(time -> time.compareTo(TRAINING) < 0).isPresent()
                || devices.values().stream().anyMatch(device -> device.links().training());
        devices.forEach((gpu, device) -> {
            recovery(gpu, device, askedAt);
            failingCalls(gpu, device);
            memory(gpu, device);
            device.links().describeFabric(gpu);
            flag(
                    gpu,
                    Source.COMPUTE_MODE,
                    device.number("nvmlDeviceGetComputeMode", 0).map(mode -> mode == PROHIBITED),
                    Reason.COMPUTE_PROHIBITED,
                    "The GPU's compute mode is Prohibited, so no CUDA program can use it.");
            device.replies()
                    .code("nvmlDeviceValidateInforom" + device.at())
                    .ifPresent(code -> flag(
                            gpu,
                            Source.INFOROM,
                            Optional.of(code == CORRUPTED_INFOROM).filter(corrupt -> corrupt || code == 0),
                            Reason.HARDWARE_ERRORS,
                            "The GPU's InfoROM, which records its memory repairs, is corrupt and needs flashing."));
            device.number("nvmlDeviceGetCurrentClocksEventReasons", 0)
                    .ifPresent(bits -> confirm(gpu, Source.CLOCKS, slowdown(bits), lasting));
            // MIG turns a GPU's links off, and so those of its neighbours too, unless a switch is between.
            boolean besideMig =
                    !device.links().switched() && devices.values().stream().anyMatch(NvmlDevice::migEnabled);
            if (!training && !besideMig && device.links().comparable()) {
                List<NvLinks> peers = devices.entrySet().stream()
                        .filter(peer -> Objects.equals(peer.getKey().deviceId, gpu.deviceId))
                        .map(peer -> peer.getValue().links())
                        .toList();
                confirm(gpu, Source.NVLINKS, device.links().fewerThan(peers), lasting);
                List<Integer> counts = Stream.concat(
                                Stream.of(device.links().up()), linkCounts.getOrDefault(gpu.id, List.of()).stream())
                        .limit(PROBES_TO_CONFIRM)
                        .toList();
                counted.put(gpu.id, counts);
                gpu.steadyLinks = counts.size() == PROBES_TO_CONFIRM ? Collections.max(counts) : null;
            }
        });
        streaks = lasting;
        linkCounts = counted;
    }

    /** The recovery action is a value that the kernel has cached, and some drivers never set it. So "none" counts only in a clean probe. */
    private static void recovery(GpuDraft gpu, NvmlDevice device, Duration askedAt) {
        boolean clean = device.answeredCleanly();
        device.recoveryAction().filter(action -> clean || action.condemns()).ifPresent(action -> {
            gpu.heard(Source.RECOVERY_ACTION, action.symptom("NVML's recovery action"));
            gpu.soundAt = action.none() ? askedAt : null;
        });
    }

    private static void failingCalls(GpuDraft gpu, NvmlDevice device) {
        if (device.failure().isEmpty() && device.replies().interruption() == null) {
            gpu.heard(
                    Source.NVML_CALLS,
                    Symptom.when(
                                    device.erring(),
                                    Reason.HARDWARE_ERRORS,
                                    "NVML's queries of the GPU fail, which nvidia-smi shows as ERR!.")
                            .map(symptom -> symptom.withRemedy(Reason.RESET_REQUIRED.remedy())));
        }
    }

    private static void memory(GpuDraft gpu, NvmlDevice device) {
        // Under MIG only the fields answer.
        device.number(NvmlDevice.REMAPPED_ROWS, 3)
                .or(() -> device.field(145))
                .ifPresent(failed -> gpu.heard(
                        Source.ROW_REMAPPER,
                        Symptom.when(
                                        failed != 0,
                                        Reason.MEMORY_FAULT,
                                        "The GPU failed to remap a faulty row of its memory, so results may be wrong.")
                                .or(() -> Symptom.when(
                                        device.number(NvmlDevice.REMAPPED_ROWS, 2)
                                                        .or(() -> device.field(144))
                                                        .orElse(0L)
                                                != 0,
                                        Reason.MEMORY_REPAIR_PENDING,
                                        "A faulty row of the GPU's memory will be remapped at its next reset."))));
        flag(
                gpu,
                Source.RETIRED_PAGES,
                device.isSet("nvmlDeviceGetRetiredPagesPendingStatus"),
                Reason.MEMORY_REPAIR_PENDING,
                "A faulty page of the GPU's memory will be retired at its next reset.");
        flag(
                gpu,
                Source.REPAIR_STATUS,
                device.isSet("nvmlDeviceGetRepairStatus"),
                Reason.MEMORY_REPAIR_PENDING,
                "A faulty memory channel or compute unit will be replaced at the GPU's next reset.");
        flag(
                gpu,
                Source.UNREPAIRABLE_MEMORY,
                device.isSet("nvmlDeviceGetUnrepairableMemoryFlag_v1"),
                Reason.MEMORY_FAULT,
                "The GPU has faulty memory that it cannot repair.");
        flag(
                gpu,
                Source.ECC,
                device.isSet("nvmlDeviceGetTotalEccErrors"),
                Reason.HARDWARE_ERRORS,
                "The GPU has had uncorrected memory errors since its driver started.");
        flag(
                gpu,
                Source.SRAM,
                device.isSet("nvmlDeviceGetSramEccErrorStatus"),
                Reason.MEMORY_FAULT,
                "The GPU's SRAM has had more uncorrectable errors than NVIDIA's threshold allows.");
    }

    private static void flag(GpuDraft gpu, Source source, Optional<Boolean> answer, Reason reason, String message) {
        answer.ifPresent(raised -> gpu.heard(source, Symptom.when(raised, reason, message)));
    }

    private static Optional<Symptom> slowdown(long bits) {
        String cause = (bits & THERMAL) != 0
                ? ": it is too hot."
                : (bits & POWER_BRAKE) != 0 ? ": the power supply has asserted the power brake." : ".";
        return Symptom.when((bits & SLOWDOWN) != 0, Reason.THROTTLED, "The hardware slows the GPU down" + cause);
    }

    /** A sign that has not lasted leaves its source unheard: it begins no finding, and ends none from before a restart. */
    private void confirm(GpuDraft gpu, Source source, Optional<Symptom> sign, Map<Streak, Integer> lasting) {
        var streak = new Streak(gpu.id, source);
        int probes = sign.isEmpty() ? 0 : Math.min(PROBES_TO_CONFIRM, streaks.getOrDefault(streak, 0) + 1);
        lasting.put(streak, probes);
        if (sign.isPresent() && probes < PROBES_TO_CONFIRM) {
            gpu.suspicions.add(sign.get().message());
        } else {
            gpu.heard(source, sign);
        }
    }
}
