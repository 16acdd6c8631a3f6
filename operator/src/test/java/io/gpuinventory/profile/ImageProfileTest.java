package io.gpuinventory.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.ImageStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.view.Cluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageProfileTest {
    private static final String DIGEST = "sha256:" + "ab".repeat(32);

    /** The node is an H100 that has the label, or has not. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "|1|HasCode|sm_90|true|true",
                "|1|HasCode|sm_70|false|false",
                "builtFor: [sm_90],|1|HasCode|sm_70|true|true",
                "|1|NoGpuCode||true|true",
                "|1|Unknown||true|false",
                "|1|Unknown|sm_70|true|false",
                "|1|Unknown|sm_90|true|true",
                "|0|HasCode|sm_70|false|false",
                "|0|HasCode|sm_90|true|true",
                "builtFor: [sm_90], cudaVersion: '12.0',|0|HasCode|sm_70|true|true"
            })
    void labelsChangeOnlyOnWhatTheLastScanShows(
            String own, long scanned, String verdict, String target, boolean keeps, boolean gains) {
        String inventory = "nvidia: {cudaVersion: '13.0'}, gpus: [" + Cluster.gpus("sm_90", 1, 81559, "") + "]";
        var books = new TestLedger(
                Cluster.join(
                        Cluster.node("has")
                                .editMetadata()
                                .addToLabels(LabelKeys.PROFILE_PREFIX + "p", "true")
                                .endMetadata(),
                        inventory),
                Cluster.join(Cluster.node("lacks"), inventory));
        books.ledger.profile("p", input(own == null ? "" : own, scanned, verdict, target));

        assertThat(Stream.of("has", "lacks")
                        .map(node -> !books.marks(node).profileLabels().isEmpty()))
                .containsExactly(keeps, gains);
    }

    @Test
    void podsAreSteeredByEverySpellingOnceANodeCanHaveTheLabel() {
        var books = new TestLedger();
        books.ledger.profile("p", input("steerPods: true,", 0, "HasCode", "sm_90"));
        books.ledger.profile(
                "unread",
                ProfileInput.of(Cluster.parse("{image: reg.test/other, steerPods: true}", ProfileSpec.class)));

        assertThat(books.fleet().steeredImages())
                .containsOnlyKeys(
                        "reg.test/app",
                        "reg.test/app:latest",
                        "reg.test/app@" + DIGEST,
                        "reg.test/app:latest@" + DIGEST);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "{}",
                "{'failure': 'Invented'}",
                "{'digest': 'D', 'verdict': 'HasCode', 'builtFor': ['sm_90; x']}",
                "{'digest': 'D', 'verdict': 'Yes'}",
                "{'digest': 'D', 'verdict': 'HasCode'}",
                "{'digest': 'D', 'verdict': 'HasCode', 'builtFor': []}",
                "{'unchanged': false}",
                "{'digest': 'x', 'verdict': 'HasCode'}"
            })
    void aJobsAnswerIsNotTakenOnTrust(String message) {
        assertThat(ScanReport.parse(message.replace('\'', '"').replace("\"D\"", '"' + DIGEST + '"')))
                .isEmpty();
    }

    private static ProfileInput input(String own, long scanned, String verdict, String target) {
        var image = new ImageStatus(
                "reg.test/app",
                scanned,
                DIGEST,
                verdict,
                Stream.ofNullable(target).toList(),
                null,
                "");
        return ProfileInput.of(
                Cluster.parse("{" + own + " image: reg.test/app}", ProfileSpec.class),
                1L,
                Cluster.parse("{}", ProfileStatus.class).withImage(image, List.of()));
    }
}
