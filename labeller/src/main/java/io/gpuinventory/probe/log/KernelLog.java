package io.gpuinventory.probe.log;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.time.Ticker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kernel log of one machine. Nothing is opened until it is read or followed. */
public final class KernelLog {
    public static final String DEVICE = "/dev/kmsg";

    /** @param address that of the GPU's first function */
    public record Xid(PciAddress address, int code) {}

    final Supplier<HostFiles> files;
    final @Nullable String path;
    final Ticker ticker;

    private final List<LogGrammar> grammars;
    private final Map<Vendor, Long> newFaults = new ConcurrentHashMap<>();

    /** @param path on the host; null to leave the log alone */
    public KernelLog(Supplier<HostFiles> files, @Nullable String path, List<LogGrammar> grammars, Ticker ticker) {
        this.files = files;
        this.path = path;
        this.grammars = grammars;
        this.ticker = ticker;
    }

    /** What the log holds now. */
    public LogFacts read() {
        try (LogFollower follower = follow(() -> {})) {
            follower.awaitBacklog();
            return follower.facts();
        }
    }

    /** @param onEvent is called, on another thread, for each record that may change a finding */
    public LogFollower follow(Runnable onEvent) {
        return new LogFollower(this, onEvent).start();
    }

    /** How many faults the vendor's driver has logged while the log was followed. */
    public long newFaults(Vendor vendor) {
        return newFaults.getOrDefault(vendor, 0L);
    }

    public Optional<String> path() {
        return Optional.ofNullable(path);
    }

    Optional<LogLine> parse(String text) {
        for (LogGrammar grammar : grammars) {
            Optional<LogLine> line = grammar.read(text);
            if (line.isPresent()) {
                return line;
            }
        }
        return Optional.empty();
    }

    void countFault(Vendor vendor) {
        newFaults.merge(vendor, 1L, Long::sum);
    }
}
