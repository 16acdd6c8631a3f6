package io.gpuinventory.explain;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.GpuPod;
import io.gpuinventory.view.GpuRequests;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.PodView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A workload with its explanation. */
public record JudgedWorkload(Workload workload, Explanation explanation) {
    private static final Cause SHARED_DEVICES = Cause.unsure(
            "RolesNotJudgedTogether",
            "Another role of this object claims devices too, and each was judged as if it were alone.");

    /**
     * Judges the roles of one object, which need their GPUs at the same time. The role with the least room is placed first,
     * and what it takes is not there for the next.
     */
    public static List<JudgedWorkload> together(List<Workload> roles, ClusterSnapshot snapshot) {
        Map<List<?>, Workload> alike = roles.stream()
                .collect(toMap(JudgedWorkload::schedulingKey, role -> role, Workload::mergedWith, LinkedHashMap::new));
        List<JudgedWorkload> judged = alike.values().stream()
                .map(role -> new JudgedWorkload(role, Explanation.of(role, snapshot)))
                .collect(toCollection(ArrayList::new));
        boolean severalClaim = judged.stream()
                        .filter(each -> !each.workload.claims().isEmpty())
                        .count()
                > 1;
        int holders = snapshot.holders.size();
        for (int index : IntStream.range(0, judged.size())
                .boxed()
                .sorted(Comparator.comparingLong(at -> judged.get(at).totalRoom()))
                .toList()) {
            Workload role = judged.get(index).workload;
            Explanation explanation =
                    snapshot.holders.size() == holders ? judged.get(index).explanation : Explanation.of(role, snapshot);
            judged.set(
                    index,
                    new JudgedWorkload(
                            role,
                            severalClaim && !role.claims().isEmpty()
                                    ? explanation.withDoubt(SHARED_DEVICES)
                                    : explanation));
            snapshot.holders.addAll(judged.get(index).reservations());
        }
        snapshot.holders.subList(holders, snapshot.holders.size()).clear();
        return judged;
    }

    public boolean isProfile() {
        return workload.kind().equals(Workload.PROFILE);
    }

    /** Whether every pod fits. A profile needs one node. */
    public boolean fits() {
        return isProfile() ? explanation.fitting() > 0 : explanation.fitting() == explanation.wanted();
    }

    private long totalRoom() {
        return explanation.room().values().stream().mapToLong(Long::longValue).sum();
    }

    /** Stands in for the pods that fit. They go to the fullest nodes, which leaves whole nodes for a role that needs them. */
    private List<GpuPod> reservations() {
        Map<String, Long> requests = GpuRequests.of(workload.pod());
        List<GpuPod> pods = new ArrayList<>();
        long left = requests.isEmpty() ? 0 : explanation.fitting();
        for (Map.Entry<String, Long> node : explanation.room().entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .toList()) {
            long count = Math.min(left, node.getValue());
            if (count > 0) {
                left -= count;
                Map<String, Long> held = requests.entrySet().stream()
                        .collect(toMap(Map.Entry::getKey, request -> request.getValue() * count));
                pods.add(new GpuPod(
                        "",
                        "",
                        Map.of(),
                        new PodView("", node.getKey(), held, Set.of(), null, List.of(), List.of(), null)));
            }
        }
        return pods;
    }

    /** All that explain looks at in a pod. */
    private static List<?> schedulingKey(Workload role) {
        PodSpec pod = role.pod();
        return Arrays.asList(
                GpuRequests.of(pod),
                NodeChoice.of(pod),
                pod.getNodeName(),
                pod.getTolerations(),
                role.claims(),
                ImageUse.of(pod),
                pod.getSecurityContext(),
                role.labels().get(LabelKeys.ADMISSION),
                pod.getContainers().stream().map(Container::getSecurityContext).toList());
    }
}
