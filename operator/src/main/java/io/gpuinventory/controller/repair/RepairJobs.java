package io.gpuinventory.controller.repair;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.cluster.ResourceQuery;
import io.gpuinventory.cluster.ResourceReader;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.job.Jobs;
import io.gpuinventory.repair.RepairJob;
import io.gpuinventory.repair.RepairPod;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.repair.RepairSituation;
import io.gpuinventory.view.NodeView;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The reboot and check Jobs, in the operator's namespace. The chart's policy refuses one that differs from its template in more than is added here. */
public record RepairJobs(KubernetesClient client, RepairPolicy policy) {
    public static final Map<String, String> LABELS =
            Map.of("app.kubernetes.io/name", "gpu-inventory", "app.kubernetes.io/component", RepairPod.COMPONENT);

    /** A Node's name can be too long for a label. */
    private static final String REPAIR_UID_LABEL = LabelKeys.PREFIX + "repair-uid";

    /** The reboot pod does nothing in any other boot, so one that starts late cannot reboot a node that is back in service. */
    private static final String BOOT_ANNOTATION = LabelKeys.PREFIX + "boot-id";

    String namespace() {
        return requireNonNullElse(client.getNamespace(), "default");
    }

    Map<String, RepairSituation.JobState> of(GpuRepair repair) {
        var states = new HashMap<String, RepairSituation.JobState>();
        if (policy.makesJobs()) {
            ResourceReader.WHOLE.forEach(
                    client,
                    ResourceQuery.inNamespace(Job.class, namespace())
                            .selecting(REPAIR_UID_LABEL + "="
                                    + repair.getMetadata().getUid()),
                    job -> states.put(job.getMetadata().getName(), state(job)));
        }
        return states;
    }

    void start(RepairJob job, GpuRepair repair, NodeView node) {
        PodTemplateSpec pod = job instanceof RepairJob.CheckJob check ? checkPod(check, node) : rebootPod(node);
        client.resource(new JobBuilder()
                        .withNewMetadata()
                        .withName(job.name())
                        .withNamespace(namespace())
                        .addToLabels(LABELS)
                        .addToLabels(REPAIR_UID_LABEL, repair.getMetadata().getUid())
                        .withOwnerReferences(Resources.owner(
                                GpuRepair.class,
                                node.name(),
                                repair.getMetadata().getUid()))
                        .endMetadata()
                        .withNewSpec()
                        .withBackoffLimit(0)
                        .withTemplate(pod)
                        .endSpec()
                        .build())
                .create();
    }

    void delete(String name) {
        client.resources(Job.class).inNamespace(namespace()).withName(name).delete();
    }

    /** It needs nothing of the scheduler. */
    private PodTemplateSpec rebootPod(NodeView node) {
        return ours(requireNonNull(policy.rebootPod()))
                .editMetadata()
                .addToAnnotations(BOOT_ANNOTATION, requireNonNullElse(node.bootId(), ""))
                .endMetadata()
                .editSpec()
                .withNodeName(node.name())
                .endSpec()
                .build();
    }

    /** It goes through the scheduler, which waits for the GPUs where a kubelet would reject the pod. */
    private PodTemplateSpec checkPod(RepairJob.CheckJob check, NodeView node) {
        PodTemplateSpec pod = ours(requireNonNull(policy.checkPods().get(check.vendor())))
                .editSpec()
                .withNewAffinity()
                .withNewNodeAffinity()
                .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                .addNewNodeSelectorTerm()
                .addNewMatchField()
                .withKey("metadata.name")
                .withOperator("In")
                .withValues(node.name())
                .endMatchField()
                .endNodeSelectorTerm()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .endAffinity()
                .addNewToleration()
                .withOperator("Exists")
                .withEffect("NoSchedule")
                .endToleration()
                .editFirstContainer()
                .editOrNewResources()
                .endResources()
                .endContainer()
                .endSpec()
                .build();
        ResourceRequirements resources = pod.getSpec().getContainers().get(0).getResources();
        Stream.of(resources.getLimits(), resources.getRequests())
                .forEach(amounts -> amounts.keySet().removeIf(check.vendor()::owns));
        if (check.gpus().isEmpty()) {
            resources
                    .getClaims()
                    .add(new io.fabric8.kubernetes.api.model.ResourceClaim(RepairPolicy.ALL_GPUS_CLAIM, null));
        } else {
            pod.getSpec().getResourceClaims().removeIf(claim -> RepairPolicy.ALL_GPUS_CLAIM.equals(claim.getName()));
            check.gpus()
                    .forEach((resource, count) -> resources.getLimits().put(resource, new Quantity(count.toString())));
        }
        return pod;
    }

    private static PodTemplateSpecBuilder ours(PodTemplateSpec template) {
        return new PodTemplateSpecBuilder(template)
                .editOrNewMetadata()
                .addToLabels(LABELS)
                .endMetadata()
                .editSpec()
                .withRestartPolicy("Never")
                .endSpec();
    }

    private static RepairSituation.JobState state(Job job) {
        return Jobs.ending(job)
                .map(ending -> ending.getType().equals("Failed")
                        ? RepairSituation.JobState.FAILED
                        : RepairSituation.JobState.COMPLETE)
                .orElse(RepairSituation.JobState.RUNNING);
    }
}
