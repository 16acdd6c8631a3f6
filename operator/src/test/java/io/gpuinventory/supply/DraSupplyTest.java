package io.gpuinventory.supply;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.DeviceRef;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DraSupplyTest {
    private static final String GOOD = "0000:01:00.0";
    private static final String BAD = "0000:0a:00.0";
    private static final String ONE_OF_TWO = "gpus: [" + Cluster.gpus("sm_90", 1, 81559, "pciAddress: '" + GOOD + "'")
            + ", {id: bad, vendor: nvidia, pciAddress: '" + BAD + "', usable: 'False'}]";

    @ParameterizedTest
    @CsvSource({
        "0000:01:00.0,1",
        "00000000:01:00.0,1",
        "01:00.0,1",
        "00000000:0A:00.0,0",
        "0000:0a:00.0,0",
        "0000:ff:00.0,0"
    })
    void aDeviceIsFreeOnlyIfItsOwnGpuIsUsableHoweverTheAddressIsSpelled(String address, long free) {
        TestLedger books = books(ONE_OF_TWO, 0);
        books.ledger.slice("s", Cluster.slice("a", 1, 1, address));

        assertThat(books.onlyPool().freeDevices()).isEqualTo(free);
    }

    @ParameterizedTest
    @CsvSource({"34,1", "35,0"})
    void aPoolThatLacksSlicesCountsOnlyWhereTheSchedulerUsesIt(int kubernetes, long free) {
        TestLedger books = books(ONE_OF_TWO, 0);
        books.ledger.kubernetes(kubernetes);
        books.ledger.slice("s", Cluster.slice("a", 1, 2, GOOD));

        assertThat(books.onlyPool().freeDevices()).isEqualTo(free);
    }

    @Test
    void gpusThatAPluginAndDraBothOfferCountOnceAndAreHeldByEither() {
        TestLedger books =
                books("gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]", 2).profile("p", "");
        books.ledger.slice("s", Cluster.slice("a", 1, 1, GOOD, BAD));
        books.ledger.claim(
                "c",
                new ClaimView(
                        List.of(new ClaimView.Use(new DeviceRef(DraDriver.NVIDIA, "a", "gpu-0"), null)), Set.of()));

        assertThat(books.onlyPool())
                .extracting(PoolStatus::freeDevices, PoolStatus::totalDevices)
                .containsExactly(1L, 2L);
        assertThat(books.status("p").freeDevices()).isOne();
    }

    @Test
    void aRuleStaysWhileTheDriverRestartsAndWithoutAnInventoryButNotOnceItsNameIsAnothers() {
        TestLedger books = books(ONE_OF_TWO, 0);
        books.ledger.slice("s", Cluster.slice("a", 1, 1, GOOD, BAD));
        String name = List.copyOf(books.settle().rules).get(0);
        books.ledger.storedRule(name, books.ledger.rule(name).orElseThrow());
        Supplier<Boolean> wanted = () -> {
            books.settle();
            return books.ledger.rule(name).isPresent();
        };

        books.ledger.slice("s", null);
        assertThat(wanted.get()).isTrue();
        books.ledger.inventory("a", null);
        assertThat(wanted.get()).isTrue();
        books.ledger.inventory("a", Cluster.inventory(ONE_OF_TWO));
        books.ledger.slice("s", Cluster.slice("a", 2, 1, BAD, GOOD));
        assertThat(wanted.get()).isFalse();
    }

    @Test
    void aGpuThatCouldNotBeJudgedGetsNoRule() {
        TestLedger books = books(ONE_OF_TWO.replace("'False'", "Unknown"), 0);
        books.ledger.slice("s", Cluster.slice("a", 1, 1, GOOD, BAD));

        assertThat(books.settle().rules).isEmpty();
        assertThat(books.onlyPool().freeDevices()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "abcd,gfx1100,True,'builtFor: [gfx1100]',true",
        "abcd,gfx1201,True,'builtFor: [gfx1100]',false",
        "744c,gfx1201,False,'builtFor: [gfx1100]',true",
        "164e,gfx1036,False,'',false",
        "164e,gfx1036,True,'',true",
        "164e,gfx1036,True,'minMemory: 1G',false"
    })
    void amdsIdsComeFromTheTableAndFromTheFleet(String id, String arch, String usable, String spec, boolean selected) {
        TestLedger books = books(
                        "gpus: [{id: x, vendor: amd, deviceId: '%s', arch: %s, usable: '%s'}]"
                                .formatted(id, arch, usable),
                        0)
                .profile("p", spec);
        books.settle();

        assertThat(books.ledger
                        .deviceSelector("p", ProfileInput.of(Cluster.parse("{" + spec + "}", ProfileSpec.class)))
                        .orElseThrow()
                        .contains("0x" + id))
                .isEqualTo(selected);
    }

    private static TestLedger books(String inventory, int allocatable) {
        return new TestLedger(
                new MarkPolicy(false, null, false, true),
                Cluster.join(Cluster.node("a", "nvidia.com/gpu", allocatable), inventory));
    }
}
