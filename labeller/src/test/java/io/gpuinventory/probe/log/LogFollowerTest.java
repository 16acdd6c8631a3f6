package io.gpuinventory.probe.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Needs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogFollowerTest {
    private final Kmsg kmsg = new Kmsg();

    @TempDir
    Path root;

    DiskHost host;

    @BeforeEach
    void makeHost() {
        host = new DiskHost(root);
    }

    @Test
    void aFileIsFollowedAsItAppearsGrowsAndIsReplaced() throws IOException {
        try (LogFollower follower = log().follow(() -> {})) {
            follower.awaitBacklog();
            assertThat(follower.facts().unread()).hasMessageContaining("/dev/kmsg does not exist");

            host.file("/dev/kmsg", kmsg.records(Kmsg.XID + "13, a"));
            await().until(() -> follower.xids().size() == 1);
            kmsg.append(host, Kmsg.XID + "79, b", Kmsg.XID + "13, a");
            await().until(() -> follower.records() == 3);
            assertThat(codes(follower.facts())).containsExactly(79);

            host.file("/dev/kmsg", kmsg.records(Kmsg.XID + "48, c"));
            await().untilAsserted(() -> assertThat(codes(follower.facts())).containsExactly(48));
            assertThat(follower.xids())
                    .containsEntry(new KernelLog.Xid(new PciAddress(0, 1, 0, 0), 13), 2L)
                    .hasSize(3);
        }
    }

    @Test
    void crlfBytesThatAreNoTextAnOverlongLineAndAMissingLastBreakCostNothing() {
        host.file(
                "/dev/kmsg",
                kmsg.records(
                                Kmsg.XID + "154, GPU recovery action changed from 0x0 (None) to 0x1 (Reset)\r",
                                "\u00ff\u00fe",
                                "x".repeat(100_000) + "4,1,1,-;" + Kmsg.XID + "79, a",
                                Kmsg.XID + "48, a")
                        .strip()
                        .getBytes(ISO_8859_1));

        LogFacts facts = log().read();

        assertThat(codes(facts)).containsExactly(154, 48);
        assertThat(facts.events()).allMatch(event -> event.line().fault());
    }

    @Test
    void aFifoInItsPlaceIsNotOpened() {
        host.fifo("/dev/kmsg");

        assertThat(log().read().unread()).hasMessageContaining("neither");
    }

    @Test
    void aStormKeepsItsCauseInBoundedMemory() {
        Stream<String> storm = IntStream.range(0, 250_000)
                .mapToObj(line -> "NVRM: Xid (PCI:0000:%02x:00): %d, x".formatted(line % 256, 200 + line % 997));
        host.file(
                "/dev/kmsg",
                kmsg.records(
                        Stream.concat(Stream.of(Kmsg.XID + "79, off"), storm).toArray(String[]::new)));

        try (LogFollower follower = log().follow(() -> {})) {
            await().atMost(Duration.ofMinutes(2)).until(() -> follower.records() == 250_001);
            assertThat(codes(follower.facts())).contains(79).hasSize(LogDigest.MAX_KINDS);
            assertThat(follower.xids()).hasSize(LogDigest.MAX_KINDS);
        }
    }

    @Test
    void theRealDeviceIsReadToItsEndAndLetGo() {
        KernelLog log = Probes.of(new DiskHost(Path.of("/")).machine(), null).kernelLog();
        try (LogFollower follower = log.follow(() -> {})) {
            follower.awaitBacklog();
            if (follower.facts().unread() != null) {
                Needs.skip("the right to read /dev/kmsg");
            }
            assertThat(follower.records()).isPositive();
        }
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("kernel-log")));
    }

    private KernelLog log() {
        return Probes.of(host.machine(), null).kernelLog();
    }

    private static List<Integer> codes(LogFacts facts) {
        return facts.events().stream().map(event -> event.line().xid()).toList();
    }
}
