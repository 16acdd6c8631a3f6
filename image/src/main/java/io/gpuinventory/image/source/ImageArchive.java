package io.gpuinventory.image.source;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.ImageFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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
import org.jspecify.annotations.Nullable;

/** The files of an image on disk, in a folder or in a tar. */
public final class ImageArchive implements BlobStore, AutoCloseable {
    private static final String NAME = "org.opencontainers.image.ref.name";

    private final Path path;
    private final @Nullable TarFile tar;
    private final Map<String, TarArchiveEntry> entries = new HashMap<>();

    public ImageArchive(Path path) {
        this.path = path;
        if (!Files.exists(path)) {
            throw new ImageFailure(ImageFailure.FailureReason.NOT_FOUND, "there is no " + path);
        }
        try {
            tar = Files.isDirectory(path) ? null : new TarFile(path);
        } catch (IOException | IllegalArgumentException e) {
            throw ImageFailure.unreadable(path + " is no whole, uncompressed tar: " + e.getMessage());
        }
        Stream.ofNullable(tar)
                .flatMap(file -> file.getEntries().stream())
                .forEach(entry -> entries.put(entry.getName().replaceFirst("^[.]/", ""), entry));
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
            return tar.getInputStream(entry(name).orElseThrow(() -> new NoSuchFileException(name)));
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
