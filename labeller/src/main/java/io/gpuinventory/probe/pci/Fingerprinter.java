package io.gpuinventory.probe.pci;

import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Trail;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Takes a vendor's fingerprint, and takes it anew only when a file that it went by has changed. */
public final class Fingerprinter {
    /** Listing a large bus costs more than all the rest, and a driver that takes a new GPU shows in its own files. */
    private static final int LIST_BUS_EVERY = 10;

    /** Bounds the delay of a change that a trail cannot show, such as one within a tick of the file system's clock. */
    private static final int TAKE_ANEW_EVERY = 60;

    private final Supplier<HostFiles> files;
    private final PciBus bus;
    private final BiFunction<HostFiles, Map<String, String>, Object> reading;
    private Optional<Trail> trail = Optional.empty();
    private Object last = Map.of();
    private List<String> gpuFolders = List.of();
    private long taken;

    /** @param reading is given the vendor's GPUs with their drivers, and must depend on nothing but files */
    public Fingerprinter(
            Supplier<HostFiles> files, PciBus bus, BiFunction<HostFiles, Map<String, String>, Object> reading) {
        this.files = files;
        this.bus = bus;
        this.reading = reading;
    }

    public Object take() {
        if (taken++ % LIST_BUS_EVERY == 0) {
            bus.recountIfChanged(files.get());
        }
        if (taken % TAKE_ANEW_EVERY == 0
                || !bus.gpuFolders().equals(gpuFolders)
                || trail.filter(Trail::holds).isEmpty()) {
            HostFiles look = files.get();
            Optional<Trail> fresh = look.trail();
            last = reading.apply(look, bus.drivers(look));
            gpuFolders = bus.gpuFolders();
            trail = fresh;
        }
        return last;
    }
}
