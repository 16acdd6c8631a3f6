package io.gpuinventory.probe.nvidia.child;

import static io.gpuinventory.probe.nvidia.child.BoundLibrary.buffer;
import static io.gpuinventory.probe.nvidia.child.BoundLibrary.text;

import com.sun.jna.Memory;
import java.util.HexFormat;
import java.util.List;

/** Every libcuda call that we make. None of them creates a context. */
final class CudaCalls {
    private static final int MAX_DEVICES = 256;

    private final BoundLibrary cuda;

    CudaCalls(BoundLibrary cuda) {
        this.cuda = cuda;
    }

    void askAll() {
        Memory version = buffer();
        cuda.call("cuDriverGetVersion", () -> version.getInt(0), version);
        Memory count = buffer();
        if (!cuda.call("cuInit", () -> "", 0) || !cuda.call("cuDeviceGetCount", () -> count.getInt(0), count)) {
            return;
        }
        for (int index = 0; index < Math.min(count.getInt(0), MAX_DEVICES); index++) {
            Memory device = buffer();
            if (cuda.call("cuDeviceGet/" + index, () -> "", device, index)) {
                askDevice("/" + index, device.getInt(0));
            }
        }
    }

    private void askDevice(String at, int device) {
        askText("cuDeviceGetPCIBusId" + at, device);
        askText("cuDeviceGetName" + at, device);
        Memory uuid = buffer();
        cuda.call(
                "cuDeviceGetUuid" + at,
                List.of("_v2", ""),
                () -> HexFormat.of().formatHex(uuid.getByteArray(0, 16)),
                uuid,
                device);
        // The first version counts in 32 bits, so it is no fallback.
        Memory total = buffer();
        cuda.call("cuDeviceTotalMem" + at, List.of("_v2"), () -> total.getLong(0), total, device);
        for (CudaAttribute attribute : CudaAttribute.values()) {
            Memory value = buffer();
            cuda.call(attribute.call(at), () -> value.getInt(0), value, attribute.number(), device);
        }
    }

    private void askText(String key, int device) {
        Memory answer = buffer();
        cuda.call(key, () -> text(answer, 0, 256), answer, 256, device);
    }
}
