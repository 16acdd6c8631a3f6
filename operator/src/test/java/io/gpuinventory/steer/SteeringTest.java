package io.gpuinventory.steer;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.scan.ImageLookup;
import io.gpuinventory.scan.Images;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.NodeShape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SteeringTest {
    private static final String NVIDIA = "resources: {limits: {nvidia.com/gpu: 1}}";
    private static final Map<NodeShape, Integer> FLEET =
            Map.of(shape("sm_90"), 2, shape("sm_70"), 3, shape("gfx1031"), 1);

    private static final Map<String, ImageLookup> IMAGES = Map.of(
            "hopper", ImageLookup.of(Images.answer("sm_90", "12.4")),
            "volta", ImageLookup.of(Images.answer("sm_70", "12.4")),
            "rdna", ImageLookup.of(Images.answer("gfx1030", null)),
            "cuda13", ImageLookup.of(Images.answer("sm_90", "13.0")),
            "compat", status("verdict: HasCode, builtFor: [sm_90], cudaVersion: '13.0', cudaCompat: true"),
            "unknown", status("verdict: Unknown, builtFor: [sm_90], message: kernels are compiled at run time"),
            "plain", status("verdict: NoGpuCode"),
            "slow", ImageLookup.failed(ImageLookup.SCANNING, "It waits."),
            "refused", ImageLookup.failed("RegistryRefused", "401"));

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "hopper|ImageSteered|true|2 nodes can take the pod, and it is kept off 3",
                "cuda13|ImageCannotRun|true|stays Pending",
                "compat|ImageSteered|true|2 nodes can take the pod",
                "unknown|ImageNotSteered|false|unknown is Unknown: kernels are compiled at run time.",
                "plain|ImageNotSteered|false|no GPU code",
                "slow|ImageNotSteered|false|not read within images.holdFor",
                "refused|ImageNotSteered|false|(RegistryRefused): 401."
            })
    void onlyAnImageThatIsKnownInFullSteers(String image, String reason, boolean narrows, String words) {
        Steering steering = steer("containers: [{image: " + image + ", " + NVIDIA + "}, {image: volta}]");

        assertThat(steering.reason()).isEqualTo(reason);
        assertThat(!steering.terms().isEmpty()).isEqualTo(narrows);
        assertThat(steering.message()).contains(words);
    }

    @Test
    void anInitContainerCountsAndAnUnreadImageDoesNotUndoAnother() {
        Function<String, Steering> withInit = image -> steer("initContainers: [{image: " + image + ", " + NVIDIA
                + "}], containers: [{image: hopper, " + NVIDIA + "}]");

        assertThat(withInit.apply("volta").reason()).isEqualTo(Steering.CANNOT_RUN);
        assertThat(withInit.apply("refused").terms())
                .isEqualTo(withInit.apply("hopper").terms());
        assertThat(withInit.apply("refused").message()).contains("only some", "RegistryRefused");
    }

    @Test
    void anAuthorWhoOverridesTheAmdTargetIsBelieved() {
        String container = "containers: [{image: rdna, resources: {limits: {amd.com/gpu: 1}}";

        assertThat(steer(container + "}]").reason()).isEqualTo(Steering.CANNOT_RUN);
        assertThat(steer(container + ", env: [{name: HSA_OVERRIDE_GFX_VERSION, value: 10.3.0}]}]")
                        .terms())
                .isEmpty();
        assertThat(steer(container + ", envFrom: [{configMapRef: {name: rocm}}]}]")
                        .terms())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "gpu.nvidia.com,NVIDIA",
        "mig.nvidia.com,NVIDIA",
        "team-radeons,AMD",
        "either,null",
        "unseen,null",
        "nic,"
    })
    void aClaimAsksForTheGpusOfTheDriversThatItsClassNames(String deviceClass, String vendor) {
        PodSpec pod = Cluster.parse("{containers: [{image: app, resources: {claims: [{name: c}]}}]}", PodSpec.class);
        var claim = Cluster.parse(
                "{devices: {requests: [{name: r, exactly: {deviceClassName: " + deviceClass + "}}]}}",
                ResourceClaimSpec.class);
        Map<String, List<String>> classes = Map.of(
                "team-radeons",
                List.of("device.driver == 'gpu.amd.com'"),
                "either",
                List.of("device.driver in ['gpu.amd.com', 'gpu.nvidia.com']"),
                "nic",
                List.of("device.driver == 'dra.net'"));

        assertThat(ClaimedImages.of(pod, name -> Optional.of(claim), name -> Optional.ofNullable(classes.get(name))))
                .map(use -> String.valueOf(use.vendor()))
                .isEqualTo(Stream.ofNullable(vendor).toList());
    }

    private static Steering steer(String spec) {
        PodSpec pod = Cluster.parse("{" + spec + "}", PodSpec.class);
        return Steering.of(pod, ImageUse.of(pod), IMAGES::get, FLEET);
    }

    private static ImageLookup status(String fields) {
        return ImageLookup.of(Cluster.parse("{digest: d, " + fields + "}", GpuImageStatus.class));
    }

    private static NodeShape shape(String arch) {
        return Cluster.inventory("nvidia: {cudaVersion: '12.4'}, gpus: [" + Cluster.gpus(arch, 1, 81559, "") + "]")
                .shape();
    }
}
