package io.gpuinventory.dra;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.gpuinventory.api.inventory.Vendor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One vendor's driver for Dynamic Resource Allocation. */
public enum DraDriver {
    AMD(Vendor.AMD, "gpu.amd.com", "amdgpu", "amdgpu-partition", "gpu.amd.com"),
    NVIDIA(Vendor.NVIDIA, "gpu.nvidia.com", "gpu", "mig", "mig.nvidia.com");

    public static final String NOT_PUBLISHING_REMEDY =
            "Read the log of the pod that should offer it on this node, and restart that pod; it can be Ready and offer nothing. To find it: kubectl get pods -A --field-selector spec.nodeName=<node> | grep -E 'dra|plugin'";

    /** What a published device is of its GPU. */
    public enum Form {
        WHOLE,
        PARTITION,
        /** For a virtual machine, or of a type that we do not know. */
        OTHER
    }

    private final Vendor vendor;
    private final String id;
    private final String wholeType;
    private final String partitionType;
    private final String partitionClass;

    DraDriver(Vendor vendor, String id, String wholeType, String partitionType, String partitionClass) {
        this.vendor = vendor;
        this.id = id;
        this.wholeType = wholeType;
        this.partitionType = partitionType;
        this.partitionClass = partitionClass;
    }

    public static DraDriver of(Vendor vendor) {
        return switch (vendor) {
            case AMD -> AMD;
            case NVIDIA -> NVIDIA;
        };
    }

    public static Optional<DraDriver> named(@Nullable String id) {
        return Arrays.stream(values()).filter(driver -> driver.id.equals(id)).findFirst();
    }

    /** The vendors whose drivers these CEL expressions mention. */
    public static Set<Vendor> vendorsNamedIn(List<String> expressions) {
        return Arrays.stream(values())
                .filter(driver -> expressions.stream().anyMatch(expression -> expression.contains(driver.id)))
                .map(DraDriver::vendor)
                .collect(toSet());
    }

    public Vendor vendor() {
        return vendor;
    }

    /** Its name in slices and claims, which is that of its class for whole GPUs too. */
    public String id() {
        return id;
    }

    /** The values of the attribute "type" for the devices that a container can use. */
    public List<String> types(boolean wholeOnly) {
        return wholeOnly ? List.of(wholeType) : List.of(wholeType, partitionType);
    }

    /** The vendor's own DeviceClass for devices of a form. */
    public String classOf(Form form) {
        return form == Form.PARTITION ? partitionClass : id;
    }

    public Form formOf(Device device) {
        String type = text(device, "type").orElse("");
        return type.equals(wholeType) ? Form.WHOLE : type.equals(partitionType) ? Form.PARTITION : Form.OTHER;
    }

    public Optional<String> text(Device device, String name) {
        return own(device.getAttributes(), name).map(DeviceAttribute::getString);
    }

    /** A name without a domain is in the driver's, and may be written either way. */
    public <T> Optional<T> own(Map<String, T> values, String name) {
        return Optional.ofNullable(values.get(name)).or(() -> Optional.ofNullable(values.get(id + "/" + name)));
    }

    /** The one spelling of such a name. */
    public String unqualified(String name) {
        return name.startsWith(id + "/") ? name.substring(id.length() + 1) : name;
    }
}
