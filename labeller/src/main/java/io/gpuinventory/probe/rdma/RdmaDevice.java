package io.gpuinventory.probe.rdma;

import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.probe.Attributes;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one RDMA device is, which changes only when it is registered anew. Its counters are never read: on the functions
 * that manage NVSwitches each such read logs a kernel error, and elsewhere they saturate.
 *
 * @param address null for a device without a PCI function of its own
 * @param parent the address of its physical function, if it is a virtual function and that is visible
 * @param ports with no state or rate
 */
record RdmaDevice(
        String name,
        @Nullable PciAddress address,
        @Nullable PciAddress parent,
        boolean subfunction,
        boolean mellanox,
        List<RdmaPort> ports) {
    static final String CLASS = "/sys/class/infiniband";

    private static final String MELLANOX = "0x15b3";
    private static final String AMAZON = "0x1d0f";

    /** No adapter has more. In switchdev mode a device lists a further port for each virtual function. */
    private static final int MOST_PHYSICAL_PORTS = 4;

    private static final Pattern RATE = Pattern.compile("([1-9][0-9]{0,4})([.][0-9]+)? Gb/sec.*");

    /** @throws UnreadableException rather than give a device another identity than it has */
    static RdmaDevice read(HostFiles files, String name) {
        String folder = CLASS + "/" + name;
        Optional<String> device = files.link(folder + "/device").map(RdmaDevice::lastName);
        PciAddress address = device.flatMap(PciAddress::parse).orElse(null);
        String vendor = files.text(folder + "/device/vendor").map(String::strip).orElse("");
        boolean iwarp = files.text(folder + "/node_type").orElse("").contains("RNIC");
        List<Integer> numbers = files.names(folder + "/ports", "").orElse(List.of()).stream()
                .filter(number -> number.matches("[0-9]{1,4}"))
                .map(Integer::valueOf)
                .sorted()
                .toList();
        List<RdmaPort> ports = numbers.stream()
                .limit(numbers.size() > MOST_PHYSICAL_PORTS || isBond(name) ? 1 : MOST_PHYSICAL_PORTS)
                .map(number -> new RdmaPort(
                        DriverText.clean(name).orElse("?"),
                        number,
                        Objects.toString(address, null),
                        vendor.equals(AMAZON)
                                ? "efa"
                                : iwarp
                                        ? "other"
                                        : kind(
                                                name,
                                                files.text(folder + "/ports/" + number + "/link_layer")
                                                        .orElse("")),
                        null,
                        null,
                        null))
                .toList();
        return new RdmaDevice(
                name,
                address,
                files.link(folder + "/device/physfn")
                        .map(RdmaDevice::lastName)
                        .flatMap(PciAddress::parse)
                        .orElse(null),
                device.filter(last -> last.contains(".sf.")).isPresent(),
                vendor.equals(MELLANOX),
                ports);
    }

    static boolean isBond(String name) {
        return name.contains("bond");
    }

    /** A port that is down still shows a rate, which means nothing. Reading a rate asks the card's firmware, so it is spared then. */
    RdmaPort withState(RdmaPort port, Attributes read) {
        String folder = CLASS + "/" + name + "/ports/" + port.port();
        String state = read.line(folder + "/state")
                .map(line -> switch (line.split(":", 2)[0]) {
                    case "1" -> "Down";
                    case "2" -> "Init";
                    case "3" -> "Armed";
                    // 5 is a port that is active, and is recovering from an error.
                    case "4", "5" -> RdmaPort.ACTIVE;
                    default -> "";
                })
                .filter(known -> !known.isEmpty())
                .orElse(null);
        Integer rate = RdmaPort.ACTIVE.equals(state)
                ? read.line(folder + "/rate")
                        .map(RATE::matcher)
                        .filter(Matcher::matches)
                        .map(found -> Integer.valueOf(found.group(1)))
                        .orElse(null)
                : null;
        return port.with(state, rate, null);
    }

    /** Omni-Path and Intel's iWARP call their link layer InfiniBand, and software RoCE is no adapter. */
    private static String kind(String name, String linkLayer) {
        if (name.matches("(hfi1|opap|i40iw|rxe|siw).*")) {
            return "other";
        }
        return switch (linkLayer.strip()) {
            case "InfiniBand" -> "infiniband";
            case "Ethernet" -> "roce";
            default -> "other";
        };
    }

    private static String lastName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
