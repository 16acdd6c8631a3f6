package io.gpuinventory.api.labels;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelValuesTest {
    @ParameterizedTest
    @CsvSource({
        "NVIDIA H100 80GB HBM3,NVIDIA-H100-80GB-HBM3",
        "AMD Instinct MI250X / MI250,AMD-Instinct-MI250X-MI250",
        "NVIDIA TITAN X (Pascal),NVIDIA-TITAN-X-Pascal",
        "sm_90,sm_90",
        "' (?) ',",
        "'',"
    })
    void namesBecomeValues(String text, String value) {
        assertThat(LabelValues.from(text).orElse(null)).isEqualTo(value);
    }

    @Test
    void longNamesThatStartAlikeStayApart() {
        assertThat(LabelValues.from("x".repeat(89) + "a").orElseThrow())
                .hasSize(63)
                .isNotEqualTo(LabelValues.from("x".repeat(89) + "b").orElseThrow());
    }

    @Test
    void anyTextGivesAValidValueOrNone() {
        var random = new Random(2);
        for (int i = 0; i < 5000; i++) {
            String text = random.ints(random.nextInt(120), 0, 12)
                    .mapToObj(index -> "aZ9._- /\n\0é~".substring(index, index + 1))
                    .collect(joining());
            Optional<String> value = LabelValues.from(text);

            assertThat(value.isPresent()).isEqualTo(text.matches("(?s).*[aZ9].*"));
            value.ifPresent(
                    valid -> assertThat(valid).hasSizeLessThan(64).matches("[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?"));
        }
    }
}
