package io.gpuinventory.api.arch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemorySizeTest {
    @ParameterizedTest
    @CsvSource({
        "40G,40000000000",
        "40 gb,40000000000",
        "80Gi,85899345920",
        "1.5GiB,1610612736",
        "512Mi,536870912",
        "40,",
        "-1G,",
        "forty,"
    })
    void memoryNeedsAUnit(String text, Long bytes) {
        assertThat(MemorySize.parse(text).orElse(null)).isEqualTo(bytes);
    }
}
