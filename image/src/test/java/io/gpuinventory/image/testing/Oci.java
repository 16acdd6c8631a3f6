package io.gpuinventory.image.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.image.layer.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The blobs of an image, with its manifests in the order in which a registry takes them. */
public final class Oci {
    public static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
    public static final String INDEX = "application/vnd.oci.image.index.v1+json";

    public final Map<String, byte[]> blobs = new LinkedHashMap<>();

    /** Their types, by digest. The last is the image's own. */
    public final Map<String, String> manifests = new LinkedHashMap<>();

    private String top;

    public static Oci of(byte[]... layers) {
        var image = new Oci();
        image.manifest("amd64", layers);
        return image;
    }

    /** For gzip layers that are too large to hold, and are in their place already: their sizes, by digest. */
    public static Oci ofStored(Map<String, Long> layers) {
        var image = new Oci();
        image.manifest(
                "amd64",
                layers.entrySet().stream()
                        .map(layer ->
                                "{'mediaType': 'application/vnd.oci.image.layer.v1.tar+gzip', 'digest': '%s', 'size': %d}"
                                        .formatted(layer.getKey(), layer.getValue()))
                        .collect(joining(",")));
        return image;
    }

    /** With an attestation first, as buildx leaves one. */
    public static Oci index(byte[] amd64, byte[] arm64) {
        var image = new Oci();
        String entries = Stream.of(
                        Map.entry("unknown", new Tar().gzip()), Map.entry("arm64", arm64), Map.entry("amd64", amd64))
                .map(each -> image.manifest(each.getKey(), each.getValue())
                        .replace(
                                "}",
                                ", 'platform': {'os': '%s', 'architecture': '%s'}}"
                                        .formatted(
                                                each.getKey().equals("unknown") ? "unknown" : "linux", each.getKey())))
                .collect(joining(","));
        image.document(INDEX, "{'schemaVersion': 2, 'mediaType': '" + INDEX + "', 'manifests': [" + entries + "]}");
        return image;
    }

    public String digest() {
        return List.copyOf(manifests.keySet()).get(manifests.size() - 1);
    }

    /** The files of its OCI layout. */
    public Map<String, byte[]> layout() {
        var files = new LinkedHashMap<String, byte[]>();
        blobs.forEach((digest, bytes) -> files.put("blobs/" + digest.replace(':', '/'), bytes));
        files.put("index.json", json("{'schemaVersion': 2, 'manifests': [" + top + "]}"));
        return files;
    }

    /** Returns the source for inspect. */
    public String writeTo(Path folder) throws IOException {
        for (Map.Entry<String, byte[]> file : layout().entrySet()) {
            Files.createDirectories(folder.resolve(file.getKey()).getParent());
            Files.write(folder.resolve(file.getKey()), file.getValue());
        }
        return "oci:" + folder;
    }

    public static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private String manifest(String architecture, byte[]... layers) {
        return manifest(
                architecture,
                Arrays.stream(layers)
                        .map(layer -> blob(
                                "application/vnd.oci.image.layer.v1.tar"
                                        + (layer[0] == 0x1f ? "+gzip" : layer[0] == 0x28 ? "+zstd" : ""),
                                layer))
                        .collect(joining(",")));
    }

    private String manifest(String architecture, String all) {
        String config = blob(
                "application/vnd.oci.image.config.v1+json",
                json("{'os': 'linux', 'architecture': '" + architecture + "'}"));
        return document(
                MANIFEST,
                "{'schemaVersion': 2, 'mediaType': '" + MANIFEST + "', 'config': " + config + ", 'layers': [" + all
                        + "]}");
    }

    private String document(String type, String text) {
        manifests.put(Digest.of(json(text)).toString(), type);
        top = blob(type, json(text));
        return top;
    }

    private String blob(String type, byte[] bytes) {
        blobs.put(Digest.of(bytes).toString(), bytes);
        return "{'mediaType': '%s', 'digest': '%s', 'size': %d}".formatted(type, Digest.of(bytes), bytes.length);
    }
}
