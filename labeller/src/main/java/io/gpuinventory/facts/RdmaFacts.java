package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.RdmaPort;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one look found of a host's RDMA devices.
 *
 * @param seen false if the devices could not be listed, or have not been yet
 * @param ports a port's state is null where it could not be read
 * @param unseen the devices that may be there though no port of theirs is listed, by address or by name
 * @param noNics the addresses of devices that are there, and carry no job's traffic
 * @param notes why something could not be read
 */
public record RdmaFacts(
        boolean seen,
        List<RdmaPort> ports,
        Set<String> unseen,
        Set<String> noNics,
        @Nullable Boolean peerMemory,
        List<String> notes) {
    public static final int MAX_PORTS = 128;
    public static final RdmaFacts NOT_SEEN = notSeen(List.of());

    public static RdmaFacts notSeen(List<String> notes) {
        return new RdmaFacts(false, List.of(), Set.of(), Set.of(), null, notes);
    }
}
