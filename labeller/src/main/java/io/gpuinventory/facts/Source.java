package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What can show a fault, and so the one thing that can show it gone. The ids are stored in inventories. */
public enum Source {
    /** Whether the GPU is there, and what it is bound to. */
    BUS("bus", Category.SETUP),
    /** AMD's KFD nodes and device files. */
    DEVICE_FILES("device-files", Category.SETUP),
    NVML_START("nvml-start", Category.DRIVER),
    CUDA_START("cuda-start", Category.DRIVER),
    /** Whether the driver lists the GPU. */
    DRIVER_LIST("driver-list", Category.DRIVER),
    /** All of NVML's calls about the GPU together. */
    NVML_DEVICE("nvml-device", Category.DRIVER),
    MIG("mig", Category.DRIVER),
    /** The calls that nvidia-smi shows as ERR! when they fail. */
    NVML_CALLS("nvml-calls", Category.DRIVER_HEALTH),
    ROW_REMAPPER("row-remapper", Category.DRIVER_HEALTH),
    UNREPAIRABLE_MEMORY("unrepairable-memory", Category.DRIVER_HEALTH),
    RECOVERY_ACTION("recovery-action", Category.DRIVER_HEALTH),
    RETIRED_PAGES("retired-pages", Category.DRIVER_HEALTH),
    REPAIR_STATUS("repair-status", Category.DRIVER_HEALTH),
    ECC("ecc", Category.DRIVER_HEALTH),
    SRAM("sram", Category.DRIVER_HEALTH),
    CLOCKS("clocks", Category.DRIVER_HEALTH),
    NVLINKS("nvlinks", Category.DRIVER_HEALTH),
    FABRIC("fabric", Category.DRIVER_HEALTH),
    INFOROM("inforom", Category.DRIVER_HEALTH),
    COMPUTE_MODE("compute-mode", Category.DRIVER_HEALTH),
    PCIE_WIDTH("pcie-width", Category.KERNEL_HEALTH),
    PCIE_ERRORS("pcie-errors", Category.KERNEL_HEALTH),
    RAS_COUNTS("ras-counts", Category.KERNEL_HEALTH),
    RAS_EVENTS("ras-events", Category.KERNEL_HEALTH),
    BAD_PAGES("bad-pages", Category.KERNEL_HEALTH),
    RAS_ACCESS("ras-access", Category.KERNEL_HEALTH),
    RUNTIME_POWER("runtime-power", Category.KERNEL_HEALTH),
    KERNEL_LOG("kernel-log", Category.LOG),
    /** The end of a fault, which leaves a warning behind. */
    RECOVERY("recovery", Category.LOG),
    /** An Xid that is a fault by the site's rule alone. The driver sees no fault in it, so its word cannot end one. */
    XID_RULE("xid-rule", Category.LASTING_LOG),
    /** amdgpu says once, as it starts, that a card has too many bad pages. */
    BAD_PAGE_LIMIT("bad-page-limit", Category.LASTING_LOG);

    private enum Category {
        SETUP,
        DRIVER,
        DRIVER_HEALTH,
        KERNEL_HEALTH,
        LOG,
        LASTING_LOG
    }

    private final String id;
    private final Category kind;

    Source(String id, Category kind) {
        this.id = id;
        this.kind = kind;
    }

    public static Optional<Source> of(@Nullable String id) {
        return Arrays.stream(values()).filter(source -> source.id.equals(id)).findFirst();
    }

    /** Null for a reason that is worked out afresh each time, or that has several sources. */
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

    /** Those that answer only while NVIDIA's driver does. */
    public static List<Source> ofDrivers() {
        return Arrays.stream(values())
                .filter(source -> source.kind == Category.DRIVER || source.kind == Category.DRIVER_HEALTH)
                .toList();
    }

    public String id() {
        return id;
    }

    /** Whether what it shows may only follow from an earlier finding, as a missing device file does from a missing driver. */
    public boolean ofSetup() {
        return kind == Category.SETUP;
    }

    /** Whether it watches one part of the GPU, which no other source can speak for. */
    public boolean ofHealth() {
        return kind == Category.DRIVER_HEALTH || kind == Category.KERNEL_HEALTH || ofLog();
    }

    /** Whether it tells of an event, which cannot be asked about again. */
    public boolean ofLog() {
        return kind == Category.LOG || lasting();
    }

    /** Whether its event stands until a reboot, or until a person clears it. */
    public boolean lasting() {
        return kind == Category.LASTING_LOG;
    }

    /** Whether a reboot, or a new start of the driver, leaves a fault that it showed as it was. */
    public boolean outlivesTheDriver() {
        return this == BUS || this == ROW_REMAPPER || this == UNREPAIRABLE_MEMORY || this == SRAM;
    }
}
