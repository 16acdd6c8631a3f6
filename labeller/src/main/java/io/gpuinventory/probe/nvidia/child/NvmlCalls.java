package io.gpuinventory.probe.nvidia.child;

import static io.gpuinventory.probe.nvidia.child.BoundLibrary.buffer;
import static io.gpuinventory.probe.nvidia.child.BoundLibrary.text;
import static java.util.stream.Collectors.joining;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every NVML call that we make. Sizes and offsets are those of nvml.h. */
final class NvmlCalls {
    private static final List<String> V2 = List.of("_v2", "");
    private static final int MAX_DEVICES = 256;
    private static final int NVLINKS = 18;
    private static final int MOST_NVLINKS = 36;
    private static final int NAME_BYTES = 96;

    private final BoundLibrary nvml;
    private final boolean thorough;

    /** @param thorough whether to make the slow calls too */
    NvmlCalls(BoundLibrary nvml, boolean thorough) {
        this.nvml = nvml;
        this.thorough = thorough;
    }

    void askAll() {
        if (!nvml.call("nvmlInit", V2, () -> "")) {
            return;
        }
        Memory version = buffer();
        nvml.call("nvmlSystemGetDriverVersion", () -> text(version, 0, 80), version, 80);
        // The _v2 of this one loads libcuda, so it comes second.
        Memory cuda = buffer();
        nvml.call("nvmlSystemGetCudaDriverVersion", List.of("", "_v2"), () -> cuda.getInt(0), cuda);
        Memory count = buffer();
        if (nvml.call("nvmlDeviceGetCount", V2, () -> count.getInt(0), count)) {
            for (int index = 0; index < Math.min(count.getInt(0), MAX_DEVICES); index++) {
                Memory handle = buffer();
                if (nvml.call("nvmlDeviceGetHandleByIndex/" + index, V2, () -> "", index, handle)) {
                    askDevice("/" + index, handle.getPointer(0));
                }
            }
        }
        nvml.call("nvmlShutdown", () -> "");
    }

    private void askDevice(String at, Pointer device) {
        Memory pci = buffer();
        // Before _v3 there is only the short bus id at the start.
        nvml.call(
                "nvmlDeviceGetPciInfo" + at,
                List.of("_v3", "_v2", ""),
                () -> (pci.getInt(28) >>> 16) + " " + text(pci, 36, 32) + " " + text(pci, 0, 16),
                device,
                pci);
        askText("nvmlDeviceGetUUID" + at, device);
        askText("nvmlDeviceGetName" + at, device);
        askInts("nvmlDeviceGetCudaComputeCapability" + at, device, 2);
        askMemory(at, device);
        askText("nvmlDeviceGetSerial" + at, device);
        askText("nvmlDeviceGetVbiosVersion" + at, device);
        askHealth(at, device);
        if (askInts("nvmlDeviceGetMigMode" + at, device, 2).orElse(0) == 1) {
            askMigInstances(at, device);
        }
        askLinks(at, device);
    }

    private void askMemory(String at, Pointer device) {
        Memory v2 = buffer();
        v2.setInt(0, 0x02000028);
        // Total, free, reserved.
        if (!nvml.call(
                "nvmlDeviceGetMemoryInfo_v2" + at,
                () -> v2.getLong(8) + " " + v2.getLong(24) + " " + v2.getLong(16),
                device,
                v2)) {
            Memory v1 = buffer();
            nvml.call("nvmlDeviceGetMemoryInfo" + at, () -> v1.getLong(0) + " " + v1.getLong(8), device, v1);
        }
    }

    private void askHealth(String at, Pointer device) {
        askField(at, device, 230);
        if (askInts("nvmlDeviceGetRemappedRows" + at, device, 4).isEmpty()) {
            askField(at, device, 144);
            askField(at, device, 145);
        }
        askInts("nvmlDeviceGetRetiredPagesPendingStatus" + at, device, 1);
        askInts("nvmlDeviceGetUnrepairableMemoryFlag_v1" + at, device, 1);
        askInts("nvmlDeviceGetComputeMode" + at, device, 1);

        // Uncorrected, and since the driver started.
        Memory errors = buffer();
        nvml.call("nvmlDeviceGetTotalEccErrors" + at, () -> errors.getLong(0), device, 1, 0, errors);

        Memory sram = buffer();
        sram.setInt(0, 0x01000068);
        nvml.call("nvmlDeviceGetSramEccErrorStatus" + at, () -> sram.getInt(96), device, sram);

        Memory repair = buffer();
        repair.setInt(0, 0x0100000c);
        nvml.call("nvmlDeviceGetRepairStatus" + at, () -> repair.getInt(4) | repair.getInt(8), device, repair);

        Memory clocks = buffer();
        nvml.callAs(
                "nvmlDeviceGetCurrentClocksEventReasons" + at,
                List.of("nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"),
                () -> clocks.getLong(0),
                device,
                clocks);
        if (thorough) {
            nvml.call("nvmlDeviceValidateInforom" + at, () -> "", device);
        }
    }

