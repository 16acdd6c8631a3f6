package io.gpuinventory.e2e;

import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Collects a benchmark's figures, on stdout and in target/benchmark.txt. */
final class Figures {
    static final int PROFILES = 200;

    private Figures() {}

    /** Each differs, and matches between one and all of the benchmark's four kinds of node. */
    static String profileSpec(int index) {
        return "{builtFor: ["
                + List.of("sm_80, sm_90", "sm_90", "sm_80", "sm_89").get(index % 4) + "], minMemory: "
                + (index % 50 + 1) + "G, minCount: " + (index / 50 + 1) + "}";
    }

    static void report(String name, double value, String unit) throws IOException {
        String line = String.format(Locale.ROOT, "%-78s %9.2f %s%n", name, value, unit);
        System.out.print("FIGURE " + line);
        Files.writeString(Path.of("target/benchmark.txt"), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    static double percentile(List<Double> values, int percent) {
        return values.stream().sorted().toList().get((int) Math.ceil(values.size() * percent / 100.0) - 1);
    }

    /** Eight MI300X in CPX mode, so 64 KFD nodes, among 300 PCI devices that lie behind links as in real sysfs. */
    static DiskHost largeAmdHost(Path root) throws IOException {
        Sketch sketch = Probed.sketch("mi300x", 8, "cpx")
                .rocm("6.4.1")
                .file(
                        "/proc/cpuinfo",
                        ("processor\t: 0\nflags\t\t: " + "some_flag ".repeat(150) + "avx2 fma\n\n").repeat(224));
        IntStream.range(0, 292)
                .forEach(i -> sketch.pciDevice(
                        "0000:%02x:%02x.0".formatted(0x80 + i / 32, i % 32), 0x8086, "1234", "pcieport"));
        var host = new DiskHost(root).with(sketch);
        for (String address : sketch.files().folders().get("/sys/bus/pci/devices")) {
            String real = "devices/pci0000:00/0000:00:01.0/" + address;
            Files.createDirectories(host.at("/sys/" + real).getParent());
            Files.move(host.at("/sys/bus/pci/devices/" + address), host.at("/sys/" + real));
            host.link("/sys/bus/pci/devices/" + address, "../../../" + real);
        }
        return host;
    }

    static DiskHost nvidiaHost(Path root) {
        var host = new DiskHost(root);
        var driver = new StandInDriver(host);
        IntStream.rangeClosed(1, 8).forEach(driver::h200);
        return host;
    }
}
