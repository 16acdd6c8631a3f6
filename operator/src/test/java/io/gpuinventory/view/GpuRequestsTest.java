package io.gpuinventory.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuRequestsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            containers: [c2, c1]                                 | 3
            initContainers: [c4, c1], containers: [c2]           | 4
            initContainers: [s1], containers: [c2]               | 3
            initContainers: [s1, c4, s2], containers: [c1]       | 5
            initContainers: [c4, s1], containers: [c1]           | 4
            """)
    void requestsAreCountedAsTheSchedulerCountsThem(String containers, long expected) {
        String yaml = containers
                .replaceAll("s([0-9])", "{restartPolicy: Always, resources: {limits: {nvidia.com/gpu: $1}}}")
                .replaceAll("c([0-9])", "{resources: {limits: {cpu: 1, nvidia.com/gpu: $1}}}");

        assertThat(GpuRequests.of(Cluster.parse("{" + yaml + "}", PodSpec.class)))
                .isEqualTo(Map.of("nvidia.com/gpu", expected));
    }
}
