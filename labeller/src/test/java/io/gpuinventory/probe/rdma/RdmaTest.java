package io.gpuinventory.probe.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.capture.Capture;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.Machine;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import io.gpuinventory.testing.RealHosts;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RdmaTest {
    private static final String MELLANOX = "0x15b3";

    @TempDir
    Path root;

    private DiskHost host;
    private RdmaHost rdma;
    private Policy policy = Probed.LENIENT;
    private Probed probed = new Probed(null);

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root).with(Probed.sketch("mi300x", 1));
        rdma = new RdmaHost(host);
    }

    @ParameterizedTest
    @CsvSource({
        "ib-h100,9,rdma=infiniband rdma.ports=8 rdma.gbps=400",
        "ib-procfs,4,rdma=other rdma.ports=1 rdma.gbps=100",
        "ib-node-exporter,3,rdma=infiniband rdma.ports=2 rdma.gbps=40"
    })
    void aRealMachineGivesItsAnswers(String machine, int activePorts, String labels) {
        Map<String, String> without = look().labels();
        new RealHosts(root).unpack(machine);

        look().hasLabels(labels.split(" ")).hasFindings();

        assertThat(probed.status().rdma().ports()).hasSize(activePorts).allMatch(RdmaPort::active);
        assertThat(probed.labels()).containsAllEntriesOf(without).hasSize(without.size() + 3);
    }

    @Test
    void aHostWithoutRdmaOrWithoutGpusSaysNothingOfIt() {
        assertThat(look().hasLabels("!rdma", "!rdma.ports", "!nvlink.domain")
                        .status()
                        .rdma())
                .isNull();
        assertThat(Probed.of(RdmaHost.infiniband(new Sketch(), 2)).labels())
                .containsOnlyKeys("usable", "present", "count");
    }

    @Test
    void theFabricIsRememberedWhilePortsAreDownAndNoGpuSuffers() {
        rdma.infiniband(8).device("mlx5_bond_0", RdmaHost.address(9), MELLANOX, "Ethernet", 200);
        look();

        rdma.down("mlx5_1").up("mlx5_2", 200);
        look().hasLabels("rdma.ports=6", "healthy=false", "usable=true", "state=Ready")
                .hasFindings("RdmaPortDegraded Warning");
        assertThat(probed.finding().message()).contains("mlx5_1 (0000:41:00.0/1) is Down", "is at 200 Gb/s");
        assertThat(probed.finding().action()).isNull();

        IntStream.range(0, 8).forEach(index -> rdma.down("mlx5_" + index));
        host.file("/proc/sys/kernel/random/boot_id", "second");
        look().hasLabels("rdma=infiniband", "rdma.ports=0", "rdma.gbps=400");
        assertThat(probed.finding().message()).contains("0 of 8", "and 5 more");

        rdma.infiniband(8).down("mlx5_bond_0");
        look().hasLabels("rdma.ports=8", "healthy=true").hasFindings();
    }

    @Test
    void aPortThatWasNeverUpIsNoFinding() {
        rdma.infiniband(2).down("mlx5_1");

        look().hasLabels("rdma.ports=1").hasFindings();
        rdma.without("mlx5_1");
        assertThat(look().hasFindings().status().rdma().ports()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0000:41:00.0/1", "41:00.0", " MLX5_1 ;\r\n"})
    void aPortThatWasUnpluggedOnPurposeIsForgotten(String entry) {
        rdma.infiniband(3);
        look();
        rdma.without("mlx5_1");
        assertThat(look().finding().remedy()).endsWith("gpuinventory.io/ignore-rdma-ports=0000:41:00.0/1");

        policy = Probed.annotated("ignore-rdma-ports", entry);
        look();
        look().hasLabels("rdma.ports=2", "healthy=true").hasFindings();
        policy = Probed.annotated("ignore-rdma-ports", "mlx5_9");
        look().hasFindings("AnnotationInvalid Warning");
    }

    @Test
    void clearingFaultsLearnsTheRatesAnew() {
        rdma.infiniband(2);
        look();
        rdma.up("mlx5_0", 200).up("mlx5_1", 200);
        look().hasLabels("rdma.ports=0", "rdma.gbps=400");

        policy = Probed.annotated("clear-faults", "new switch");
        look().hasLabels("rdma.ports=2", "rdma.gbps=200").hasFindings();
        rdma.down("mlx5_0");
        policy = Probed.annotated("clear-faults", "an Xid");
        look().hasFindings("RdmaPortDegraded Warning");
    }

    @Test
    void aPortIsKnownByItsAddressAndOneThatHasMovedIsNoLoss() {
        rdma.infiniband(2);
        look();

        rdma.without("mlx5_0")
                .device("ibp64s0", RdmaHost.address(0), MELLANOX, "InfiniBand", 400)
                .down("ibp64s0");
        assertThat(look().finding().message()).contains("1 of 2", "ibp64s0 (0000:40:00.0/1) is Down");
        rdma.up("ibp64s0", 400).without("mlx5_1").device("mlx5_1", "0102:00:00.0", MELLANOX, "InfiniBand", 400);
        assertThat(look().hasFindings().status().rdma().ports()).hasSize(2);
    }

    @Test
    void twoPortsThatBecomeABondAreOnePort() {
        rdma.device("mlx5_0", "0000:40:00.0", MELLANOX, "Ethernet", 200)
                .device("mlx5_1", "0000:40:00.1", MELLANOX, "Ethernet", 200);
        look().hasLabels("rdma=roce", "rdma.ports=2");

        rdma.without("mlx5_0").without("mlx5_1").device("mlx5_bond_0", "0000:40:00.0", MELLANOX, "Ethernet", 200);
        rdma.device("mlx5_2", "0000:40:01.2", MELLANOX, "Ethernet", 200)
                .device("smi1", "0000:40:00.0", MELLANOX, "InfiniBand", 800);
        host.link(RdmaHost.CLASS + "mlx5_2/device/physfn", "../0000:40:00.1");
        look().hasLabels("rdma=roce", "rdma.ports=1").hasFindings();
    }

    @Test
    void aVirtualFunctionCountsOnlyWhereItsPhysicalOneIsNotSeen() {
        rdma.infiniband(1)
                .device("mlx5_1", "0000:40:00.2", MELLANOX, "InfiniBand", 400)
                .device("mlx5_2", "0000:40:00.3", MELLANOX, "InfiniBand", 400);
        Stream.of("mlx5_1", "mlx5_2")
                .forEach(name -> host.link(RdmaHost.CLASS + name + "/device/physfn", "../0000:40:00.0"));

        look().hasLabels("rdma.ports=1");
        rdma.without("mlx5_0");
        Probed.of(host).hasLabels("rdma.ports=2");
    }

    @Test
    void theCardThatManagesNvSwitchesIsSkippedWholeAndItsDataIsReadOnce() {
        IntStream.range(0, 4)
                .forEach(function ->
                        rdma.device("mlx5_" + function, "0000:40:00." + function, MELLANOX, "InfiniBand", 100));
        host.file(RdmaHost.CLASS + "mlx5_2/device/vpd", "\u0082PN MCX7 SN MT2427 SMDL=SW_MNG x");
        rdma.device("efa_0", "0000:50:00.0", "0x1d0f", "Unknown", 100);
        List<String> paths = new CopyOnWriteArrayList<>();
        Probes probes = Probes.of(intercepted(paths::add), null);

        IntStream.range(0, 40).forEach(any -> probes.rdma().probe());

        Probed.of(probes.all()).hasLabels("rdma=efa", "rdma.ports=1");
        assertThat(paths).filteredOn(path -> path.endsWith("/vpd")).hasSize(4);
        assertThat(paths).noneMatch(path -> path.matches(".*(counters|mlx5.*/(state|rate)).*"));
        Capture capture = Capture.take(host.machine(), null, Map.of());
        assertThat(capture.files().texts().toString()).doesNotContain("MT2427");
        assertThat(Probed.of(capture.machine(), policy).status().rdma())
                .isEqualTo(look().status().rdma());
    }

    @Test
    void aDeviceThatAPodHasTakenIsNotMissed() {
        rdma.infiniband(2);
        host.file("/sys/module/ib_core/parameters/netns_mode", "N\n")
                .file("/sys/bus/pci/drivers/mlx5_core/" + RdmaHost.address(1), "")
                .file("/sys/module/mlx5_ib/refcnt", "1");
        look();

        rdma.without("mlx5_1");
        look().hasLabels("rdma.ports=2").hasFindings();
        host.without("/sys/module/mlx5_ib");
        look().hasLabels("rdma.ports=1");
    }

    @Test
    void anUnloadedDriverIsAFaultAndFilesThatWereNotCapturedAreNot() {
        rdma.infiniband(2);
        Probed before = look();

        before.then(Probed.sketch("l4", 1).without("/sys/class")).hasLabels("rdma.ports=2");
        host.without("/sys/class/infiniband");
        look().hasLabels("rdma=infiniband", "rdma.ports=0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/mlx5_1/ports/1/state",
                "/mlx5_1/ports/1/rate",
                "/mlx5_1/ports/1/link_layer",
                "/mlx5_1/ports",
                "/mlx5_1/device",
                "/mlx5_1/device/vpd",
                "/infiniband"
            })
    void aReadThatFailsChangesNoLabel(String ending) {
        rdma.infiniband(3);
        Map<String, String> labels = look().labels();

        Probed after = probed.then(
                intercepted(path -> {
                    if (path.endsWith(ending)) {
                        throw new UnreadableException(
                                UnreadableException.Kind.FAILED, "cannot read " + path + ": Invalid argument");
                    }
                }),
                policy);

        assertThat(after.labels()).isEqualTo(labels);
        assertThat(after.status().findings()).noneMatch(Finding::troubling);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aReadThatBlocksCostsOnlyItsPortAndPilesNothingUp() {
        rdma.infiniband(3);
        look();
        var lock = new CompletableFuture<Void>();
        var waiting = new AtomicInteger();
        Probes probes = Probes.of(
                intercepted(path -> {
                    if (path.endsWith("/mlx5_0/ports/1/rate")) {
                        waiting.incrementAndGet();
                        lock.join();
                    }
                }),
                null);

        probed = probed.then(probes.all(), policy)
                .hasLabels("rdma.ports=3", "healthy=true")
                .hasFindings("ProbeFailed Info");
        rdma.down("mlx5_2");
        probed.then(probes.all(), policy).hasLabels("rdma.ports=2", "usable=true");

        assertThat(waiting).hasValue(1);
        lock.complete(null);
        await().untilAsserted(() -> probed.then(probes.all(), policy).hasFindings("RdmaPortDegraded Warning"));
    }

    @Test
    void whateverThePortsDoTheLabelCountsThoseThatAreUpAtFullRate() {
        var random = new Random(26);
        Sketch sketch = RdmaHost.infiniband(Probed.sketch("mi300x", 1), 8);
        probed = Probed.of(sketch);
        for (int round = 0; round < 100; round++) {
            int whole = 0;
            for (int index = 0; index < 8; index++) {
                int state = random.nextInt(3) == 0 ? 1 + random.nextInt(3) : 4;
                int rate = random.nextInt(4) == 0 ? 100 << random.nextInt(2) : 400;
                String port = RdmaHost.CLASS + "mlx5_" + index + "/ports/1/";
                sketch.file(port + "state", state + ": ANY").file(port + "rate", rate + " Gb/sec (4X)");
                whole += state == 4 && rate == 400 ? 1 : 0;
            }
            probed = probed.then(sketch)
                    .hasLabels("rdma.ports=" + whole, "rdma.gbps=400", "usable=true", "healthy=" + (whole == 8));
        }
    }

    @Test
    void anInventoryWithThirtyTwoPortsAndEightGpusStaysSmall() throws IOException {
        host.with(Probed.sketch("mi300x", 8, "cpx"));
        rdma.infiniband(32);
        look();
        for (int round = 0; round < 11; round++) {
            rdma.infiniband(32);
            look();
            IntStream.range(0, 32).forEach(index -> rdma.down("mlx5_" + index));
            look();
        }

        assertThat(new ObjectMapper().writeValueAsBytes(probed.status()).length).isLessThan(24 * 1024);
    }

    @Test
    void anNvLinkDomainIsKeptUntilTheFabricNamesAnother() {
        Sketch sketch = Probed.sketch("b200", 2);
        BiConsumer<Integer, String> fabric = (code, reply) ->
                IntStream.range(0, 2).forEach(gpu -> sketch.reply("nvmlDeviceGetGpuFabricInfo/" + gpu, code, reply));
        String cluster = "ab".repeat(16);
        String domain = "nvlink.domain=abababab-abab-abab-abab-abababababab.";

        fabric.accept(0, "3 0 32766 " + cluster);
        probed = Probed.of(sketch).hasLabels(domain + "32766");
        fabric.accept(999, "");
        probed = probed.then(sketch).hasLabels(domain + "32766");
        fabric.accept(0, "3 0 7 " + cluster);
        probed = probed.then(sketch).hasLabels(domain + "7");
        sketch.reply("nvmlDeviceGetGpuFabricInfo/1", 0, "3 0 8 " + cluster);
        probed.then(sketch).hasLabels("!nvlink.domain");
    }

    /** By new probes, as after a restart, so that only the inventory remembers. */
    private Probed look() {
        probed = probed.then(host.machine(), policy);
        return probed;
    }

    private Machine intercepted(Consumer<String> beforeEachRead) {
        Machine machine = host.machine();
        return new Machine(
                () -> {
                    HostFiles files = machine.files().get();
                    return (HostFiles) Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {HostFiles.class},
                            (proxy, method, arguments) -> {
                                if (arguments != null) {
                                    beforeEachRead.accept((String) arguments[0]);
                                }
                                return method.invoke(files, arguments);
                            });
                },
                Map.of(),
                machine.nvidiaDriver());
    }
}
