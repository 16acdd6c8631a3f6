package io.gpuinventory.profile;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.view.DeviceKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Which published devices can run a profile: in CEL for its DeviceClass, and the same in Java for our counts. */
public final class DeviceRule {
    private final List<CapabilityRange> capabilities;
    private final Set<String> amdIds;
    private final long minMemory;
    private final boolean wholeOnly;
    private final boolean exclusiveOnly;

    /** The architectures whose devices publish no memory, and have enough. */
    private final Set<Sm> enoughUnstated;

    DeviceRule(Requirements wanted, List<CapabilityRange> capabilities, FleetDevices devices) {
        this.capabilities = capabilities;
        amdIds = devices.amdChips().targets().entrySet().stream()
                .filter(chip -> wanted.wants(Vendor.AMD)
                        && chip.getValue().stream().allMatch(target -> wanted.takes(target, null)))
                .map(Map.Entry::getKey)
                .collect(toCollection(TreeSet::new));
        minMemory = wanted.minMemory();
        wholeOnly = wanted.needsWholeGpus();
        exclusiveOnly = devices.anyShared() && !wanted.allowsOversubscribed();
        enoughUnstated = devices.unstatedMemory().entrySet().stream()
                .filter(arch -> arch.getValue() >= minMemory)
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    public boolean selects(DeviceKind kind) {
        return (kind.form() == DraDriver.Form.WHOLE || (kind.form() == DraDriver.Form.PARTITION && !wholeOnly))
                && hasMemory(kind)
                && !(exclusiveOnly && kind.shared())
                && switch (kind.driver()) {
                    case AMD -> kind.deviceId() != null && amdIds.contains(kind.deviceId());
                    case NVIDIA -> capabilities.stream().anyMatch(range -> range.takes(kind));
                };
    }

    /** Why the class leaves a device out though its GPU may suit the profile. */
    public Optional<Rejection> rejection(DeviceKind kind) {
        if (exclusiveOnly && kind.shared()) {
            return Rejection.because(
                    "Oversubscribed",
                    "the DRA driver lets several claims share each device; set allowOversubscribed: true to accept that");
        }
        if (kind.driver() == DraDriver.AMD && kind.deviceId() == null) {
            return Rejection.because(
                    "DeviceNotDescribed",
                    "AMD's DRA driver publishes no PCI device id, so no DeviceClass can tell the architecture; upgrade it to a release of April 2026 or later");
        }
        return kind.memoryBytes() == 0 && !hasMemory(kind)
                ? Rejection.because(
                        "DeviceNotDescribed",
                        "the DRA driver publishes no memory for the device, and not every node with such a device has enough")
                : Optional.empty();
    }

    private boolean hasMemory(DeviceKind kind) {
        return kind.memoryBytes() >= minMemory
                || (kind.memoryBytes() == 0
                        && kind.form() == DraDriver.Form.WHOLE
                        && enoughUnstated.contains(kind.capability()));
    }

    /** Every read is guarded: one device that lacks an attribute would otherwise keep the claim off every node. */
    public String expression() {
        List<String> vendors = new ArrayList<>();
        if (!capabilities.isEmpty()) {
            String ranges =
                    capabilities.stream().map(CapabilityRange::expression).collect(joining(" || "));
            vendors.add(of(
                    DraDriver.NVIDIA,
                    bind(
                            "cc",
                            level(DeviceKind.CAPABILITY, 10, 1),
                            bind("cuda", level(DeviceKind.CUDA, 1000, 10), ranges))));
        }
        if (!amdIds.isEmpty()) {
            vendors.add(of(DraDriver.AMD, among(DeviceKind.DEVICE_ID, amdIds)));
        }
        if (vendors.isEmpty()) {
            return "false";
        }
        return bind(
                "a",
                "device.attributes[device.driver]",
                "(" + String.join(" || ", vendors) + ")" + (minMemory == 0 ? "" : " && " + memoryExpression())
                        + (exclusiveOnly ? " && !device.allowMultipleAllocations" : ""));
    }

    private String memoryExpression() {
        String memory = "device.capacity[device.driver]." + DeviceKind.MEMORY;
        String stated = "has(" + memory + ") && " + memory + ".compareTo(quantity('" + minMemory + "')) >= 0";
        if (enoughUnstated.isEmpty()) {
            return stated;
        }
        return "(" + stated + " || !has(" + memory + ") && " + among("type", DraDriver.NVIDIA.types(true)) + " && ("
                + level(DeviceKind.CAPABILITY, 10, 1) + ") in "
                + enoughUnstated.stream().map(Sm::level).sorted().toList() + ")";
    }

    /** For a claim on AMD's own class, which takes iGPUs and devices for virtual machines too. */
    public static String amdDevices(Set<String> ids) {
        return bind(
                "a",
                "device.attributes[device.driver]",
                of(DraDriver.AMD, among(DeviceKind.DEVICE_ID, new TreeSet<>(ids)), false));
    }

    private String of(DraDriver driver, String rule) {
        return of(driver, rule, wholeOnly);
    }

    private static String of(DraDriver driver, String rule, boolean wholeOnly) {
        return "device.driver == '" + driver.id() + "' && " + among("type", driver.types(wholeOnly)) + " && " + rule;
    }

    private static String among(String attribute, Collection<String> values) {
        return "has(a." + attribute + ") && a." + attribute + " in "
                + values.stream().collect(joining("', '", "['", "']"));
    }

    /** The API server takes == between types to cost too much. */
    private static String level(String attribute, int perMajor, int perMinor) {
        String version = "a." + attribute;
        return "has(" + version + ") && type(" + version + ") in [type(semver('1.0.0'))] && " + version
                + ".major() < 100 && " + version + ".minor() < " + perMajor / perMinor + " ? " + version + ".major() * "
                + perMajor + " + " + version + ".minor() * " + perMinor + " : 0";
    }

    private static String bind(String name, String value, String expression) {
        return "cel.bind(" + name + ", " + value + ", " + expression + ")";
    }
}
