package io.gpuinventory.image.source;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.Compression;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.MeteredStream;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarFile;
import org.apache.commons.compress.utils.BoundedSeekableByteChannelInputStream;
import org.jspecify.annotations.Nullable;

/** The files of an image on disk, in a folder or in a tar. */
public final class ImageArchive implements BlobStore, AutoCloseable {
    private static final String NAME = "org.opencontainers.image.ref.name";

    /** A folder, or the name of the tar for messages. */
    private final Path path;

    private final @Nullable FileChannel tar;
    private final Map<String, TarArchiveEntry> entries = new HashMap<>();

    private ImageArchive(Path path, @Nullable FileChannel tar) throws IOException {
        this.path = path;
        this.tar = tar;
        if (tar != null) {
            try {
                new TarFile(tar)
                        .getEntries()
                        .forEach(entry -> entries.put(entry.getName().replaceFirst("^[.]/", ""), entry));
            } catch (IOException | IllegalArgumentException e) {
                tar.close();
                throw ImageFailure.unreadable(path + " is no whole tar of an image: " + e.getMessage());
            }
        }
    }

    /** A folder, or a tar that may be compressed or a pipe. */
    public static ImageArchive at(Path path, ScanBudget budget) throws IOException {
        if (!Files.exists(path)) {
            throw new ImageFailure(ImageFailure.FailureReason.NOT_FOUND, "there is no " + path);
        }
        if (Files.isDirectory(path)) {
            return new ImageArchive(path, null);
        }
        // Unlike the stream of Files, this one can read a pipe.
        try (var in = new BufferedInputStream(new FileInputStream(path.toFile()))) {
            return Files.isRegularFile(path) && !Compression.isCompressed(in)
                    ? new ImageArchive(path, FileChannel.open(path))
                    : copied(path, in, budget);
        }
    }

