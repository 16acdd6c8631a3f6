package io.gpuinventory.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.explain.Workload;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.view.GpuRequests;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestFileTest {
    private static final String JOB = """
            apiVersion: batch/v1
            kind: Job
            metadata: {name: train}
            spec:
              parallelism: 4
              completions: 2
              template:
                spec:
                  nodeSelector: {gpuinventory.io/usable: "true"}
                  tolerations:
                  containers:
                    - &first {name: a, resources: {limits: {nvidia.com/gpu: 4}}}
                    - {<<: *first, name: b}
            """;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16"})
    void anchorsAMarkAndWindowsLinesReadAsCleanInputDoes(String charset) {
        String text = (charset.equals("UTF-8") ? "\uFEFF" : "") + ("---\n# nothing\n---\n" + JOB).replace("\n", "\r\n");

        Workload job = read(text.getBytes(Charset.forName(charset)));

        assertThat(job.replicas()).hasValue(2);
        assertThat(GpuRequests.of(job.pod())).isEqualTo(Map.of("nvidia.com/gpu", 8L));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"true\"|true|nodeSelector.gpuinventory.io/usable has a value of the wrong type",
                "limits|limit|the unknown field limit",
                "limits|requests|under limits",
                "nvidia.com/gpu: 4|NVIDIA.com/GPU: 4|spelled so",
                "nvidia.com/gpu: 4|nvidia.com/gpu: 0.5|whole number",
                "nodeSelector|nodeselector|the unknown field nodeselector",
                "parallelism: 4|parallelism: '4'|spec.parallelism must be a whole number",
                "completions|parallelism|line 6: found duplicate key parallelism",
                "kind: Job|kin: Job|needs a kind",
                "kind: Job|kind: Job.|needs a kind",
                "batch/v1|batch/\uff561|needs a kind",
                "{name: train}|{name: train|line 4"
            })
    void whatTheApiServerWouldRefuseIsRefusedWithItsCause(String from, String to, String message) {
        assertThatThrownBy(() -> read(JOB.replace(from, to).getBytes(UTF_8)))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFileThatStandsForFarMoreThanItHoldsIsRefused() {
        String bomb = "a0: &a0 [x]\n"
                + IntStream.range(1, 40)
                        .mapToObj(i -> "a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1))
                        .collect(joining());

        assertThatThrownBy(() -> read(bomb.getBytes(UTF_8))).hasMessageContaining("stands for more than");
    }

    /** A seeded property test. */
    @Test
    void aDamagedFileIsReadOrRefusedInWords() {
        var random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 500; i++) {
            byte[] bytes = JOB.getBytes(UTF_8);
            bytes[random.nextInt(bytes.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt(256) : "{}[]:-&*!# \n".charAt(random.nextInt(12)));
            try {
                assertThat(read(bytes).name()).isNotEmpty();
            } catch (CommandFailure e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(100, 499);
    }

    private static Workload read(byte[] bytes) {
        Manifest manifest =
                ManifestFile.read("-", new ByteArrayInputStream(bytes)).get(0);
        Workload workload = Workloads.JOB.read(manifest, "default").get(0);
        PodChecks.check(workload.pod(), manifest);
        return workload;
    }
}
