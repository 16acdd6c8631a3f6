package io.gpuinventory.view;

import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.dra.DraDriver;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a DeviceClass of ours looks at in a published device. What the driver leaves out is null or 0.
 *
 * @param cuda the newest that NVIDIA's driver supports
 * @param deviceId AMD's, as published: 0x744c
 * @param shared whether several claims can have it at once
 */
public record DeviceKind(
        DraDriver driver,
        DraDriver.Form form,
        @Nullable Sm capability,
        @Nullable CudaVersion cuda,
        @Nullable String deviceId,
        long memoryBytes,
        boolean shared) {
    public static final String CAPABILITY = "cudaComputeCapability";
    public static final String CUDA = "cudaDriverVersion";
    public static final String DEVICE_ID = "deviceID";
    public static final String MEMORY = "memory";

    private static final Interner<DeviceKind> KINDS = new Interner<>();

    static DeviceKind of(DraDriver driver, Device device) {
        Function<String, Optional<String>> majorAndMinor = name -> driver.own(device.getAttributes(), name)
                .map(DeviceAttribute::getVersion)
                .map(version -> version.replaceFirst("^([0-9]+[.][0-9]+).*", "$1"));
        return KINDS.of(new DeviceKind(
                driver,
                driver.formOf(device),
                majorAndMinor.apply(CAPABILITY).flatMap(Sm::parse).orElse(null),
                majorAndMinor.apply(CUDA).flatMap(CudaVersion::parse).orElse(null),
                driver.text(device, DEVICE_ID)
                        .filter(id -> id.matches("0x[0-9a-f]{4}"))
                        .orElse(null),
                driver.own(device.getCapacity(), MEMORY)
                                .map(DeviceCapacity::getValue)
                                .map(Amounts::of)
                                .orElse(0L)
                        / 1000,
                Boolean.TRUE.equals(device.getAllowMultipleAllocations())));
    }

    /** Whether the vendor's own class of that name takes it. */
    public boolean inVendorsClass(String name) {
        return form != DraDriver.Form.OTHER && driver.classOf(form).equals(name);
    }
}
