package io.gpuinventory.status;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.GpuPod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The GPU devices that one pod holds.
 *
 * @param devices by resource, or under DRA by driver
 * @param shared whether a pod before it in the list has the same claim, so that it adds nothing to a total
 */
public record PodDevices(String namespace, String pod, String node, Map<String, Long> devices, boolean shared) {
    public long count() {
        return shared ? 0 : devices.values().stream().mapToLong(Long::longValue).sum();
    }

    public String describe() {
        return devices.entrySet().stream()
                        .map(held -> held.getValue() + " of " + held.getKey())
                        .collect(joining(", "))
                + (shared ? ", shared" : "");
    }

    /** In the order of their names. */
    public static List<PodDevices> all(ClusterSnapshot snapshot) {
        Set<String> counted = new HashSet<>();
        List<PodDevices> all = new ArrayList<>();
        for (GpuPod holder : snapshot.holders.stream()
                .sorted(Comparator.comparing(GpuPod::namespace).thenComparing(GpuPod::name))
                .toList()) {
            var devices = new TreeMap<>(holder.view().requests());
            List<String> claims = holder.view().claims().stream()
                    .filter(snapshot.claims::containsKey)
                    .toList();
            claims.forEach(key -> requireNonNull(snapshot.claims.get(key))
                    .uses()
                    .forEach(use -> devices.merge(use.device().driver().id(), 1L, Long::sum)));
            if (!devices.isEmpty() && !holder.view().nodeName().isEmpty()) {
                boolean fresh = counted.addAll(claims);
                all.add(new PodDevices(
                        holder.namespace(),
                        holder.name(),
                        holder.view().nodeName(),
                        devices,
                        !fresh && holder.view().requests().isEmpty()));
            }
        }
        return all;
    }
}
