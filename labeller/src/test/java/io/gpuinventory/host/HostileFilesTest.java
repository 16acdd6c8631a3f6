package io.gpuinventory.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostileFilesTest {
    private static final String PROPERTIES = "/sys/class/kfd/kfd/topology/nodes/1/properties";

    @TempDir
    Path outer;

    DiskHost host;

    @BeforeEach
    void makeHost() {
        host = new DiskHost(outer.resolve("root")).with(Probed.sketch("mi210", 1));
    }

    @Test
    void aLinkLoop() {
        failsWith(
                host.link(PROPERTIES, "other").link(PROPERTIES.replace("properties", "other"), PROPERTIES),
                "symbolic link loop");
    }

    @Test
    void aLinkOutOfTheHostRootIsNotFollowed() throws IOException {
        Files.move(host.at(PROPERTIES), outer.resolve("secret"));

        failsWith(host.link(PROPERTIES, "../".repeat(8) + "secret"), "leads out of the host root");
        assertThat(new RootedFiles(host.link("/absolute", outer + "/secret").root()).text("/absolute"))
                .isEmpty();
    }

    @Test
    void aLinkThatClimbsTooFarResolvesAsTheKernelWould() {
        assertThat(new RootedFiles(host.file("/usr/lib/x", "found")
                                .link("/lib", "../../usr/lib")
                                .root())
                        .text("/lib/x"))
                .contains("found");
    }

    @Test
    void aFifo() {
        failsWith(host.fifo(PROPERTIES), "is not a regular file");
    }

    @Test
    void aHugeFile() throws IOException {
        try (var file = new RandomAccessFile(host.at(PROPERTIES).toFile(), "rw")) {
            file.setLength(8L << 30);
        }

        failsWith(host, "is larger than 64 KiB");
    }

    @Test
    void aMalformedFile() {
        failsWith(host.file(PROPERTIES, "simd_count many\n"), "has no number for simd_count");
    }

    @Test
    void aFileThatIsOnlyGoodToHaveCostsOnlyItsField() {
        Probed probed = Probed.of(host.fifo("/sys/bus/pci/devices/0000:01:00.0/product_name"))
                .hasLabels("usable=true")
                .hasFindings("ProbeFailed Info");

        assertThat(probed.finding().message()).endsWith("product_name is not a regular file");
    }

    private static void failsWith(DiskHost host, String cause) {
        assertThat(Probed.of(host)
                        .hasLabels("usable=unknown", "arch=gfx90a")
                        .hasFindings("ProbeFailed Warning")
                        .finding()
                        .message())
                .contains("nodes/1/", cause);
    }
}
