package io.gpuinventory.probe;

import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.amd.AmdLog;
import io.gpuinventory.probe.amd.AmdProbe;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.probe.log.LogGrammar;
import io.gpuinventory.probe.nvidia.NvidiaLog;
import io.gpuinventory.probe.nvidia.NvidiaProbe;
import io.gpuinventory.probe.nvidia.XidRule;
import io.gpuinventory.probe.rdma.RdmaProbe;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All the probes of one machine. Those made by {@link #of} return by a deadline, whatever the host does. */
public record Probes(
        Machine machine,
        List<VendorProbe> vendors,
        Supplier<Facts> hostProbe,
        Timing timing,
        KernelLog kernelLog,
        RdmaProbe rdma) {
    public Probes(
            Machine machine, List<VendorProbe> vendors, Supplier<Facts> hostProbe, Timing timing, KernelLog kernelLog) {
        this(machine, vendors, hostProbe, timing, kernelLog, new RdmaProbe(machine.files()));
    }

    public Probes(Machine machine, List<VendorProbe> vendors) {
        this(
                machine,
                vendors,
                hostProbe(machine),
                Timing.DEFAULT,
                kernelLog(machine, KernelLog.DEVICE, Timing.DEFAULT, Map.of()));
    }

    public static Probes of(Machine machine, @Nullable String nvidiaDriverRoot) {
        return of(machine, nvidiaDriverRoot, Timing.DEFAULT);
    }

    public static Probes of(Machine machine, @Nullable String nvidiaDriverRoot, Timing timing) {
        return of(machine, nvidiaDriverRoot, timing, KernelLog.DEVICE);
    }

    /** @param logPath the kernel log on the host; null to leave it alone */
    public static Probes of(
            Machine machine, @Nullable String nvidiaDriverRoot, Timing timing, @Nullable String logPath) {
        return of(machine, nvidiaDriverRoot, timing, logPath, Map.of());
    }

    public static Probes of(
            Machine machine,
            @Nullable String nvidiaDriverRoot,
            Timing timing,
            @Nullable String logPath,
            Map<Integer, XidRule> xidRules) {
        KernelLog log = kernelLog(machine, logPath, timing, xidRules);
        List<VendorProbe> vendors = Arrays.stream(Vendor.values())
                .<VendorProbe>map(vendor -> new BoundedProbe(machine, timing, watched -> switch (vendor) {
                    case AMD -> new AmdProbe(watched, timing.ticker());
                    case NVIDIA ->
                        new NvidiaProbe(watched, nvidiaDriverRoot, timing.ticker(), () -> log.newFaults(vendor));
                }))
                .toList();
        return new Probes(machine, vendors, hostProbe(machine), timing, log);
    }

    public Facts host() {
        return hostProbe.get();
    }

    /** The log comes first, so that the driver's answers are newer than what it says. */
    public Facts all() {
        return host().withLog(kernelLog.read())
                .withVendors(vendors.stream().map(VendorProbe::probe).toList())
                .withRdma(rdma.probe());
    }

    private static KernelLog kernelLog(
            Machine machine, @Nullable String path, Timing timing, Map<Integer, XidRule> xidRules) {
        List<LogGrammar> grammars = Arrays.stream(Vendor.values())
                .<LogGrammar>map(vendor -> switch (vendor) {
                    case AMD -> new AmdLog();
                    case NVIDIA -> new NvidiaLog(xidRules);
                })
                .toList();
        return new KernelLog(machine.files(), path, grammars, timing.ticker());
    }

    /** /proc/cpuinfo takes seconds on a large machine whose cores are asked for their clocks. */
    private static Supplier<Facts> hostProbe(Machine machine) {
        var watchdog = new Watchdog("host", Duration.ofSeconds(20));
        var probe = new HostProbe();
        Supplier<HostFiles> files = watchdog.watching(machine.files());
        return () -> watchdog.call(
                () -> probe.probe(files.get()), why -> new Facts(Host.UNKNOWN, List.of(why), List.of(), List.of()));
    }
}
