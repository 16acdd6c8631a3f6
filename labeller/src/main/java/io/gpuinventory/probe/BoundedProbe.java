package io.gpuinventory.probe;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.pci.PciBus;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;

/** A vendor's probe that always returns: past its deadline, with the GPUs that the bus shows and ProbeFailed. */
final class BoundedProbe implements VendorProbe {
    private static final Object STUCK = new Object();

    private final Machine machine;
    private final VendorProbe probe;
    private final Watchdog watchdog;
    private final Watchdog busWatchdog;

    BoundedProbe(Machine machine, Timing timing, Function<Machine, VendorProbe> probeOf) {
        this.machine = machine;
        watchdog = new Watchdog("probe", timing.wholeProbe());
        busWatchdog = new Watchdog("bus", Timing.SLACK);
        probe = probeOf.apply(
                new Machine(watchdog.watching(machine.files()), machine.environment(), machine.nvidiaDriver()));
    }

    @Override
    public Vendor vendor() {
        return probe.vendor();
    }

    @Override
    public Object fingerprint() {
        return watchdog.call(probe::fingerprint, why -> STUCK);
    }

    @Override
    public VendorFacts probe() {
        return watchdog.call(probe::probe, this::stuck);
    }

    @Override
    public VendorFacts glance() {
        return watchdog.call(probe::glance, this::stuck);
    }

    private VendorFacts stuck(String why) {
        return busWatchdog.call(
                () -> fromTheBus(new Symptom(Reason.PROBE_FAILED, why)), also -> VendorFacts.failed(vendor(), why));
    }

    /** A GPU that another driver holds is left to what was known of it. */
    private VendorFacts fromTheBus(Symptom failure) {
        HostFiles files = machine.files().get();
        PciBus.BusScan scan = new PciBus(vendor()).scan(files);
        List<ObservedGpu> gpus = scan.gpus().values().stream()
                .filter(gpu -> gpu.boundTo(vendor()))
                .map(gpu -> ObservedGpu.unseen(
                        gpu.draft(vendor(), new Attributes(files)).observed().description(),
                        failure,
                        EnumSet.complementOf(EnumSet.of(Source.BUS))))
                .toList();
        return new VendorFacts(
                vendor(),
                gpus,
                VendorFacts.Software.UNKNOWN,
                List.of(failure),
                List.of(),
                VendorFacts.Stage.FRESH,
                scan.functionIds(),
                false);
    }
}
