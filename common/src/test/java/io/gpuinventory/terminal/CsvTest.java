package io.gpuinventory.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "NVIDIA H100|NVIDIA H100",
                "=1+1|'=1+1",
                "` \t@SUM(A1)`|'@SUM(A1)",
                "-2|'-2",
                "0000:06:00.0|'0000:06:00.0",
                "580.10|'580.10",
                "a,b|\"a,b\"",
                "a\"b|\"a\"\"b\"",
                "a;=1|\"a;'=1\"",
                "`a\n=1`|a =1"
            })
    void textStaysText(String text, String cell) {
        assertThat(Csv.of(List.of("a", "b", "c"), List.of(Screen.row(text, 81559, null))))
                .isEqualTo("a,b,c\r\n" + cell + ",81559,\r\n");
    }
}
