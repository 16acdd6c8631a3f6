package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.capture.CaptureFile;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureCommandTest {
    private static final Path VERSION_1 = Path.of("src/test/resources/capture-v1.json");

    @TempDir
    Path root;

    @TempDir
    Path out;

    @Test
    void aCaptureReplaysExactlyWithItsFlagsAndFaults() throws IOException {
        var host = new DiskHost(root)
                .with(Probed.sketch("raphael", 1).rocm("6.4.1").without("/proc"))
                .mode("/dev/kfd", 0600)
                .fifo("/proc/meminfo");
        new StandInDriver(host).h200(5).h200(6).set("crash", "cuInit");
        List<Object> flags = List.of("--host-root", root, "--workload-user", "4242:4242");

        Path capture = Files.writeString(
                out.resolve("capture.json"), Cli.run("capture", flags).succeeded());

        assertThat(Cli.run("probe", "--from-capture", capture).succeeded())
                .isEqualTo(Cli.run("probe", flags).succeeded())
                .contains("RenderAccessDenied", "crashed in cuInit", "/proc/meminfo");
    }

    @Test
    void serialsAndHostNamesAreMaskedAndStillJoin() throws IOException {
        Sketch sketch = Probed.sketch("mi300x", 2)
                .file("/proc/sys/kernel/hostname", "vault-7\n")
                .file("/proc/cpuinfo", "processor : 0\nSerial : 10000000badc0ffe\n")
                .file("/proc/sys/kernel/random/boot_id", "badc0ffe-1111-2222-3333-444444444444\n")
                .file("/usr/lib64/libsecret-project.so", "");
        sketch.files()
                .texts()
                .replaceAll((path, text) -> text.replace(
                        "hive_id 1",
                        "hive_id 17777777777777777777\nunique_id 1888888888" + path.replaceAll("\\D", "")));
        var host = new DiskHost(root).with(sketch);
        new StandInDriver(host).h200(5).set("fail.cuDeviceGetPCIBusId", 801);
        host.file(
                "/proc/driver/nvidia/version",
                "NVRM version: Kernel Module  580.178.04  Release Build  (root@vault-7)\n");

        String capture = Cli.run("capture", "--host-root", root).succeeded();

        assertThat(capture).doesNotContain("vault-7", "badc0ffe", "abcdef12", "7777777777", "888888888", "secret");
        assertThat(Cli.run("probe", "--from-capture", Files.writeString(out.resolve("c"), capture))
                        .succeeded())
                .containsPattern("xgmi(?s).*xgmi.*sm_90 +132");
    }

    @Test
    void aCaptureOfTheFirstReleaseStillOpens() {
        assertThat(Cli.run("probe", "--from-capture", VERSION_1).succeeded())
                .containsPattern("0000:05:00.0 +NVIDIA H200 +sm_90 +132 +140.4 GiB +139.8 GiB .* yes")
                .containsPattern("0000:01:00.0 +AMD Radeon Graphics +gfx1036 .* yes")
                .contains("group 109", "/proc/meminfo is not a regular file");
    }

    @Test
    void aBadCaptureNamesItsFault() throws IOException {
        String good = Files.readString(VERSION_1);

        refused(good.substring(0, good.length() / 2), "is truncated at line");
        refused("", "is empty");
        refused("{\"version\": NaN}", "Non-standard token 'NaN'\n");
        refused("GPU  PRODUCT", "is not valid JSON at line 1");
        refused("{\"kind\": \"GpuInventory\"}", "is not a capture");
        refused(good.replace("\"version\": 1", "\"version\": 2"), "upgrade gpu-inventory");
        refused(good.replace("\"folders\"", "\"f\""), "files > folders");
        refused(good.replace("\"code\": 0", "\"code\": null"), "code");
        refused(good + " ".repeat(CaptureFile.MAX_BYTES), "is larger than 4 MiB");
        Cli.failsInOneLine(
                Cli.run(
                        "probe",
                        "--from-capture",
                        new DiskHost(root).fifo("/pipe").at("/pipe")),
                1,
                "is not a regular file");
    }

    private void refused(String text, String why) throws IOException {
        Cli.failsInOneLine(
                Cli.run("probe", "--from-capture", Files.writeString(out.resolve("bad.json"), text)), 1, why);
    }

    @Test
    void healthFindingsReplayWithoutSerialsProcessNamesOrOtherLinesOfTheLog() throws IOException {
        String card = "/sys/bus/pci/devices/0000:01:00.0";
        var host = new DiskHost(root)
                .with(Probed.sketch("mi210", 1)
                        .file(card + "/serial_number", "692251001124\n")
                        .file(card + "/unique_id", "a1b2c3d4e5f60718\n")
                        .file(card + "/ras/event_state", "Fatal Error: count:1, last_seqno:3\n"));
        new StandInDriver(host)
                .h200(5)
                .h200(6)
                .set("serial.0", "1654223001234")
                .set("ecc.1", 2)
                .set("clocks.1", 0x48);
        host.file(
                "/var/log/records",
                new Kmsg()
                        .records(
                                "usb 1-1: SerialNumber: secret",
                                "NVRM: GPU Board Serial Number: 1654223001234",
                                "NVRM: Xid (PCI:0000:05:00): 119, pid=4242, name=secret, Timeout",
                                "NVRM: Xid (PCI:0000:06:00): 13, pid=4242, name=secret, x",
                                Kmsg.AMD + "GPU reset(1) failed for secret"));
        List<Object> flags = List.of("--host-root", root, "--kernel-log", host.at("/var/log/records"));

        String capture = Cli.run("capture", flags).succeeded();

        assertThat(capture)
                .doesNotContain("secret", "pid=", "692251001124", "1654223001234", "a1b2c3d4", "usb", "): 13");
        String live = Cli.run("probe", flags).succeeded();
        assertThat(live)
                .contains(
                        "Xid 119",
                        "serial 1654223001234",
                        "a reset of the GPU failed",
                        "RAS event",
                        "uncorrected memory errors",
                        "Seen once",
                        "too hot");
        assertThat(Cli.run("probe", "--from-capture", Files.writeString(out.resolve("c"), capture))
                        .succeeded()
                        .replaceAll("The card: .*", ""))
                .isEqualTo(live.replaceAll("The card: .*", ""));
        assertThat(Cli.run(
                                "probe",
                                "--host-root",
                                host.file("/dev/kmsg", Files.readString(host.at("/var/log/records")))
                                        .root(),
                                "--kernel-log",
                                " None")
                        .succeeded())
                .doesNotContain("ResetRequired")
                .contains("RAS event");
    }
}