    /** An archive names its layers only at its end, so a stream is copied to a temporary file first. That file has no name, and so never stays behind. */
    public static ImageArchive copied(Path name, InputStream stream, ScanBudget budget) throws IOException {
        Path folder = Path.of(Optional.ofNullable(System.getenv("TMPDIR"))
                .filter(value -> !value.isEmpty())
                .orElse(System.getProperty("java.io.tmpdir")));
        FileChannel copy = FileChannel.open(
                Files.createTempFile(folder, "gpu-inventory", ".tar"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try (InputStream plain = new MeteredStream(
                Compression.expanded(stream),
                (buffer, offset, count) -> budget.expanded(count),
                e -> ImageFailure.unreadable(name + " is damaged or cut off: " + e.getMessage()))) {
            if (plain.transferTo(Channels.newOutputStream(copy)) == 0) {
                throw ImageFailure.unreadable(name + " is empty");
            }
            return new ImageArchive(name, copy.position(0));
        } catch (IOException e) {
            copy.close();
            throw ImageFailure.unreadable("cannot copy " + name + " to " + folder + ": " + e.getMessage()
                    + ". TMPDIR can name another folder");
        } catch (ImageFailure e) {
            copy.close();
            throw e;
        }
    }

    /** In whichever format it is. Recent versions of docker save write both. */
    public Image image(Platform wanted) {
        if (entries.containsKey("manifest.json")) {
            return docker("");
        }
        if (entries.containsKey("index.json")) {
            return oci("", wanted);
        }
        throw ImageFailure.unreadable(path
                + " is no archive of an image: it has neither manifest.json nor index.json. Make one with docker save");
    }

    /** @param tag empty for the only one */
    public Image oci(String tag, Platform wanted) {
        byte[] index = SmallJson.bytes(() -> open("index.json"), "index");
        JsonNode whole = SmallJson.tree(index, "index");
        List<JsonNode> all = whole.path("manifests").valueStream().toList();
        // Without names, several entries are the platforms of one image.
        if (tag.isEmpty() && all.size() > 1 && all.stream().allMatch(entry -> entry.has("platform"))) {
            return Image.in(this, Digest.of(index), whole, wanted);
        }
        Digest digest = Image.digestOf(chosen(
                all,
                tag,
                entry -> Stream.ofNullable(entry.path("annotations").path(NAME).textValue())));
        return Image.in(this, digest, SmallJson.verified(() -> manifest(digest), digest, "manifest"), wanted);
    }

    /** As docker save writes it. Its digest is the image's id, since it has no manifest of a registry's. */
    public Image docker(String tag) {
        JsonNode manifest = chosen(
                SmallJson.tree(SmallJson.bytes(() -> open("manifest.json"), "manifest"), "manifest")
                        .valueStream()
                        .toList(),
                tag,
                entry -> entry.path("RepoTags").valueStream().map(JsonNode::asText));
        String configName = manifest.path("Config").asText("");
        byte[] bytes = SmallJson.bytes(() -> open(configName), "configuration");
        Pattern.compile("[0-9a-f]{64}")
                .matcher(configName)
                .results()
                .findFirst()
                .ifPresent(hex -> Digest.parse("sha256:" + hex.group()).verified(bytes, "configuration"));
        JsonNode config = SmallJson.tree(bytes, "configuration");
        JsonNode digests = config.at("/rootfs/diff_ids");
        if (!manifest.path("Layers").isArray()
                || digests.size() != manifest.path("Layers").size()) {
            throw ImageFailure.unreadable("the manifest and the configuration of " + path + " disagree on its layers");
        }
        return Image.of(
                Digest.of(bytes),
                config,
                IntStream.range(0, digests.size())
                        .mapToObj(index -> {
                            String name = manifest.path("Layers").path(index).asText("");
                            return new Blob(
                                    Digest.parse(digests.path(index).asText("")),
                                    true,
                                    entry(name).map(TarArchiveEntry::getSize).orElse(0L),
                                    () -> open(name));
                        })
                        .toList());
    }

    @Override
    public InputStream manifest(Digest digest) throws IOException {
        return blob(digest);
    }

    @Override
    public InputStream blob(Digest digest) throws IOException {
        return open("blobs/" + digest.algorithm() + "/" + digest.hex());
    }

    @Override
    public void close() throws IOException {
        if (tar != null) {
            tar.close();
        }
    }

    private JsonNode chosen(List<JsonNode> all, String tag, Function<JsonNode, Stream<String>> names) {
        List<JsonNode> fitting = all.stream()
                .filter(entry -> tag.isEmpty() || names.apply(entry).anyMatch(tag::equals))
                .toList();
        if (fitting.size() != 1) {
            throw new ImageFailure(
                    ImageFailure.FailureReason.NOT_FOUND,
                    path + " has " + PlainText.count(all.size(), "image") + "; name one after a colon: "
                            + all.stream().flatMap(names).collect(joining(", ")));
        }
        return fitting.get(0);
    }

    /** Only names of ours are opened in a folder, never those that a manifest gives. */
    private InputStream open(String name) throws IOException {
        if (tar != null) {
            TarArchiveEntry entry = entry(name).orElseThrow(() -> new NoSuchFileException(name));
            // Unlike the tar reader's own streams, several of these can be read at once.
            return new BoundedSeekableByteChannelInputStream(entry.getDataOffset(), entry.getSize(), tar);
        }
        if (!name.matches("index[.]json|blobs/sha(256|512)/[0-9a-f]+") || !Files.isRegularFile(path.resolve(name))) {
            throw new NoSuchFileException(name);
        }
        return Files.newInputStream(path.resolve(name));
    }

    /** docker save links a layer that occurs twice to its first place. */
    private Optional<TarArchiveEntry> entry(String name) {
        return Optional.ofNullable(entries.get(name))
                .map(entry -> entry.isSymbolicLink() || entry.isLink()
                        ? entries.get(entry.getLinkName().replaceFirst("^([.][.]?/)+", ""))
                        : entry);
    }
}
