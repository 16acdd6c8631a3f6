package io.gpuinventory.probe.log;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.probe.nvidia.NvidiaLog;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each line, from the log to the findings, on a driver that has no recovery action. */
class LogLinesTest {
    private static final String XID = Kmsg.XID;
    private static final String AMD = Kmsg.AMD;
    private static final String LINK =
            " XC0 i0 Link -1 (0x000fe406 0x00000000 0x00000000 0x00000000 0x00000000 0x00000000)";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                XID + "13, Graphics Exception: ESR 0x404000=0x80000002|",
                XID + "43, pid=100, name=pt_main_thread, Ch 00000008|",
                XID
                        + "109, pid=100, name=pt_main_thread, Ch 00000008, errorString CTX SWITCH TIMEOUT, Info 0x58005|HardwareErrors Warning",
                XID
                        + "63, pid=100, Row Remapper: New row marked for remapping, reset gpu to activate.|MemoryRepairPending Warning",
                "NVRM: Xid (PCI:0000:01:00 GPU-I:05): 94, pid=100, Contained: CE User Channel (0x9). RST: No, D-RST: No|HardwareErrors Warning",
                "NVRM: Xid (PCI:0000:01:00 GPU-I:05 GPU-CI:00): 95, pid=100, Uncontained|ResetRequired Error",
                XID + "95, pid=100, Uncontained: FBHUB. RST: Yes, D-RST: No|ResetRequired Error",
                XID + "79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.|GpuLost Error",
                "NVRM: Xid (0000:01:00): 79, GPU has fallen off the bus.|GpuLost Error",
                XID
                        + "119, pid=100, name=nvidia-smi, Timeout after 6s of waiting for RPC response from GPU4 GSP! Expected function 10 (FREE) (0xa55a0210 0x0).|ResetRequired Error",
                XID + "149, NETIR Fatal" + LINK + "|ResetRequired Error",
                XID + "144, SAW_MVB  Nonfatal " + LINK + "|",
                XID + "150, in words that we do not know|LinkDegraded Warning",
                XID
                        + "154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)|ResetRequired Error",
                XID + "154, GPU recovery action changed from 0x0 (None) to 0x5 (Reset Required)|HardwareErrors Warning",
                XID + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)|",
                "NVRM: GPU 0000:01:00.0: GPU has fallen off the bus.|GpuLost Error",
                "NVRM: GPU at 0000:01:00.0 has fallen off the bus.|GpuLost Error",
                "NVRM: The NVIDIA GPU 0000:01:00.0\\x0aNVRM: (PCI ID: 10de:2330) installed in this system has\\x0aNVRM: fallen off the bus and is not responding to commands.|GpuLost Error",
                "NVRM: Xid (PCI:0019:01:00): 149, NETIR Fatal" + LINK + "|",
                "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Fatal, Link 48 LTSSM Fault Up|LinkDegraded Warning",
                "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 12028, Non-fatal, Link 32 egress non-posted PRIV error|",
                "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Severity 1 Engine instance 48 Sub-engine instance 00|",
                "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Data {0x10000000, 0x10000000}|"
            })
    void nvidia(String line, String finding) {
        Probed probed = hasFinding(Probed.sketch("h100", 2), line, finding);

        assertThat(probed.gpus().get(1).usable()).isEqualTo("True");
    }

    @ParameterizedTest
    @CsvSource({
        "8 11 13 25 31 32 39 43 45 68 69 99 135,",
        "94 92 157 161 109 54 200 1,HardwareErrors Warning",
        "63 160,MemoryRepairPending Warning",
        "74,LinkDegraded Warning",
        "46 48 62 64 95 110 119 120 136 140 143 155 156 158,ResetRequired Error"
    })
    void everyXidHasItsVerdict(String codes, String finding) {
        for (String code : codes.split(" ")) {
            assertThat(hasFinding(Probed.sketch("h100", 1), XID + code + ", pid=1, name=python, text", finding)
                            .status()
                            .findings())
                    .allMatch(found -> found.message().startsWith("Xid " + code + ": "));
        }
    }

    @ParameterizedTest
    @CsvSource({"12020,true", "22003,true", "22011,true", "23001,true", "23017,true", "20034,false"})
    void someSwitchFaultsTakeTheFabricDown(int code, boolean whole) {
        Finding finding = hasFinding(
                        Probed.sketch("h100", 1),
                        "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): " + code + ", Fatal, x",
                        "LinkDegraded Warning")
                .finding();

        assertThat(finding.message().contains("whole fabric")).isEqualTo(whole);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "amdgpu 0000:01:00.0: {1}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!|HardwareErrors Warning",
                AMD
                        + "{2}socket: 0, die: 1, 1 new uncorrectable hardware errors detected in umc block|HardwareErrors Warning",
                AMD + "0 uncorrectable hardware errors detected in umc block|",
                AMD + "3 correctable hardware errors detected in umc block|",
                AMD + "GPU reset end with ret = -62|ResetRequired Error",
                "amdgpu 0000:01:00.0: GPU reset(2) failed|ResetRequired Error",
                AMD + "device lost from bus!|GpuLost Error",
                AMD
                        + "RAS records:130 exceed threshold:128, GPU will not be initialized. Replace this GPU or increase the threshold|MemoryFault Error",
                AMD + "GPU reset(2) succeeded!|HardwareErrors Warning",
                AMD + "GPU reset begin!|HardwareErrors Warning",
                AMD + "ring comp_1.2.0 timeout, signaled seq=5, emitted seq=7|HardwareErrors Warning",
                "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, but soft recovered|HardwareErrors Warning",
                "amdgpu: GPU reset(2) failed|HardwareErrors Warning",
                AMD + "[gfxhub] page fault (src_id:0 ring:24 vmid:8 pasid:32770)|",
                AMD + "GPU reset succeeded, trying to resume|"
            })
    void amd(String line, String finding) {
        hasFinding(Probed.sketch("mi210", 2), line, finding);
    }

    @Test
    void aLineWithoutAnAddressCondemnsOnlyAGpuThatIsAlone() {
        hasFinding(Probed.sketch("mi210", 1), "amdgpu: GPU reset(2) failed", "ResetRequired Error");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "12,1,1,-;" + XID + "79, GPU has fallen off the bus.",
                "8,1,1,-;" + XID + "79, GPU has fallen off the bus.",
                "30,1,1,-;4,1,1,-;" + XID + "79, GPU has fallen off the bus.",
                " 4,1,1,-;" + XID + "79, GPU has fallen off the bus.",
                "4,1,1,-;" + XID + "13, pid=1, name=a): 79, b, Graphics Exception",
                "4,1,1,-;" + XID + "31, pid=1, name=a\\x0a" + XID + "79, Ch 8",
                "4,1,1,-;" + XID + "149, pid=1, name=x, NETIR Fatal , NETIR Nonfatal" + LINK,
                "4,1,1,-;" + XID
                        + "154, pid=1, name= to 0x2 (a), GPU recovery action changed from 0x1 (Reset) to 0x0 (None)",
                "6,1,1,-;NVRM: Xid (PCI:[79]: segfault at 0 ip 0",
                "6,1,1,-;audit: comm=\"" + XID + "79, \"",
                "4,1,1,-;amdgpu 0000:02:00.0: amdgpu:  in process GPU reset(1) failed pid 7",
                "4,1,1,-;amdgpu 0000:02:00.0: amdgpu: Process information: process device lost from bus! pid 7"
            })
    void neitherUserSpaceNorAProcessNameCanForgeAFinding(String record) {
        Probed.of(Probed.sketch("h100", 1).add(Catalogue.named("mi210"), 1).file("/dev/kmsg", record + "\n"))
                .hasFindings();
    }

    /** A seeded property test. -Dmutations=N makes a fuzzer of it. */
    @Test
    void noLineBreaksTheParserAndAnExcerptMeansWhatItsLineDid() {
        List<String> seeds = List.of(
                XID + "79, pid=1, name=n, off",
                XID + "149, NETIR Fatal" + LINK,
                XID + "154, GPU recovery action changed from 0x0 (None) to 0x2 (Node)",
                "nvidia-nvswitch1: SXid (PCI:0000:02:00.0): 20034, Fatal, Link",
                "NVRM: The NVIDIA GPU 0000:01:00.0\\x0aNVRM: (PCI ID: 10de:2330) installed in this system has\\x0aNVRM: fallen off the bus",
                AMD + "GPU reset(2) succeeded!",
                AMD + "{2}socket: 0, die: 1, 1 new uncorrectable hardware errors",
                "amdgpu: ring gfx_0.0 timeout, seq");
        String alphabet = "0123456789abcfxAF ,;:.()-{}\\\u0000\u001b\u2028\u0663\u00e9";
        KernelLog log = Probes.of(new Sketch().machine(), null).kernelLog();
        var random = new Random(Long.getLong("seed", 12));
        int understood = 0;
        for (int run = 0; run < Integer.getInteger("mutations", 20_000); run++) {
            var text = new StringBuilder("4,77,123456,-;" + seeds.get(random.nextInt(seeds.size())));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1);
                String character = String.valueOf(alphabet.charAt(random.nextInt(alphabet.length())));
                text.replace(
                        at,
                        at + random.nextInt(3),
                        character.repeat(random.nextInt(10) == 0 ? random.nextInt(40) : random.nextInt(2)));
            }
            Optional<LogLine> line = LogRecord.parse(text.toString()).flatMap(record -> log.parse(record.text()));
            if (line.isPresent()) {
                understood++;
                assertThat(log.parse(line.get().excerpt())).as(text.toString()).isEqualTo(line);
            }
        }
        assertThat(understood).isGreaterThan(1000);
    }

    @Test
    void noNameOfFifteenCharactersChangesWhatAnXidMeans() {
        List<String> pieces = List.of(
                ", ",
                "Fatal",
                "Nonfatal",
                " XC0",
                " i0",
                " Link 0",
                " ()",
                ")",
                "(",
                "79",
                " to 0x2",
                "): ",
                " ",
                "\\x0a");
        List<String> tails = List.of(
                "13, pid=1, name=%s, Ch 8",
                "149, pid=1, name=%s, NETIR Nonfatal" + LINK,
                "149, pid=1, name=%s, NETIR Fatal" + LINK,
                "145, pid=1, name=%s, other words",
                "154, pid=1, name=%s, GPU recovery action changed from 0x1 (Reset) to 0x0 (None)");
        var grammar = new NvidiaLog(Map.of());
        var random = new Random(13);
        for (int run = 0; run < 5000; run++) {
            String name = random.ints(15, 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(joining())
                    .substring(0, 15);
            String tail = tails.get(run % tails.size());
            assertThat(grammar.read(XID + tail.replace("%s", name)))
                    .as(name)
                    .isNotEmpty()
                    .isEqualTo(grammar.read(XID + tail.replace("%s", "python")));
        }
    }

    private static Probed hasFinding(Sketch sketch, String line, String finding) {
        return Probed.of(Kmsg.logging(sketch, line))
                .hasFindings(Stream.ofNullable(finding).toArray(String[]::new))
                .hasLabels("healthy=" + (finding == null));
    }
}
