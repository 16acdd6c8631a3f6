package io.gpuinventory.image.source;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import java.util.List;
import java.util.function.Function;

/**
 * One platform's image, whose layers have yet to be read.
 *
 * @param digest what its name resolved to, which may be an index
 */
public record Image(Digest digest, Platform platform, List<String> environment, List<Blob> layers) {
    private static final int DEEPEST_INDEX = 4;

    public static Image pull(Reference name, Platform wanted, PullSettings settings, ScanBudget budget) {
        var registry = new Registry(name, settings, budget);
        byte[] top = SmallJson.bytes(registry::top, "manifest");
        Digest digest = name.digest() == null ? Digest.of(top) : Digest.parse(name.digest());
        return in(registry, digest, SmallJson.tree(digest.verified(top, "manifest"), "manifest"), wanted);
    }

    /** The digest that a name has now. Nothing but the manifest is downloaded. */
    public static String resolve(Reference name, PullSettings settings, ScanBudget budget) {
        return name.digest() != null ? name.digest() : new Registry(name, settings, budget).resolve();
    }

    /** A layer's "urls" are never followed. */
    static Image in(BlobStore store, Digest digest, JsonNode top, Platform wanted) {
        JsonNode manifest = top;
        for (int depth = 0; manifest.has("manifests"); depth++) {
            if (depth == DEEPEST_INDEX) {
                throw ImageFailure.beyond(DEEPEST_INDEX, "indexes inside each other");
            }
            Digest next = digestOf(entryFor(wanted, manifest.get("manifests")));
            manifest = SmallJson.verified(() -> store.manifest(next), next, "manifest");
        }
        if (!manifest.path("layers").isArray()
                || !manifest.path("config")
                        .path("mediaType")
                        .asText("")
                        .matches(".*(image[.]config|container[.]image)[.]v1[+]json")) {
            throw ImageFailure.unreadable("it is no container image, or its manifest is of the first version");
        }
        List<Blob> layers = manifest.get("layers")
                .valueStream()
                .map(layer -> {
                    if (!layer.path("mediaType").asText("").matches(".*[.]tar([+.](gzip|zstd))?")) {
                        throw ImageFailure.unreadable("a layer is of the type "
                                + layer.path("mediaType").asText("") + ", which we cannot read");
                    }
                    Digest own = digestOf(layer);
                    return new Blob(own, false, layer.path("size").asLong(), () -> store.blob(own));
                })
                .toList();
        Digest config = digestOf(manifest.get("config"));
        return of(digest, SmallJson.verified(() -> store.blob(config), config, "configuration"), layers);
    }

    static Image of(Digest digest, JsonNode config, List<Blob> layers) {
        if (layers.size() > ScanBudget.MAX_LAYERS) {
            throw ImageFailure.beyond(ScanBudget.MAX_LAYERS, "layers");
        }
        return new Image(
                digest,
                Platform.of(config),
                config.at("/config/Env").valueStream().map(JsonNode::asText).toList(),
                layers);
    }

    /** An image that is no index is read whatever it is for, unless a platform was asked for. */
    public void require(Platform wanted) {
        if (!platform.unnamed() && !wanted.takes(platform)) {
            throw new ImageFailure(
                    ImageFailure.FailureReason.NOT_FOUND, "the image is for " + platform + ", not " + wanted);
        }
    }

    static Digest digestOf(JsonNode descriptor) {
        return Digest.parse(descriptor.path("digest").asText(""));
    }

    /** Attestations are for unknown/unknown, and so are never taken. */
    private static JsonNode entryFor(Platform wanted, JsonNode entries) {
        Function<JsonNode, Platform> platform = entry -> Platform.of(entry.path("platform"));
        return entries.valueStream()
                .filter(entry -> wanted.takes(platform.apply(entry))
                        || (entries.size() == 1 && platform.apply(entry).unnamed()))
                .findFirst()
                .orElseThrow(() -> new ImageFailure(
                        ImageFailure.FailureReason.NOT_FOUND,
                        "the image is not for " + wanted + "; --platform can be "
                                + entries.valueStream()
                                        .map(platform)
                                        .filter(each -> !each.os().equals("unknown"))
                                        .map(Platform::toString)
                                        .distinct()
                                        .collect(joining(", "))));
    }
}
