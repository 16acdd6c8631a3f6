package io.gpuinventory.testing;

import io.gpuinventory.plan.Sketch;
import java.util.stream.IntStream;

/** Lays RDMA devices out on a host as sysfs does. Device N is mlx5_N, on the bus 0x40 + N. */
public record RdmaHost(DiskHost host) {
    public static final String CLASS = "/sys/class/infiniband/";

    /** The same without links, and so without addresses. */
    public static Sketch infiniband(Sketch sketch, int ports) {
        IntStream.range(0, ports)
                .mapToObj(index -> CLASS + "mlx5_" + index + "/ports/1/")
                .forEach(port -> sketch.file(port + "state", "4: ACTIVE\n")
                        .file(port + "rate", "400 Gb/sec (4X NDR)\n")
                        .file(port + "link_layer", "InfiniBand\n"));
        return sketch;
    }

    public static String address(int index) {
        return "0000:%02x:00.0".formatted(0x40 + index);
    }

    public RdmaHost infiniband(int ports) {
        IntStream.range(0, ports)
                .forEach(index -> device("mlx5_" + index, address(index), "0x15b3", "InfiniBand", 400));
        return this;
    }

    public RdmaHost device(String name, String address, String vendor, String linkLayer, int gbps) {
        String pci = "/devices/pci0000:00/0000:00:01.0/" + address;
        String own = pci + "/infiniband/" + name;
        host.file("/sys" + pci + "/vendor", vendor + "\n")
                .link("/sys" + own + "/device", "../../../" + address)
                .link(CLASS + name, "../.." + own)
                .file(CLASS + name + "/node_type", "1: CA\n")
                .file(CLASS + name + "/ports/1/link_layer", linkLayer + "\n");
        return up(name, gbps);
    }

    public RdmaHost up(String name, int gbps) {
        host.file(CLASS + name + "/ports/1/rate", gbps + " Gb/sec (4X NDR)\n")
                .file(CLASS + name + "/ports/1/state", "4: ACTIVE\n");
        return this;
    }

    public RdmaHost down(String name) {
        host.file(CLASS + name + "/ports/1/state", "1: DOWN\n")
                .file(CLASS + name + "/ports/1/rate", "10 Gb/sec (4X SDR)\n");
        return this;
    }

    public RdmaHost without(String name) {
        host.without(CLASS + name);
        return this;
    }
}
