package io.gpuinventory.probe;

import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.amd.AmdProbe;
import io.gpuinventory.probe.nvidia.NvidiaProbe;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All the probes of one machine. */
public record Probes(Machine machine, List<VendorProbe> vendors) {

    public static Probes of(Machine machine, @Nullable String nvidiaDriverRoot) {
        return new Probes(machine, List.of(new AmdProbe(machine), new NvidiaProbe(machine, nvidiaDriverRoot)));
    }

    public Facts host() {
        return HostProbe.probe(machine.files().get());
    }

    public Facts all() {
        return host().withVendors(vendors.stream().map(VendorProbe::probe).toList());
    }
}
