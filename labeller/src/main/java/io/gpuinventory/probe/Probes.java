package io.gpuinventory.probe;

import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.amd.AmdProbe;
import io.gpuinventory.probe.nvidia.NvidiaProbe;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All the probes of one machine. Those made by {@link #of} return by a deadline, whatever the host does. */
public record Probes(Machine machine, List<VendorProbe> vendors, Supplier<Facts> hostProbe, Timing timing) {

    public Probes(Machine machine, List<VendorProbe> vendors) {
        this(machine, vendors, hostProbe(machine), Timing.DEFAULT);
    }

    public static Probes of(Machine machine, @Nullable String nvidiaDriverRoot) {
        return of(machine, nvidiaDriverRoot, Timing.DEFAULT);
    }

    public static Probes of(Machine machine, @Nullable String nvidiaDriverRoot, Timing timing) {
        List<VendorProbe> vendors = Arrays.stream(Vendor.values())
                .<VendorProbe>map(vendor -> new BoundedProbe(machine, timing, watched -> switch (vendor) {
                    case AMD -> new AmdProbe(watched);
                    case NVIDIA -> new NvidiaProbe(watched, nvidiaDriverRoot, timing.ticker());
                }))
                .toList();
        return new Probes(machine, vendors, hostProbe(machine), timing);
    }

    public Facts host() {
        return hostProbe.get();
    }

    public Facts all() {
        return host().withVendors(vendors.stream().map(VendorProbe::probe).toList());
    }

    /** /proc/cpuinfo takes seconds on a large machine whose cores are asked for their clocks. */
    private static Supplier<Facts> hostProbe(Machine machine) {
        var watchdog = new Watchdog("host", Duration.ofSeconds(20));
        Supplier<HostFiles> files = watchdog.watching(machine.files());
        return () -> watchdog.call(
                () -> HostProbe.probe(files.get()), why -> new Facts(Host.UNKNOWN, List.of(why), List.of(), List.of()));
    }
}
