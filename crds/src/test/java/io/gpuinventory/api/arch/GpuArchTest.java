package io.gpuinventory.api.arch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuArchTest {
    @ParameterizedTest
    @CsvSource({
        "sm_90,sm_90,hopper",
        "' SM90 ',sm_90,hopper",
        "9.0,sm_90,hopper",
        "sm_100,sm_100,blackwell",
        "10.7,sm_107,rubin",
        "8.9,sm_89,ada-lovelace",
        "7.5,sm_75,turing",
        "GFX90A,gfx90a,cdna2",
        "gfx1036,gfx1036,rdna2",
        "gfx803,gfx803,gcn",
        "gfx1300,gfx1300,"
    })
    void spellingsGiveOneName(String text, String name, String family) {
        GpuArch arch = GpuArch.parse(text).orElseThrow();

        assertThat(arch).hasToString(name);
        assertThat(arch.family().orElse(null)).isEqualTo(family);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "90", "sm_", "sm_9", "sm_09", "9.10", "gfx", "gfx90", "gfx90g", "hopper"})
    void nonsenseIsNoArchitecture(String text) {
        assertThat(GpuArch.parse(text)).isEmpty();
    }

    @Test
    void theSteppingOfATargetVersionIsHex() {
        assertThat(Stream.of(90010, 90012, 110003, 0, 90099, -1)
                        .map(version ->
                                Gfx.ofTargetVersion(version).map(Gfx::toString).orElse("none")))
                .containsExactly("gfx90a", "gfx90c", "gfx1103", "none", "none", "none");
    }

    @Test
    void whateverParsesReadsBackFromItsName() {
        var random = new Random(1);
        List<GpuArch> parsed = Stream.generate(() -> List.of("sm_", "gfx", "").get(random.nextInt(3))
                        + Integer.toString(random.nextInt(1400), random.nextBoolean() ? 10 : 16))
                .limit(5000)
                .flatMap(text -> GpuArch.parse(text).stream())
                .toList();

        assertThat(parsed)
                .hasSizeGreaterThan(500)
                .allSatisfy(arch -> assertThat(GpuArch.parse(arch.toString())).contains(arch));
    }
}
