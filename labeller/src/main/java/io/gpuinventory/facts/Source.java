package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What can show a fault, and so the one thing that can show it gone. The ids are stored in inventories. */
public enum Source {
    /** Whether the GPU is there, and what it is bound to. */
    BUS("bus"),
    /** AMD's KFD nodes and device files. */
    DEVICE_FILES("device-files"),
    NVML_START("nvml-start"),
    CUDA_START("cuda-start"),
    /** Whether the driver lists the GPU. */
    DRIVER_LIST("driver-list"),
    /** All of NVML's calls about the GPU together. */
    NVML_DEVICE("nvml-device"),
    MIG("mig"),
    ROW_REMAPPER("row-remapper");

    private final String id;

    Source(String id) {
        this.id = id;
    }

    public static Optional<Source> of(@Nullable String id) {
        return Arrays.stream(values()).filter(source -> source.id.equals(id)).findFirst();
    }

    /** Null for a reason that is worked out afresh each time. */
    public static @Nullable Source usualFor(Reason reason) {
        return switch (reason) {
            case PASSTHROUGH_BOUND, DRIVER_NOT_LOADED -> BUS;
            case KFD_UNAVAILABLE, KFD_DEVICE_MISSING, RENDER_NODE_MISSING, RENDER_ACCESS_DENIED -> DEVICE_FILES;
            case DRIVER_VERSION_MISMATCH -> NVML_START;
            case FABRIC_NOT_READY, CUDA_INIT_FAILED -> CUDA_START;
            case GPU_NOT_STARTED -> DRIVER_LIST;
            case GPU_LOST -> NVML_DEVICE;
            case MIG_UNCONFIGURED -> MIG;
            case MEMORY_FAULT -> ROW_REMAPPER;
            default -> null;
        };
    }

    /** Those that answer only while a driver does. */
    public static Set<Source> ofDrivers() {
        return EnumSet.complementOf(EnumSet.of(BUS, DEVICE_FILES));
    }

    public String id() {
        return id;
    }

    /** Whether a reboot, or a new start of the driver, leaves what it showed as it was. */
    public boolean outlivesTheDriver() {
        return this == BUS || this == ROW_REMAPPER;
    }
}