    private void askField(String at, Pointer device, int id) {
        Memory field = buffer();
        field.setInt(0, id);
        // Types 2 and 3 have 64 bits.
        nvml.callForEntry(
                "nvmlDeviceGetFieldValues" + at + "/" + id,
                () -> field.getInt(28),
                () -> field.getInt(24) / 2 == 1 ? field.getLong(32) : Integer.toUnsignedLong(field.getInt(32)),
                device,
                1,
                field);
    }

    private void askMigInstances(String at, Pointer device) {
        int slots = Math.min(
                askInts("nvmlDeviceGetMaxMigDeviceCount" + at, device, 1).orElse(0), MAX_DEVICES);
        for (int slot = 0; slot < slots; slot++) {
            String instanceAt = at + "/" + slot;
            Memory handle = buffer();
            if (nvml.call("nvmlDeviceGetMigDeviceHandleByIndex" + instanceAt, () -> "", device, slot, handle)) {
                askText("nvmlDeviceGetName" + instanceAt, handle.getPointer(0));
                askText("nvmlDeviceGetUUID" + instanceAt, handle.getPointer(0));
                Memory attributes = buffer();
                // MiB, GPU instance slices, compute instance slices, SMs, then the five kinds of engine.
                nvml.call(
                        "nvmlDeviceGetAttributes" + instanceAt,
                        V2,
                        () -> attributes.getLong(32) + " "
                                + words(IntStream.of(24, 28, 0, 4, 8, 12, 16, 20)
                                        .map(attributes::getInt)),
                        handle.getPointer(0),
                        attributes);
            }
        }
    }

    private void askLinks(String at, Pointer device) {
        // Only a GPU that has the last of the usual links can have more.
        int links = NVLINKS;
        for (int link = 0; link < links; link++) {
            Memory state = buffer();
            if (nvml.call("nvmlDeviceGetNvLinkState" + at + "/" + link, () -> state.getInt(0), device, link, state)
                    && link == NVLINKS - 1) {
                links = MOST_NVLINKS;
            }
        }
        // Version 2 adds the health mask, and version 3 its summary.
        Memory v3 = buffer();
        v3.setInt(0, 0x03000028);
        if (nvml.callAs(
                "nvmlDeviceGetGpuFabricInfoV_v3" + at,
                List.of("nvmlDeviceGetGpuFabricInfoV"),
                () -> fabric(v3, 4) + " " + Integer.toUnsignedString(v3.getInt(32)) + " " + v3.getByte(36),
                device,
                v3)) {
            return;
        }
        Memory v2 = buffer();
        v2.setInt(0, 0x02000024);
        if (!nvml.call(
                "nvmlDeviceGetGpuFabricInfoV" + at,
                () -> fabric(v2, 4) + " " + Integer.toUnsignedString(v2.getInt(32)),
                device,
                v2)) {
            Memory older = buffer();
            nvml.call("nvmlDeviceGetGpuFabricInfo" + at, () -> fabric(older, 0), device, older);
        }
    }

    /** State, status, clique, cluster. */
    private static String fabric(Memory info, int start) {
        return info.getByte(start + 24) + " " + info.getInt(start + 16) + " "
                + Integer.toUnsignedString(info.getInt(start + 20)) + " "
                + HexFormat.of().formatHex(info.getByteArray(start, 16));
    }

    private void askText(String key, Pointer device) {
        Memory answer = buffer();
        nvml.call(key, () -> text(answer, 0, NAME_BYTES), device, answer, NAME_BYTES);
    }

    /** For functions that take a pointer to each int. Returns the first, unless the call fails. */
    private OptionalInt askInts(String key, Pointer device, int count) {
        Memory ints = buffer();
        Object[] arguments = Stream.concat(
                        Stream.of(device), IntStream.range(0, count).mapToObj(i -> ints.share(4L * i)))
                .toArray();
        return nvml.call(key, () -> words(Arrays.stream(ints.getIntArray(0, count))), arguments)
                ? OptionalInt.of(ints.getInt(0))
                : OptionalInt.empty();
    }

    private static String words(IntStream numbers) {
        return numbers.mapToObj(Integer::toString).collect(joining(" "));
    }
}
