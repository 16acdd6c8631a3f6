package io.gpuinventory.probe.nvidia;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CudaToolkitsTest {
    private final Sketch sketch = Probed.sketch("l4", 1).nvidiaDriver("570.172.08", 12080);

    @Test
    void theNewestWhoseMajorTheDriverRunsIsSelected() {
        Stream.of("11.8", "12.10", "12.9", "13.0")
                .forEach(version ->
                        sketch.file("/usr/local/cuda-" + version + "/lib64/libnvrtc.so." + version + ".88", ""));

        assertThat(Probed.of(sketch)
                        .hasLabels("cuda.host-toolkit=12.10")
                        .hasFindings()
                        .status()
                        .nvidia()
                        .toolkits())
                .hasSize(4);
    }

    @Test
    void onlyNewerToolkitsAreAWarning() {
        Probed probed = Probed.of(sketch.file("/usr/local/cuda/lib64/libnvrtc.so.13.0.88", ""))
                .hasLabels("usable=true", "cuda.host-toolkit=none")
                .hasFindings("ToolkitNewerThanDriver Warning");

        assertThat(probed.finding().remedy()).endsWith("cuda-toolkit-12-8");
    }

    @Test
    void noToolkitIsNormal() {
        Probed.of(sketch).hasLabels("cuda.host-toolkit=none").hasFindings();
    }

    @Test
    void aToolkitBehindAbsoluteLinksIsListedOnceAndDecoysAreNot(@TempDir Path root) {
        String lib = "/usr/local/cuda-13.0/targets/x86_64-linux/lib/";
        DiskHost host = new DiskHost(root)
                .link("/usr/local/cuda", "/etc/alternatives/cuda")
                .link("/etc/alternatives/cuda", "/usr/local/cuda-13.0")
                .file(lib + "libnvrtc.so.13.0.88", "")
                .link(lib + "libnvrtc.so.13", "libnvrtc.so.13.0.88")
                .file(lib + "libnvrtc.alt.so.14.0.1", "")
                .file(lib + "libnvrtc-builtins.so.14.0", "")
                .file("/opt/mine/lib/libnvrtc.so.12.4.127", "");

        assertThat(CudaToolkits.find(new Attributes(new RootedFiles(host.root())), List.of("/opt/mine")))
                .containsExactly(
                        new CudaToolkit("12.4", "/opt/mine", false),
                        new CudaToolkit("13.0", "/usr/local/cuda-13.0", false));
    }
}
