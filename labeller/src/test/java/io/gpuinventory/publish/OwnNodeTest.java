package io.gpuinventory.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnNodeTest {
    @ParameterizedTest
    @CsvSource({
        "device-plugin,paused-for-mig-change,true",
        "device-plugin,true_paused-for-driver-upgrade,true",
        "device-plugin,true,false",
        "nvsm,paused-for-mig-change,false"
    })
    void onlyTheDevicePluginsLabelPauses(String component, String value, boolean paused) {
        Node node = new NodeBuilder()
                .withNewMetadata()
                .withCreationTimestamp(Instant.EPOCH.toString())
                .addToLabels("nvidia.com/gpu.deploy." + component, value)
                .endMetadata()
                .build();

        assertThat(OwnNode.of(node).driverPaused()).isEqualTo(paused);
    }
}
