package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Capabilities;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanCommandTest {
    @Test
    void everyPlannedLabelIsOneThatTheRealMachineGets(@TempDir Path root) {
        new StandInDriver(new DiskHost(root)).h200(1).h200(2).set("link.0.0", 1).set("link.1.0", 1);

        assertThat(Cli.run("probe", "--host-root", root, "-o", "labels")
                        .succeeded()
                        .lines())
                .containsAll(plan("--model", "h200", "--count", 2, "-o", "labels")
                        .lines()
                        .toList());
    }

    @Test
    void nothingIsPromisedOfSoftware() {
        assertThat(plan("--model", "h100", "-o", "labels") + plan("--model", "mi300x", "-o", "labels"))
                .contains("usable=true")
                .doesNotContain("driver", "host-", "render", "cuda.version");
    }

    @Test
    void theRtx5090HasItsWholeEnvelope() throws IOException {
        JsonNode capabilities = new ObjectMapper()
                .readTree(plan("--model", "RTX 5090", "-o", "json"))
                .at("/status/gpus/0/capabilities");

        assertThat(capabilities).hasSize(Capabilities.class.getRecordComponents().length);
        assertThat(capabilities.get("memoryBytesPerSecond").asLong()).isEqualTo(1_792_128_000_000L);
        assertThat(capabilities.get("peakOpsPerSecond").asLong()).isEqualTo(52_376_320_000_000L);
    }

    @Test
    void memoryAndPartitionsCanBeGiven() {
        assertThat(plan("--model", "NVIDIA GeForce RTX 5090", "--memory", "16Gi", "-o", "labels"))
                .contains("/memory-mib=16384");
        assertThat(plan("--model", "a100-80GB", "--partition", "1G.10GB", "-o", "labels"))
                .contains("/memory-mib=9728", "partitioning=mig");
        assertThat(plan("--model", "raphael", "--allow-arch", "gfx1036", "-o", "labels"))
                .contains("usable=true")
                .doesNotContain("memory");
    }

    @Test
    void everyModelOfTheListCanBePlannedAsItIsNamed() {
        assertThat(Catalogue.models()).allSatisfy(model -> {
            assertThat(plan("--list")).contains(model.name());
            assertThat(plan("--model", model.product()))
                    .contains(model.product(), model.arch().toString());
            model.partitions()
                    .forEach(partition -> assertThat(plan("--model", model.name(), "--partition", partition.profile()))
                            .contains(partition.count() + " x " + partition.profile()));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --count 2                             | Give --model
            --model a100                          | ambiguous: choose from a100-40gb, a100-80gb
            --model voodoo                        | not in the catalogue
            --model l4 --count 0                  | from 1 to 64
            --model l4 --memory 16                | such as 16Gi
            --model l4 --partition 1g.10gb        | it has none
            --model h100 --partition 1g.5gb       | it has 1g.10gb
            """)
    void aWrongPlanSaysWhatToWrite(String flags, String message) {
        Cli.failsInOneLine(Cli.run("plan", List.of(flags.split(" "))), 2, message);
    }

    private static String plan(Object... flags) {
        return Cli.run("plan", List.of(flags)).succeeded();
    }
}
