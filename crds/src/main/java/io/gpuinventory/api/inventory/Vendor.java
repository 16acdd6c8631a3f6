package io.gpuinventory.api.inventory;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The vendors that this version knows. In resources a vendor is an open string. */
public enum Vendor {
    AMD("amd", 0x1002, "amdgpu", "rocm", "amd\\.com/(gpu|[a-z]px_nps[0-9]+)"),
    NVIDIA("nvidia", 0x10de, "nvidia", "cuda", "nvidia\\.com/(gpu|gpu\\..+|mig-.+)");

    private final String id;
    private final int pciId;
    private final String module;
    private final String runtime;
    private final Pattern resources;

    Vendor(String id, int pciId, String module, String runtime, String resources) {
        this.id = id;
        this.pciId = pciId;
        this.module = module;
        this.runtime = runtime;
        this.resources = Pattern.compile(resources);
    }

    public static Optional<Vendor> of(String id) {
        return Arrays.stream(values())
                .filter(vendor -> vendor.id.equalsIgnoreCase(id.strip()))
                .findFirst();
    }

    /** Whose GPUs an extended resource stands for; empty for others, such as amd.com/nic. */
    public static Optional<Vendor> ofResource(String resourceName) {
        return Arrays.stream(values())
                .filter(vendor -> vendor.owns(resourceName))
                .findFirst();
    }

    public boolean owns(String resourceName) {
        return resources.matcher(resourceName).matches();
    }

    public String id() {
        return id;
    }

    public int pciId() {
        return pciId;
    }

    /** The kernel driver that compute needs. */
    public String module() {
        return module;
    }

    /** The first word of its readiness labels. */
    public String runtime() {
        return runtime;
    }
}
