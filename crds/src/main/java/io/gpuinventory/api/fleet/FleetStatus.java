package io.gpuinventory.api.fleet;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.ApiObject;
import io.gpuinventory.api.Condition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@ApiObject
public record FleetStatus(
        @JsonPropertyDescription("Nodes that have GPUs.") int nodeCount,

        @JsonPropertyDescription("Physical GPUs, usable or not.")
        int gpuCount,

        @JsonPropertyDescription("Those that are usable.") int usableGpuCount,

        @JsonPropertyDescription("What is wrong, by reason.")
        List<Problem> problems,

        @JsonPropertyDescription("The driver versions in use.")
        List<Driver> drivers,

        @JsonPropertyDescription("What to build an image for, so that it runs on every node.") @Nullable
        BuildTargets buildTargets,

        @JsonPropertyDescription(
                "Vendor to node to reason, where cuda.ready or rocm.ready is false. The admission policies read it.")
        Map<String, Map<String, String>> unusableNodes,

        @JsonPropertyDescription("Hostname label to node, for those of the unusable nodes where the two differ.")
        Map<String, String> unusableHostnames,

        @JsonPropertyDescription("Reason to remedy, for the reasons in unusableNodes.")
        Map<String, String> remedies,

        @JsonPropertyDescription("The groups that non-root pods need on the usable AMD nodes.")
        List<Long> renderGids,

        @JsonPropertyDescription("Ready: some GPU is usable.")
        List<Condition> conditions,

        @JsonPropertyDescription(
                "How many entries unusableNodes lacks, because they would not fit. Admission does not know of those.")
        @Nullable
        Integer unusableNodesOmitted,

        @JsonPropertyDescription(
                "Image to profile, in each spelling, for the profiles that steer pods. The admission policies read it.")
        Map<String, String> steeredImages,

        @JsonPropertyDescription("What the operator cannot watch, judge, write or read: the first 20.")
        List<OperatorProblem> operatorProblems) {

    /** The problem of a node that offers GPUs, and whose inventory is missing or out of date. */
    public static final String NOT_REPORTING = "NotReporting";

    /** The problem of a node that has less than most of its peers. */
    public static final String ODD_ONE_OUT = "OddOneOut";

    /** The problems that are no finding of an inventory. */
    public static final Set<String> OWN_PROBLEMS = Set.of(NOT_REPORTING, ODD_ONE_OUT);

    public FleetStatus {
        problems = Api.orEmpty(problems);
        drivers = Api.orEmpty(drivers);
        unusableNodes = Api.orEmpty(unusableNodes);
        unusableHostnames = Api.orEmpty(unusableHostnames);
        remedies = Api.orEmpty(remedies);
        renderGids = Api.orEmpty(renderGids);
        conditions = Api.orEmpty(conditions);
        steeredImages = Api.orEmpty(steeredImages);
        operatorProblems = Api.orEmpty(operatorProblems);
    }

    public FleetStatus(
            int nodeCount,
            int gpuCount,
            int usableGpuCount,
            List<Problem> problems,
            List<Driver> drivers,
            @Nullable BuildTargets buildTargets,
            Map<String, Map<String, String>> unusableNodes,
            Map<String, String> unusableHostnames,
            Map<String, String> remedies,
            List<Long> renderGids,
            List<Condition> conditions,
            @Nullable Integer unusableNodesOmitted,
            Map<String, String> steeredImages) {
        this(
                nodeCount,
                gpuCount,
                usableGpuCount,
                problems,
                drivers,
                buildTargets,
                unusableNodes,
                unusableHostnames,
                remedies,
                renderGids,
                conditions,
                unusableNodesOmitted,
                steeredImages,
                List.of());
    }

    public FleetStatus(
            int nodeCount,
            int gpuCount,
            int usableGpuCount,
            List<Problem> problems,
            List<Driver> drivers,
            @Nullable BuildTargets buildTargets,
            Map<String, Map<String, String>> unusableNodes,
            Map<String, String> unusableHostnames,
            Map<String, String> remedies,
            List<Long> renderGids,
            List<Condition> conditions,
            @Nullable Integer unusableNodesOmitted) {
        this(
                nodeCount,
                gpuCount,
                usableGpuCount,
                problems,
                drivers,
                buildTargets,
                unusableNodes,
                unusableHostnames,
                remedies,
                renderGids,
                conditions,
                unusableNodesOmitted,
                Map.of());
    }

    public FleetStatus(
            int nodeCount,
            int gpuCount,
            int usableGpuCount,
            List<Problem> problems,
            List<Driver> drivers,
            @Nullable BuildTargets buildTargets,
            Map<String, Map<String, String>> unusableNodes,
            Map<String, String> unusableHostnames,
            Map<String, String> remedies,
            List<Long> renderGids,
            List<Condition> conditions) {
        this(
                nodeCount,
                gpuCount,
                usableGpuCount,
                problems,
                drivers,
                buildTargets,
                unusableNodes,
                unusableHostnames,
                remedies,
                renderGids,
                conditions,
                null);
    }

    @ApiObject
    public record Problem(
            @Required @JsonPropertyDescription("The reason of a finding, NotReporting or OddOneOut.")
            String reason,

            @JsonPropertyDescription("How many nodes have it.")
            int count,

            @JsonPropertyDescription("The first few of them.")
            List<String> examples,

            @JsonPropertyDescription("What to do. What differs between the nodes is in angle brackets.") @Nullable
            String remedy,

            @JsonPropertyDescription("For OddOneOut: how each node differs from its peers, for the first 50.")
            Map<String, String> details) {
        public Problem {
            examples = Api.orEmpty(examples);
            details = Api.orEmpty(details);
        }

        public Problem(String reason, int count, List<String> examples, @Nullable String remedy) {
            this(reason, count, examples, remedy, Map.of());
        }
    }

    @ApiObject
    public record Driver(
            @JsonPropertyDescription("amd or nvidia.") String vendor,

            @JsonPropertyDescription("The driver's version.")
            String version,

            @JsonPropertyDescription("The CUDA version of an NVIDIA driver.") @Nullable
            String cudaVersion,

            @JsonPropertyDescription("How many nodes run it.")
            int nodeCount) {}

    @ApiObject
    public record BuildTargets(
            @JsonPropertyDescription("The value for TORCH_CUDA_ARCH_LIST.") @Nullable
            String torchCudaArchList,

            @JsonPropertyDescription("The value for PYTORCH_ROCM_ARCH.") @Nullable
            String pytorchRocmArch,

            @JsonPropertyDescription("The newest CUDA that compiles every target and that every node runs.") @Nullable
            String cudaVersion,

            @JsonPropertyDescription("Why there is no such CUDA, where there is none.") @Nullable
            String conflict) {

        public BuildTargets(
                @Nullable String torchCudaArchList, @Nullable String pytorchRocmArch, @Nullable String cudaVersion) {
            this(torchCudaArchList, pytorchRocmArch, cudaVersion, null);
        }
    }
}
