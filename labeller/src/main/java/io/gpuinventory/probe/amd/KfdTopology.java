package io.gpuinventory.probe.amd;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The GPU nodes that KFD shows us.
 *
 * @param fault why there may be more: the device cgroup hides nodes one by one
 */
record KfdTopology(
        boolean present, List<KfdNode> nodes, @Nullable Symptom fault) {
    static final String FOLDER = "/sys/class/kfd/kfd/topology";

    static KfdTopology read(HostFiles files) {
        Optional<List<String>> names;
        try {
            names = files.names(FOLDER + "/nodes", "");
        } catch (UnreadableException e) {
            return new KfdTopology(true, List.of(), Symptom.of(e));
        }
        List<KfdNode> nodes = new ArrayList<>();
        Symptom fault = null;
        List<Integer> numbers = names.orElse(List.of()).stream()
                .filter(name -> name.matches("0|[1-9][0-9]{0,5}"))
                .map(Integer::valueOf)
                .sorted()
                .toList();
        for (int number : numbers) {
            try {
                KfdNode.read(files, FOLDER + "/nodes/" + number, number).ifPresent(nodes::add);
            } catch (UnreadableException e) {
                fault = requireNonNullElse(fault, Symptom.of(e));
            }
        }
        return new KfdTopology(names.isPresent(), nodes, fault);
    }

    /** The nodes of each physical GPU, by GPU id. */
    SortedMap<String, List<KfdNode>> byGpu(Set<PciAddress> onBus) {
        return nodes.stream().collect(groupingBy(node -> id(node, onBus), TreeMap::new, toList()));
    }

    /** Function bits are a partition's index, unless they name a real function, as those of SR-IOV guests do. */
    static Optional<PciAddress> address(KfdNode node, Set<PciAddress> onBus) {
        return Optional.ofNullable(node.location())
                .map(location -> onBus.contains(location) ? location : location.firstFunction());
    }

    private static String id(KfdNode node, Set<PciAddress> onBus) {
        return address(node, onBus).map(PciAddress::gpuId).orElse("kfd:" + node.number());
    }
}
