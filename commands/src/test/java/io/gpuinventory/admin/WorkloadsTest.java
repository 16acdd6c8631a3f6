package io.gpuinventory.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.view.GpuRequests;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadsTest {
    private static final String POD = "{spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "PYTORCHJOB|pytorchReplicaSpecs: {Master: {template: POD}, Worker: {replicas: 31, template: POD}}|Master 1, Worker 31",
                "MPIJOB|mpiReplicaSpecs: {Launcher: {template: POD}, Worker: {template: POD}}|Launcher 1",
                "JOBSET|replicatedJobs: [{name: a, replicas: 3, template: {spec: {parallelism: 4, completions: 2, template: POD}}}, {name: b, template: {spec: {template: POD}}}]|a 6, b 1",
                "LEADERWORKERSET|replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: POD}|leader 2, worker 6",
                "LEADERWORKERSET|leaderWorkerTemplate: {leaderTemplate: POD, workerTemplate: POD}|leader 1",
                "RAYCLUSTER|headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: a, minReplicas: 2, numOfHosts: 4, template: POD}, {groupName: b, replicas: 9, maxReplicas: 3, template: POD}, {groupName: c, replicas: 1, suspend: true, template: POD}]|head 1, a 8, b 3",
                "RAYJOB|rayClusterSpec: {headGroupSpec: {template: POD}}, submitterPodTemplate: POD|head 1, submitter 1",
                "RAYJOB|clusterSelector: {ray.io/cluster: a}, submitterPodTemplate: POD|submitter 1",
                "INFERENCESERVICE|predictor: {minReplicas: 3, model: {modelFormat: {name: vllm}, resources: {limits: {nvidia.com/gpu: 1}}}}|predictor 3",
                "INFERENCESERVICE|predictor: {minReplicas: 0, triton: {storageUri: s, resources: {limits: {nvidia.com/gpu: 1}}}}|predictor 1"
            })
    void eachKindMakesThePodsThatItsControllerWould(Workloads kind, String spec, String roles) {
        ExplainInput input = read(kind.apiVersion, kind.kind, spec);

        assertThat(input.workloads().stream()
                        .map(role -> role.role() + " " + role.replicas().getAsInt())
                        .collect(joining(", ")))
                .isEqualTo(roles);
        assertThat(input.workloads())
                .allMatch(role -> GpuRequests.of(role.pod()).equals(Map.of("nvidia.com/gpu", 1L)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "kubeflow.org/v1|TFJob|tfReplicaSpecs: {Worker: {template: POD}}|true",
                "serving.kserve.io/v1beta1|InferenceService|predictor: {workerSpec: {pipelineParallelSize: 2}}|true",
                "example.test/v1|Notebook|pod: {resourceClaims: [{name: a}]}|true",
                "v1|ResourceQuota|hard: {requests.nvidia.com/gpu: 8}|false",
                "v1|Service|ports: []|false"
            })
    void anObjectThatIsSkippedIsLoudIfItAsksForGpus(String apiVersion, String kind, String spec, boolean loud) {
        assertThat(read(apiVersion, kind, spec).skipped)
                .map(ExplainResult.SkippedObject::asksForGpus)
                .containsExactly(loud);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "pytorchReplicaSpec: {}|spec.pytorchReplicaSpecs must be",
                "pytorchReplicaSpecs: {Worker: {replicas: '2', template: POD}}|spec.pytorchReplicaSpecs.Worker.replicas must be",
                "pytorchReplicaSpecs: {Worker: {}}|no spec.pytorchReplicaSpecs.Worker.template.spec"
            })
    void aMistakeIsNamed(String spec, String words) {
        assertThatThrownBy(() -> read("kubeflow.org/v1", "PyTorchJob", spec)).hasMessageContaining(words);
    }

    private static ExplainInput read(String apiVersion, String kind, String spec) {
        String text = "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, spec: {"
                + spec.replace("POD", POD) + "}}";
        List<Manifest> manifests = ManifestFile.read("-", new ByteArrayInputStream(text.getBytes(UTF_8)));
        return ExplainInput.ofFiles(manifests, new ClaimLookup(null, manifests, "default"));
    }
}
