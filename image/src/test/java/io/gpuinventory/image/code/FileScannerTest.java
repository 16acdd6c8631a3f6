package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.time.Ticker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileScannerTest {
    private static final byte[] MIXED = Code.elf(Map.of(
            ".nv_fatbin", Code.joined(Code.fatbin(200, "sm_80 sm_90a compute_90"), Code.fatbin(64, "sm_100f lto_90")),
            ".hip_fatbin",
                    Code.joined(
                            Code.bundle("gfx90a:xnack+ gfx90a:xnack-"),
                            Code.compressed(2, Code.bundle("gfx11-generic")),
                            Code.compressed(3, Code.bundle("gfx942:sramecc+ amdgcnspirv")))));

    @Test
    void everyUnitOfALibraryIsFound() throws IOException {
        FileCode code = scan("lib.so", MIXED).get("");

        assertThat(code.targets())
                .containsExactlyInAnyOrder(
                        "sm_80", "sm_90a", "sm_100f", "compute_90", "gfx90a", "gfx942", "gfx11-generic", "amdgcnspirv");
        assertThat(code).extracting(FileCode::cuda, FileCode::unread).containsExactly("12.8", null);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void eachVersionOfACompressedBundleIsReadAndSoIsTheNext(int version) throws IOException {
        byte[] both = Code.joined(
                Code.compressed(version, Code.bundle("gfx942")), Code.compressed(version, Code.bundle("gfx1100")));

        assertThat(scan("kernels.co", both).get("").targets()).containsExactly("gfx942", "gfx1100");
    }

    @Test
    void theRuntimesNameIsFoundAtEveryAlignment() throws IOException {
        for (int pad = 0; pad < 8; pad++) {
            byte[] library = Code.elf(Map.of(
                    ".dynstr",
                    ("x".repeat(pad) + "\0libcudart.so.13\0").getBytes(UTF_8),
                    ".nv_fatbin",
                    Code.fatbin(8, "sm_90")));

            assertThat(scan("lib.so", library).get("").cuda()).isEqualTo("13.0");
        }
    }

    @Test
    void theObjectsOfARelocatableBuildAreNoUnitsAndTheirPtxIsAFallbackOnlyIfAllHaveIt() throws IOException {
        byte[] object = Code.fatbin(80_000, "sm_80 compute_80");
        Map<String, byte[]> others =
                Map.of("sm_80 compute_80", Code.fatbin(8, "sm_70 sm_80 compute_70"), "sm_80", Code.fatbin(8, "sm_80"));
        for (var other : others.entrySet()) {
            byte[] library = Code.elf(Map.of(
                    ".nv_fatbin",
                    Code.joined(Code.fatbin(400, "sm_80"), Code.fatbin(400, "sm_75")),
                    "__nv_relfatbin",
                    Code.joined(object, other.getValue())));

            assertThat(scan("lib.so", library).get("").units())
                    .map(unit -> String.join(" ", unit.targets()) + " x" + unit.count())
                    .containsExactly(other.getKey() + " x1", "sm_75 x1");
        }
    }

    @Test
    void theSectionsNamesMayLieFarBeforeTheirTable() throws IOException {
        byte[] near =
                Code.elf(Map.of(".nv_fatbin", Code.fatbin(400, "sm_80"), "__nv_relfatbin", Code.fatbin(400, "sm_60")));
        int table = (int) ByteBuffer.wrap(near).order(ByteOrder.LITTLE_ENDIAN).getLong(40);
        for (int gap = 300_000; gap < 300_008; gap++) {
            byte[] far = Code.joined(
                    Arrays.copyOf(near, table), new byte[gap], Arrays.copyOfRange(near, table, near.length));
            ByteBuffer.wrap(far).order(ByteOrder.LITTLE_ENDIAN).putLong(40, table + gap);

            assertThat(scan("lib.so", far).get("").targets()).containsExactly("sm_80");
        }
    }

    @ParameterizedTest
    @CsvSource({"sm_90,8,13.0", "sm_90,7,", "sm_100,8,"})
    void aCubinsVersionShowsCuda13WhereNothingElseDoes(String target, short minor, String cuda) throws IOException {
        byte[] unit = Code.fatbin(64, target);
        ByteBuffer.wrap(unit)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putShort(16 + 24, minor)
                .putShort(16 + 26, (short) 1);

        assertThat(scan("app", Code.elf(Map.of(".nv_fatbin", unit))).get("").cuda())
                .isEqualTo(cuda);
    }

    @ParameterizedTest
    @ValueSource(strings = {"libnvrtc.so.12", "libhiprtc.so.6"})
    void aLibraryWithoutKernelsThatLinksACompilerIsNoted(String compiler) throws IOException {
        byte[] library = Code.elf(Map.of(".dynstr", ("\0" + compiler + "\0").getBytes(UTF_8)));

        assertThat(scan("lib.so", library).get("").linksACompiler()).isTrue();
    }

    @Test
    void aCodeObjectNamesItsTargetWhereverItsMetadataLies() throws IOException {
        for (int before = LookaheadStream.SIZE - 130; before < LookaheadStream.SIZE; before += 7) {
            byte[] object = Code.elf(
                    Map.of(".note", ("x".repeat(before) + "amdgcn-amd-amdhsa--gfx1100\u00ae").getBytes(ISO_8859_1)));
            object[18] = (byte) 224;

            assertThat(scan("k.hsaco", object).get("").targets()).containsExactly("gfx1100");
        }
    }

    @Test
    void wheelsAndJarsAreLookedInto() throws IOException {
        assertThat(scan("app.jar", Code.zip("lib/inner.jar", Code.zip("native/lib.so", Code.cuda("sm_80")))))
                .containsOnlyKeys("!/lib/inner.jar!/native/lib.so");
    }

    @Test
    void whatCannotBeReadIsSaidToBe() throws IOException {
        byte[] deep = Code.zip("b.jar", Code.zip("c.jar", Code.zip("d.jar", Code.zip("lib.so", Code.cuda("sm_80")))));

        for (byte[] file : List.of(
                Code.cuda("sm_90 tile_100"),
                Code.elf(Map.of(".rocm_kpack_ref", new byte[8])),
                Code.elf(Map.of(".llvm.offloading", new byte[8])),
                "KPAK....".getBytes(UTF_8),
                deep)) {
            assertThat(scan("a.jar", file).values()).singleElement().matches(code -> code.unread() != null);
        }
    }

    @Test
    void anArchiveWithARareCompressionMethodIsNotRead() throws IOException {
        int flags = 6;
        int method = 8;
        int compressedSize = 18;
        byte[] zip = Code.zip("lib.so", Code.cuda("sm_80"));
        ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN).putInt(compressedSize, 100);
        for (int sizeFollowsData : List.of(0, 8)) {
            for (int rare : List.of(1, 6, 9, 12, 14, 20, 93, 95, 99)) {
                zip[flags] = (byte) sizeFollowsData;
                zip[method] = (byte) rare;

                assertThat(scan("a.zip", zip).values()).singleElement().matches(code -> code.unread() != null);
            }
        }
        assertThat(scan("a.zip", zip).get("").unread()).endsWith("it uses compression method 99");
    }

    @Test
    void aFileThatIsCutAnywhereIsNeverTakenForWhole() throws IOException {
        for (byte[] file :
                List.of(MIXED, Code.zip("lib.so", Code.cuda("sm_80 sm_90")), Code.fatbin(100, "sm_80 sm_90"))) {
            Map<String, FileCode> whole = scan("a.whl", file);
            assertThat(whole.values()).singleElement().matches(code -> code.unread() == null);
            for (int length = 8; length < file.length; length += 1 + length / 200) {
                Map<String, FileCode> cut = scan("a.whl", Arrays.copyOf(file, length));

                assertThat(cut.equals(whole) || cut.values().stream().anyMatch(code -> code.unread() != null))
                        .as("cut at %d of %d", length, file.length)
                        .isTrue();
            }
        }
    }

    @Test
    void whatAnArchiveExpandsToCounts() {
        var scanner = new FileScanner(new ScanBudget(10, 1 << 20, Duration.ofHours(1), Ticker.SYSTEM), path -> false);

        assertThatThrownBy(() ->
                        scanner.scan("bomb.zip", new ByteArrayInputStream(Code.zip("zeros", new byte[2 << 20]))))
                .hasMessageContaining("bytes when expanded");
    }

    /** A seeded property test. */
    @Test
    void unitsAreFoundAmongAnyOtherBytes() throws IOException {
        var random = new Random(1);
        for (int i = 0; i < 60; i++) {
            Set<String> targets = new HashSet<>();
            List<byte[]> parts = new ArrayList<>();
            for (int unit = random.nextInt(5); unit >= 0; unit--) {
                var noise = new byte[8 * random.nextInt(20_000)];
                random.nextBytes(noise);
                String target =
                        random.nextBoolean() ? "sm_" + (50 + random.nextInt(80)) : "gfx" + (900 + random.nextInt(400));
                targets.add(target);
                parts.addAll(List.of(
                        noise,
                        target.startsWith("sm") ? Code.fatbin(random.nextInt(200_000), target) : Code.bundle(target)));
            }

            assertThat(scan("lib.so", Code.library(parts.toArray(byte[][]::new)))
                            .get("")
                            .targets())
                    .containsExactlyInAnyOrderElementsOf(targets);
        }
    }

    /** A seeded property test. To fuzz: -Dmutations=5000000. */
    @Test
    void anyDamageGivesOnlyTargetsThatAProfileTakes() throws IOException {
        byte[] cubin = Code.elf(Map.of(".nv.compat", new byte[] {2, 9, 1, 0}));
        ByteBuffer.wrap(cubin).put(8, (byte) 8).put(18, (byte) 190).put(49, (byte) 90);
        assertThat(scan("k.cubin", cubin).get("").targets()).containsExactly("sm_90a");
        List<byte[]> seeds = List.of(
                MIXED,
                cubin,
                Code.elf(Map.of(
                        ".nv_fatbin",
                        Code.fatbin(16, "sm_80"),
                        "__nv_relfatbin",
                        Code.fatbin(16, "sm_80 compute_80"),
                        ".dynstr",
                        "\0libnvrtc.so.12\0".getBytes(UTF_8))),
                Code.cuda("sm_80 compute_80"),
                Code.compressed(1, Code.bundle("gfx942")),
                Code.zip("lib.so", Code.cuda("sm_80")));
        FileScanner scanner = null;
        var random = new Random(2);
        for (int i = 0; i < Integer.getInteger("mutations", 5000); i++) {
            byte[] file = seeds.get(random.nextInt(seeds.size())).clone();
            for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
                // Most bytes are payload, and the zeros of that teach nothing.
                int at = random.nextInt(file.length);
                for (int tries = 0; tries < 50 && file[at] == 0; tries++) {
                    at = random.nextInt(file.length);
                }
                Arrays.fill(
                        file, Math.min(file.length - 1, at + random.nextInt(8)), Math.min(file.length, at + 8), (byte)
                                (random.nextBoolean() ? random.nextInt(256) : -random.nextInt(2)));
            }
            scanner = i % 10_000 == 0 ? new FileScanner(new ScanBudget(Duration.ofDays(1)), path -> false) : scanner;

            assertThat(scanner.scan("a.jar", new ByteArrayInputStream(file)).values().stream()
                            .flatMap(code -> code.targets().stream()))
                    .allMatch(target -> target.equals(FileCode.SPIRV)
                            || BuildTarget.parse(target).isPresent());
        }
    }

    private static Map<String, FileCode> scan(String path, byte[] content) throws IOException {
        return new FileScanner(new ScanBudget(Duration.ofHours(1)), any -> false)
                .scan(path, new ByteArrayInputStream(content));
    }
}
