package io.gpuinventory.survey;

import io.gpuinventory.view.GpuNode;
import java.util.Map;

/** Builds what a command would have read of a cluster. */
public final class Surveys {
    private Surveys() {}

    public static Survey of(GpuNode... nodes) {
        var survey = new Survey();
        for (GpuNode node : nodes) {
            survey.node(node.node(), Map.of("kubernetes.io/hostname", node.name()));
            survey.inventories.put(node.name(), node.inventory());
            node.pods().forEach(pod -> survey.holders.add(new Holder("default", "other", Map.of(), pod)));
        }
        return survey;
    }
}
