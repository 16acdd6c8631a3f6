package io.gpuinventory.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.gpuinventory.image.code.FileCode;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.layer.LayerCache;
import io.gpuinventory.image.layer.LayerScans;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.Platform;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Inspectors;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.time.Ticker;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectorTest {
    private static final byte[] OLD = Code.cuda("sm_70");
    private static final byte[] NEW = Code.cuda("sm_90");

    @TempDir
    Path folder;

    @Test
    void layersStackAsARuntimeStacksThem() throws IOException {
        var lower = new Tar();
        Stream.of("whited", "gone/in", "opaque/in", "replaced", "now-a-folder", "now-a-file/in", "kept", "linked")
                .forEach(path -> lower.file("./" + path, OLD));
        byte[] upper = new Tar()
                .empty(".wh.whited")
                .empty(".wh.gone")
                .file("opaque/fresh", NEW)
                .empty("opaque/.wh..wh..opq")
                .empty("replaced")
                .empty("now-a-folder/")
                .empty("now-a-file")
                .link("survivor", "linked", true)
                .empty(".wh.linked")
                .link("twin", "opaque/fresh", true)
                .link("lib/libtorch_cuda.so", "../opaque/fresh", false)
                .plain();

        Inspection found = inspect(Oci.of(lower.gzip(), Zstd.compress(upper)).writeTo(folder));

        assertThat(found.files())
                .containsOnlyKeys("/kept", "/survivor", "/opaque/fresh", "/twin", "/lib/libtorch_cuda.so");
        assertThat(Architectures.builtFor(found.code())).containsExactly("sm_90");
    }

    @Test
    void aGzipOfSeveralMembersIsReadToItsEnd() throws IOException {
        byte[] tar = new Tar().file("a", OLD).file("b", NEW).plain();
        byte[] members =
                Code.joined(Tar.gzip(Arrays.copyOf(tar, 2048)), Tar.gzip(Arrays.copyOfRange(tar, 2048, tar.length)));

        assertThat(inspect(Oci.of(members).writeTo(folder)).files()).containsOnlyKeys("/a", "/b");
    }

    @Test
    void anIndexGivesItsPlatformsImageFromAFolderOrAnArchive() throws IOException {
        Oci image = Oci.index(
                new Tar().file("x86", NEW).gzip(), new Tar().file("arm", NEW).gzip());
        var archive = new Tar();
        image.layout().forEach(archive::file);
        String source = "oci-archive:" + Files.write(folder.resolve("image.tar"), archive.plain());

        assertThat(inspect(image.writeTo(folder)).digest()).isEqualTo(image.digest());
        assertThat(inspect(source).files()).containsOnlyKeys("/x86");
        assertThat(inspector(Platform.parse(" Linux/aarch64").orElseThrow())
                        .inspect(source)
                        .files())
                .containsOnlyKeys("/arm");
        assertThatThrownBy(
                        () -> inspector(Platform.parse("s390x").orElseThrow()).inspect(source))
                .hasMessageEndingWith("can be linux/arm64, linux/amd64");
    }

    @Test
    void aDockerArchiveIsVerifiedByItsLayersOwnDigests() throws IOException {
        byte[] layer = new Tar().file("lib.so", NEW).plain();
        Function<byte[], byte[]> archive = stored -> new Tar()
                .file("one/layer.tar", stored)
                .link("two/layer.tar", "../one/layer.tar", false)
                .file(
                        "config.json",
                        Oci.json(
                                "{'rootfs': {'diff_ids': ['%s', '%s']}}".formatted(Digest.of(layer), Digest.of(layer))))
                .file(
                        "manifest.json",
                        Oci.json("[{'Config': 'config.json', 'Layers': ['one/layer.tar', 'two/layer.tar']}]"))
                .plain();
        Path file = folder.resolve("saved.tar");

        assertThatThrownBy(() -> inspect("docker-archive:"
                        + Files.write(
                                file,
                                archive.apply(new Tar().file("lib.so", OLD).plain()))))
                .hasMessageContaining("does not have its digest");
        assertThat(inspect("docker-archive:" + Files.write(file, archive.apply(Tar.gzip(layer))))
                        .files())
                .containsOnlyKeys("/lib.so");
        byte[] saved = archive.apply(layer);
        for (byte[] form : List.of(saved, Tar.gzip(saved), Zstd.compress(saved))) {
            assertThat(inspector(null).ofStream(new ByteArrayInputStream(form)).files())
                    .containsOnlyKeys("/lib.so");
            assertThat(inspect(Files.write(folder.resolve("saved.tar.gz"), form).toString())
                            .files())
                    .containsOnlyKeys("/lib.so");
            assertThatThrownBy(() -> inspector(null).ofStream(new ByteArrayInputStream(form, 0, form.length / 3)))
                    .isInstanceOf(ImageFailure.class);
        }
        assertThatThrownBy(() -> inspector(null).ofStream(InputStream.nullInputStream()))
                .hasMessage("the standard input is empty");
        assertThatThrownBy(() -> inspector(null).ofStream(new ByteArrayInputStream(layer)))
                .hasMessageContaining("is no archive of an image");
    }

    @Test
    void whatTheEarlierScannerCachedIsNotBelieved() throws IOException {
        byte[] layer = new Tar().file("lib.so", NEW).gzip();
        Files.write(
                Files.createDirectories(folder.resolve("cache/layers-1"))
                        .resolve(Digest.of(layer).hex()),
                Tar.gzip(
                        Oci.json(
                                "{'files': {}, 'hardLinks': {}, 'symbolicLinks': {}, 'covered': [], 'folders': [], 'emptied': []}")));

        assertThat(inspect(Oci.of(layer).writeTo(folder)).files()).hasSize(1);
    }

    @Test
    void thousandsOfLinksToALargeWheelArePastALimit() throws IOException {
        var wheel = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(wheel)) {
            for (int entry = 0; entry < 2000; entry++) {
                zip.putNextEntry(new ZipEntry("triton/" + entry + ".so"));
            }
        }
        var links = new Tar();
        IntStream.range(0, 4000).forEach(link -> links.link("link-" + link, "a.whl", true));
        String source = Oci.of(new Tar().file("a.whl", wheel.toByteArray()).gzip(), links.gzip())
                .writeTo(folder);

        assertThatThrownBy(() -> inspect(source))
                .matches(e -> ((ImageFailure) e).kind() == ImageFailure.FailureReason.TOO_LARGE);
    }

    /** A seeded property test. */
    @Test
    void aLayerThatIsCutOffOrAlteredIsAnErrorAndIsNotCached() throws IOException {
        var random = new Random(1);
        byte[] tar = new Tar().empty("first").file("lib.so", NEW).plain();
        for (byte[] layer : List.of(tar, Tar.gzip(tar), Zstd.compress(tar))) {
            String source = Oci.of(layer).writeTo(folder);
            for (int i = 0; i < Integer.getInteger("mutations", 5000) / 100; i++) {
                byte[] damaged = i % 2 == 0
                        ? Arrays.copyOf(layer, i == 0 ? Math.min(512, layer.length - 1) : random.nextInt(layer.length))
                        : layer.clone();
                if (i % 2 == 1) {
                    damaged[random.nextInt(damaged.length)] ^= (byte) (1 + random.nextInt(255));
                }
                Files.write(blob(layer), damaged);

                assertThatThrownBy(() -> inspect(source))
                        .isInstanceOf(ImageFailure.class)
                        .hasMessageContaining("cut off");
            }
        }
    }

    @Test
    void aCachedLayerIsNotReadAgainAndADamagedOrUnwritableCacheCostsOnlyTime() throws IOException {
        byte[] layer = new Tar().file("lib.so", NEW).gzip();
        String source = Oci.of(layer).writeTo(folder);
        Map<String, FileCode> first = inspect(source).files();

        Files.write(folder.resolve("cache/layers-2/" + Digest.of(layer).hex()), Tar.gzip("{".getBytes(UTF_8)));
        assertThat(inspect(source).files()).isEqualTo(first);
        assertThat(new Inspector(
                                null,
                                Inspectors.settings(List.of()),
                                blob(layer),
                                Duration.ofHours(1),
                                (done, all) -> {})
                        .inspect(source)
                        .files())
                .isEqualTo(first);
        Files.delete(blob(layer));
        assertThat(inspect(source).files()).isEqualTo(first).hasSize(1);
    }

    @Test
    void pastALimitThereIsAnErrorThatNamesIt() throws IOException {
        byte[] layer = new Tar().file("a", new byte[5000]).empty("b").gzip();
        var blob = new Blob(Digest.of(layer), false, layer.length, () -> new ByteArrayInputStream(layer));
        Map.of(
                        "1 files",
                        new ScanBudget(1, 9999, Duration.ofHours(1), Ticker.SYSTEM),
                        "bytes when expanded",
                        new ScanBudget(9, 4000, Duration.ofHours(1), Ticker.SYSTEM),
                        "0 s",
                        new ScanBudget(Duration.ZERO))
                .forEach((limit, budget) -> assertThatThrownBy(
                                () -> new LayerScans(budget, new LayerCache(null), path -> false, count -> {})
                                        .of(List.of(blob)))
                        .hasMessageContaining(limit));

        assertThatThrownBy(() -> inspect(Oci.of(Collections.nCopies(513, layer).toArray(byte[][]::new))
                        .writeTo(folder)))
                .hasMessageContaining("512 layers");
        assertThatThrownBy(() -> inspect(
                        Oci.of(new Tar().withComment("x".repeat(3 << 20)).gzip())
                                .writeTo(folder)))
                .hasMessageContaining("header of one file");
        Files.write(folder.resolve("index.json"), new byte[5 << 20]);
        assertThatThrownBy(() -> inspect("oci:" + folder)).hasMessageContaining("bytes in its index");
    }

    @Test
    void aFolderIsWalkedWithoutItsLinks() throws IOException {
        Files.write(folder.resolve("pkg.whl"), Code.zip("pkg/_C.so", NEW));
        Files.createSymbolicLink(folder.resolve("loop"), folder);

        assertThat(inspect(folder.toString()).files()).containsOnlyKeys(folder + "/pkg.whl!/pkg/_C.so");
        assertThatThrownBy(() -> inspect("./absent")).hasMessageContaining("there is no file or folder");
    }

    private Path blob(byte[] layer) {
        return folder.resolve("blobs/sha256/" + Digest.of(layer).hex());
    }

    private Inspection inspect(String source) {
        return inspector(null).inspect(source);
    }

    private Inspector inspector(Platform platform) {
        return new Inspector(
                platform,
                Inspectors.settings(List.of()),
                folder.resolve("cache"),
                Duration.ofHours(1),
                (done, all) -> {});
    }
}
