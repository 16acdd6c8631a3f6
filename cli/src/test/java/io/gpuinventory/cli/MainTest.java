package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    @Test
    void completionOffersEveryCommandAndItsFlags() {
        String script = Cli.run("completion").succeeded();
        Function<String, String> offers = words -> Shell.run(
                        new ProcessBuilder("bash"),
                        script + "\nCOMP_LINE='" + words
                                + "'; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_gpu-inventory; echo ${COMPREPLY[@]}")
                .succeeded()
                .strip();

        assertThat(offers.apply("gpu-inventory pr")).isEqualTo("probe prune");
        assertThat(offers.apply("gpu-inventory labeller --nf")).isEqualTo("--nfd-feature-file");
    }

    @Test
    void everyCommandTellsTheVersion() {
        assertThat(Cli.run("--version").succeeded())
                .startsWith("gpu-inventory ")
                .isEqualTo(Cli.run("plan", "--version").succeeded());
    }

    @Test
    void probeGivesTheVendorsLabelsOnlyWhenAsked(@TempDir Path root) {
        new DiskHost(root).with(Probed.sketch("mi210", 1));

        assertThat(Cli.run("probe", "--host-root", root, "-o", "labels").succeeded())
                .doesNotContain("amd.com");
        assertThat(Cli.run("probe", "--host-root", root, "-o", "labels", "--compat", "nvidia,amd")
                        .succeeded()
                        .lines())
                .isSorted()
                .contains("amd.com/gpu.cu-count=104");
        Cli.failsInOneLine(Cli.run("probe", "--compat", "intel"), 2, "intel");
    }
}
