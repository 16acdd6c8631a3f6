package io.gpuinventory.demo;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.gpuinventory.api.image.GpuImage;

/** Made-up pods that run the sample image on one NVIDIA GPU. */
final class SamplePod {
    static final String NAMESPACE = "default";

    private SamplePod() {}

    /** A new pod, with the gate that admission gives it in a namespace that is steered by image. */
    static Pod held(String name) {
        return pod(name)
                .editSpec()
                .addNewSchedulingGate(GpuImage.GATE)
                .endSpec()
                .build();
    }

    static Pod running(String name, String node) {
        return pod(name)
                .editMetadata()
                .addToLabels(EvictingDispatcher.NODE_LABEL, node)
                .endMetadata()
                .editSpec()
                .withNodeName(node)
                .endSpec()
                .withNewStatus()
                .withPhase("Running")
                .endStatus()
                .build();
    }

    private static PodBuilder pod(String name) {
        return new PodBuilder()
                .withNewMetadata()
                .withNamespace(NAMESPACE)
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withRestartPolicy("Always")
                .addNewContainer()
                .withName("main")
                .withImage(SampleImage.NAME)
                .withNewResources()
                .addToLimits("nvidia.com/gpu", new Quantity("1"))
                .endResources()
                .endContainer()
                .endSpec();
    }
}
