package io.gpuinventory.assess;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Summary;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which GPUs a node should have. */
class ExpectedGpusTest {
    private final Probed eight = Probed.of(Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8));
    private final Sketch seven = Probed.rebooted(Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7), "second");

    @Test
    void aGpuThatDoesNotComeBackFromARebootKeepsItsIdentityUntilItIsReplaced() {
        Probed after = eight.then(seven).hasLabels("count=7").hasFindings("GpuLost Error");

        assertThat(after.status().summary())
                .extracting(Summary::state, Summary::gpus)
                .containsExactly("Degraded", "7/8");
        assertThat(after.finding().message()).contains("0000:08:00.0", "GPU-card-8");
        assertThat(after.finding().remedy()).endsWith("gpuinventory.io/expected-gpus=7");
        assertThat(after.then(seven).status()).isEqualTo(after.status());
        after.then(Probed.rebooted(seven, "third"))
                .hasFindings("GpuLost Error")
                .then(Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 9))
                .hasLabels("count.sm_90=8")
                .hasFindings();
    }

    @Test
    void whenTheOthersMoveUpTheRightCardIsMissed() {
        Sketch moved = Probed.rebooted(Probed.identified("h100", 1, 2, 4, 5, 6, 7, 8), "second");

        Probed after = eight.then(moved).hasFindings("GpuLost Error");

        assertThat(after.finding().gpuIds()).containsExactly("uuid:GPU-card-3");
        assertThat(after.then(moved).status()).isEqualTo(after.status());
    }

    @Test
    void gpusThatOnlyMovedAreNotLostEvenWithoutUuids() {
        var moved = Probed.rebooted(new Sketch(), "second");
        Stream.of("0000:41:00.0", "0000:42:00.0").forEach(address -> moved.pciDevice(address, 0x1002, "740f", null));

        Probed after = Probed.of(Probed.sketch("mi210", 2)).then(moved).hasLabels("count.gfx90a=2", "memory-mib=65520");

        assertThat(after.gpus()).map(Gpu::pciAddress).containsExactly("0000:41:00.0", "0000:42:00.0");
    }

    @Test
    void aCardOfAnotherVendorMakesUpForOne() {
        Probed.of(Probed.sketch("mi210", 1))
                .then(Probed.rebooted(Probed.sketch("l4", 1), "second"))
                .hasLabels("!rocm.ready")
                .hasFindings();
    }

    @Test
    void anIntegratedGpuThatWasTurnedOffBesideACardIsNotMissed() {
        Probed.of(Probed.sketch("rtx-5090", 1).add(Catalogue.named("raphael"), 1))
                .then(Probed.rebooted(Probed.sketch("rtx-5090", 1), "second"))
                .hasLabels("!rocm.ready")
                .hasFindings();
    }

    @ParameterizedTest
    @ValueSource(strings = {"7", " 7\r\n", "07"})
    void theAnnotationSaysThatFewerAreRight(String value) {
        eight.then(seven)
                .then(seven.machine(), Probed.annotated("expected-gpus", value))
                .hasLabels("count.sm_90=7")
                .hasFindings();
    }

    @Test
    void anAnnotationThatHasBecomeTooLowWarns() {
        Policy asAdvised = Probed.annotated("expected-gpus", "7");

        Probed whole = eight.then(seven.machine(), asAdvised)
                .hasFindings()
                .then(Probed.identified("h100", 1, 2, 3, 4, 5, 6, 7, 8).machine(), asAdvised);

        assertThat(whole.hasFindings("AnnotationInvalid Warning").finding().message())
                .contains("fewer than the 8 GPUs");
    }

    @Test
    void theAnnotationShowsAShortfallOnAFirstBoot() {
        Policy nine = Probed.annotated("expected-gpus", "9");

        Probed first = Probed.of(seven.machine(), nine)
                .hasLabels("count=7", "arch=sm_90")
                .hasFindings("GpuLost Error");

        assertThat(first.status().summary().gpus()).isEqualTo("7/9");
        assertThat(first.then(seven.machine(), nine).status()).isEqualTo(first.status());
        first.then(seven).hasFindings();
        assertThat(Probed.of(new Sketch().machine(), nine)
                        .hasFindings("GpuLost Error")
                        .state())
                .isEqualTo("Unusable");
    }

    @Test
    void noShortfallIsFoundWhileTheBusCannotBeRead() {
        Sketch blind = Probed.denying(new Sketch(), "names", "/sys/bus/pci/devices");

        Probed.of(blind.machine(), Probed.annotated("expected-gpus", "8")).hasLabels("usable=unknown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"eight", "-1", "7.0", "7 8", "257", "99999999999"})
    void anAnnotationThatIsNoCountIsReportedAndChangesNothing(String value) {
        eight.then(seven.machine(), Probed.annotated("expected-gpus", value))
                .hasFindings("GpuLost Error", "AnnotationInvalid Warning");
    }

    @Test
    void aBareEntryThatSomeoneAddsToTheInventoryChangesNoLabel() throws IOException {
        Sketch apu = Probed.sketch("raphael", 1).rocm("6.4.1");
        Probed before = Probed.of(apu);
        var json = new ObjectMapper();
        JsonNode edited = json.valueToTree(before.status());
        edited.withArrayProperty("gpus")
                .addObject()
                .put("id", "pci:0000:09:00.0")
                .put("vendor", "amd")
                .put("usable", "True");

        assertThat(new Probed(json.treeToValue(edited, InventoryStatus.class))
                        .then(apu)
                        .labels())
                .isEqualTo(before.labels());
    }
}
