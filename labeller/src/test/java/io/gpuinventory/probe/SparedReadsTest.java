package io.gpuinventory.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.host.RootedFiles;
import io.gpuinventory.probe.pci.Fingerprinter;
import io.gpuinventory.probe.pci.PciBus;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the probes remember so as not to read it again never outlasts its stated time. */
class SparedReadsTest {
    private static final String OTHER_DEVICE = "/sys/bus/pci/devices/0000:50:00.0";

    private DiskHost host;

    @BeforeEach
    void makeHost(@TempDir Path root) {
        host = new DiskHost(root).with(Probed.sketch("mi210", 2));
    }

    @Test
    void afterAnyChangeTheFingerprintIsThatOfAProbeThatRemembersNothing() {
        List<String> paths = List.of(
                "/dev/kfd",
                "/dev/dri/renderD128",
                "/dev/dri/renderD140",
                "/dev/nvidiactl",
                "/dev/nvidia-uvm",
                "/sys/bus/pci/devices/0000:01:00.0/uevent",
                "/sys/class/kfd/kfd/topology/generation_id",
                "/sys/class/kfd/kfd/topology/nodes/9",
                "/sys/module/nvidia/version",
                "/proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0",
                "/usr/lib64/libcuda.so.1");
        List<VendorProbe> running = Probes.of(host.machine(), null).vendors();
        var random = new Random(1);
        for (int step = 0; step < 100; step++) {
            String path = paths.get(random.nextInt(paths.size()));
            switch (random.nextInt(3)) {
                case 0 -> host.without(path);
                case 1 -> host.file(path, "DRIVER=" + step);
                default -> host.file(path, "").mode(path, 0600 + random.nextInt(64));
            }

            assertThat(fingerprints(running))
                    .as("step %d, %s", step, path)
                    .isEqualTo(fingerprints(Probes.of(host.machine(), null).vendors()));
        }
    }

    @Test
    void atRestTheFingerprintIsTakenAnewOnceAMinute() {
        var taken = new AtomicInteger();
        var fingerprinter =
                new Fingerprinter(host.machine().files(), new PciBus(Vendor.AMD), (files, gpus) -> taken.addAndGet(1));

        Stream.generate(fingerprinter::take).limit(61).forEach(fingerprint -> {});

        assertThat(taken).hasValue(2);
    }

    @Test
    void aGpuInAnotherDevicesPlaceIsCountedWithinTenProbes() {
        var bus = new PciBus(Vendor.AMD);
        host.file(OTHER_DEVICE + "/vendor", "0x8086");
        assertThat(gpus(bus)).isEqualTo(2);

        host.file(OTHER_DEVICE + "/vendor", "0x1002")
                .file(OTHER_DEVICE + "/class", "0x030000")
                .file(OTHER_DEVICE + "/device", "0x740f");

        assertThat(Stream.generate(() -> gpus(bus)).limit(10)).endsWith(3);
    }

    @Test
    void coresAreCountedAgainAfterABootAndWithinTenProbes() {
        var probe = new HostProbe();
        assertThat(cores(probe, 2, "first boot")).isEqualTo(2);
        assertThat(cores(probe, 4, "second boot")).isEqualTo(4);
        assertThat(Stream.generate(() -> cores(probe, 8, "second boot")).limit(10))
                .endsWith(8);
    }

    private Integer cores(HostProbe probe, int online, String bootId) {
        host.file("/proc/cpuinfo", "processor : 0\n".repeat(online)).file("/proc/sys/kernel/random/boot_id", bootId);
        return probe.probe(new RootedFiles(host.root())).host().logicalCores();
    }

    private int gpus(PciBus bus) {
        return bus.scan(new RootedFiles(host.root())).gpus().size();
    }

    private static List<Object> fingerprints(List<VendorProbe> probes) {
        return probes.stream().map(VendorProbe::fingerprint).toList();
    }
}
