package io.gpuinventory.dra;

import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which GPU is meant. A device's name cannot say, since minors and card numbers move at a reboot. */
public record GpuIdentity(
        @Nullable String address, @Nullable String uuid) {
    public static final GpuIdentity UNKNOWN = new GpuIdentity(null, null);

    /** The standard attribute, then those of the drivers' earlier releases. */
    private static final List<String> ADDRESSES =
            List.of("resource.kubernetes.io/pciBusID", "pcieBusID", "parentPciAddr", "pciAddr");

    private static final List<String> UUIDS = List.of("parentUUID", "uuid");

    /** For a partition, that of its GPU. */
    public static GpuIdentity of(DraDriver driver, Device device) {
        return new GpuIdentity(
                first(driver, device, ADDRESSES)
                        .map(GpuIdentity::asInInventories)
                        .orElse(null),
                first(driver, device, UUIDS).orElse(null));
    }

    public boolean sameAs(GpuIdentity other) {
        return (address != null && other.address != null)
                ? address.equals(other.address)
                : (uuid != null && uuid.equalsIgnoreCase(other.uuid));
    }

    private static Optional<String> first(DraDriver driver, Device device, List<String> names) {
        return names.stream()
                .flatMap(name -> driver.text(device, name).stream())
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .findFirst();
    }

    /** NVML prints a domain of eight digits, in upper case. */
    private static String asInInventories(String address) {
        return address.toLowerCase(Locale.ROOT)
                .replaceFirst("^0+(?=[0-9a-f]{4,}:)", "")
                .replaceFirst("^(?=[0-9a-f]{2}:[0-9a-f]{2}[.])", "0000:")
                .intern();
    }
}
