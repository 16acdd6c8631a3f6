package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server itself makes of a GpuProfile. */
class ProfileSchemaIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {builtFor: [sm_90, sm90x]}       | spec.builtFor[1]: Invalid value: "string": write a target such as sm_90
            {builtFor: [rdna3]}              | write a target such as sm_90
            {builtFor: [""]}                 | write a target such as sm_90
            {minMemory: 40}                  | write an amount with its unit, such as 40G
            {minMemory: lots}                | write an amount with its unit, such as 40G
            {minCount: 0}                    | from 1 to 1024
            {vendors: [intel]}               | write nvidia or amd
            {features: [fp16]}               | write bf16, fp8 or fp4
            {interconnects: [infiniband]}    | write nvlink, xgmi or pcie
            {cudaVersion: latest}            | such as "12.8"
            {cudaVersion: 12.8}              | must be of type string
            """)
    void theApiServerRefusesNonsense(String spec, String message) {
        assertThat(CLUSTER.tryKubectl(Nodes.profileYaml("bad", spec), "apply", "-f", "-")
                        .err())
                .contains(message);
    }

    @Test
    void theApiServerTakesWhatPeopleTypeButNoLongName() {
        CLUSTER.tryKubectl(
                        Nodes.profileYaml(
                                "x".repeat(63),
                                "{vendors: [NVIDIA], minMemory: 40 GB, builtFor: ['8.0;9.0+PTX Hopper', SM_90a, 'gfx90a:xnack-']}"),
                        "apply",
                        "--dry-run=server",
                        "-f",
                        "-")
                .succeeded();

        assertThat(CLUSTER.tryKubectl(Nodes.profileYaml("x".repeat(64), "{}"), "apply", "-f", "-")
                        .err())
                .contains("63 characters or fewer");
    }
}
