package io.gpuinventory.status;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.survey.Holder;
import io.gpuinventory.survey.Survey;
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
public record Holding(String namespace, String pod, String node, Map<String, Long> devices, boolean shared) {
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
    public static List<Holding> all(Survey survey) {
        Set<String> counted = new HashSet<>();
        List<Holding> all = new ArrayList<>();
        for (Holder holder : survey.holders.stream()
                .sorted(Comparator.comparing(Holder::namespace).thenComparing(Holder::name))
                .toList()) {
            var devices = new TreeMap<>(holder.view().requests());
            List<String> claims = holder.view().claims().stream()
                    .filter(survey.claims::containsKey)
                    .toList();
            claims.forEach(key -> requireNonNull(survey.claims.get(key))
                    .uses()
                    .forEach(use -> devices.merge(use.device().driver().id(), 1L, Long::sum)));
            if (!devices.isEmpty() && !holder.view().nodeName().isEmpty()) {
                boolean fresh = counted.addAll(claims);
                all.add(new Holding(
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
