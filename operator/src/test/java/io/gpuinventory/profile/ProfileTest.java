package io.gpuinventory.profile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.InventoryView;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # built for           | image | GPU     | driver | rejection
            sm_80                 |       | sm_80   | 12.8   |
            sm_80                 |       | sm_89   | 12.8   |
            sm_86                 |       | sm_80   | 12.8   | ArchNotInBuild
            sm_80                 |       | sm_90   | 12.8   | ArchNotInBuild
            sm_100                |       | sm_120  | 12.8   | ArchNotInBuild
            compute_80            |       | sm_120  | 12.8   |
            compute_90            |       | sm_89   | 12.8   | ArchNotInBuild
            sm_90a                |       | sm_90   | 12.8   |
            sm_100a               |       | sm_103  | 13.0   | ArchNotInBuild
            compute_90a           |       | sm_100  | 12.8   | ArchNotInBuild
            9.0a+PTX              |       | sm_100  | 12.8   | ArchNotInBuild
            sm_100f               |       | sm_107  | 13.4   |
            compute_100f          |       | sm_103  | 13.0   |
            compute_100f          |       | sm_110  | 13.0   | ArchNotInBuild
            sm_103f               |       | sm_100  | 13.0   | ArchNotInBuild
            8.6                   |       | sm_89   | 12.8   |
            9.0                   |       | sm_120  | 12.8   | ArchNotInBuild
            '7.5; 8.0  9.0+ptx '  |       | sm_120  | 12.8   |
            Ampere                |       | sm_90   | 12.8   |
            Ampere                |       | sm_75   | 12.8   | ArchNotInBuild
            sm_80                 |       | sm_87   | 12.6   | ArchNotInBuild
            sm_80                 |       | sm_87   | 13.2   |
            sm_80                 | 13.0  | sm_87   | 13.2   | ArchNotInBuild
            sm_87                 |       | sm_87   | 12.6   |
            sm_87                 |       | sm_89   | 12.6   | ArchNotInBuild
            sm_50                 |       | sm_53   | 13.2   | ArchNotInBuild
            sm_90                 | 11.8  | sm_90   | 13.0   |
            sm_90                 | 12.8  | sm_90   | 12.2   |
            sm_90                 | 13.0  | sm_90   | 12.9   | DriverTooOld
            8.0+PTX               | 12.8  | sm_90   | 12.2   | DriverTooOld
            8.0+PTX               | 12.8  | sm_86   | 12.2   |
            8.0+PTX               | 12.8.1| sm_90   | 12.8   |
                                  | 13.0  | sm_70   | 13.0   | ArchNotInBuild
                                  | 12.8  | gfx942  |        | WrongVendor
            sm_90,GFX942          | 12.8  | gfx942  |        |
            sm_90                 |       | gfx942  |        | ArchNotInBuild
            gfx90a:sramecc+:xnack-|       | gfx90a  |        |
            gfx1100               |       | gfx1101 |        | ArchNotInBuild
            gfx11-generic         |       | gfx1151 |        |
            gfx11-generic         |       | gfx1170 |        | ArchNotInBuild
            gfx9-generic          |       | gfx90a  |        | ArchNotInBuild
            gfx9-4-generic        |       | gfx950  |        |
            gfx10-3-generic       |       | gfx1036 |        |
            gfx12-generic         |       | gfx1250 |        | ArchNotInBuild
            """)
    void whatRunsWhere(String builtFor, String image, String gpu, String driver, String reason) {
        var spec =
                new ProfileSpec(null, null, null, builtFor == null ? null : List.of(builtFor), image, null, null, null);
        InventoryView node = Cluster.inventory(
                "gpus: [" + Cluster.gpus(gpu, 1, 1024, "") + "], nvidia: {cudaVersion: '" + driver + "'}");

        assertThat(new Profile("p", ProfileInput.of(spec))
                        .judge(node.shape())
                        .rejection()
                        .map(Rejection::reason)
                        .orElse(null))
                .isEqualTo(reason);
    }

    @Test
    void aGpuThatNeedsAnOverrideDoesNotMatchAndIsToldWhy() {
        assertThat(rejection("builtFor: [gfx1030]", Cluster.gpus("gfx1032", 1, 8192, ""))
                        .message())
                .contains("gfx1032 runs none of gfx1030", "HSA_OVERRIDE_GFX_VERSION=10.3.0");
    }

    @Test
    void aNearMissOnMemorySaysWhatToWrite() {
        String h100 = Cluster.gpus("sm_90", 1, 81559, "");

        assertThat(rejection("minMemory: 80Gi", h100).message())
                .endsWith("80Gi just excludes this 80 GB device: use 80G");
        assertThat(rejection("minMemory: 128G", h100).message()).isEqualTo("a device has 81559 MiB, less than 128G");
        assertThat(rejection("minMemory: 80 gb", h100)).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vendors: [' AMD']                     | interconnect: {type: nvlink}              | WrongVendor
            minCount: 2                           | interconnect: {type: nvlink}              |
            minCount: 3                           | interconnect: {type: nvlink}              | TooFewGpus
            minCount: 2                           | partitions: [{profile: 1g.10gb, count: 7}]| TooFewGpus
            features: [FP8, bf16]                 | interconnect: {type: nvlink}              |
            features: [fp4]                       | interconnect: {type: nvlink}              | FeatureMissing
            interconnects: [NVLink, xgmi]         | interconnect: {type: nvlink}              |
            interconnects: [nvlink]               | interconnect: {type: pcie}                | WrongInterconnect
            minMemory: 1G                         | partitioning: mig                         | Unknown
            """)
    void theOtherRequirements(String spec, String fields, String reason) {
        assertThat(Optional.ofNullable(rejection(spec, Cluster.gpus("sm_90", 2, 81559, fields)))
                        .map(Rejection::reason)
                        .orElse(null))
                .isEqualTo(reason);
    }

    @Test
    void aSmallIgpusShareOfRamIsNoMemory() {
        assertThat(rejection("minMemory: 40G", Cluster.gpus("gfx1036", 1, 65536, ""))
                        .reason())
                .isEqualTo("NotEnoughMemory");
    }

    @Test
    void everyGpuThatAPodMayGetMustRunIt() {
        assertThat(rejection(
                                "builtFor: [sm_90]",
                                Cluster.gpus("sm_90", 1, 1, "") + "," + Cluster.gpus("sm_75", 1, 1, ""))
                        .message())
                .startsWith("sm_75");
    }

    @Test
    void whateverTheCrdsPatternLetsThroughIsUnderstood() {
        var random = new Random(6);
        List<String> pieces = List.of(
                "sm_",
                "compute_",
                "gfx",
                "9",
                "0",
                "10",
                "12",
                ".",
                "a",
                "f",
                "+PTX",
                ";",
                " ",
                "-generic",
                "-4",
                ":xnack+",
                "Ada");
        List<String> accepted = Stream.generate(() -> random.ints(1 + random.nextInt(5), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(joining()))
                .limit(100_000)
                .filter(text -> text.toLowerCase(Locale.ROOT).matches(BuildTarget.LIST_SYNTAX))
                .distinct()
                .toList();

        assertThat(accepted)
                .hasSizeGreaterThan(100)
                .allSatisfy(text ->
                        assertThat(BuildTarget.parse(text).orElseThrow()).isNotEmpty());
    }

    private static Rejection rejection(String spec, String gpus) {
        return new Profile("p", ProfileInput.of(Cluster.parse(spec, ProfileSpec.class)))
                .judge(Cluster.inventory("gpus: [" + gpus + "]").shape())
                .rejection()
                .orElse(null);
    }

    @ParameterizedTest
    @CsvSource({"gfx1300,bf16,Unknown", "gfx1250,'bf16, fp8, fp4',", "gfx1030,bf16,FeatureMissing"})
    void aFeatureIsMissingOnlyWhereOurTableKnowsTheTarget(String arch, String features, String reason) {
        Rejection rejection =
                rejection("features: [" + features + "]", "{id: x, vendor: amd, usable: 'True', arch: " + arch + "}");

        assertThat(rejection == null ? null : rejection.reason()).isEqualTo(reason);
    }
}
