package io.gpuinventory.image.layer;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What was found in each layer, by its verified digest. It only saves time: one that cannot be read or written is as none. */
public final class LayerCache {
    /** Raise it when a scan of the same bytes would find something else. */
    public static final String SCANNER = "2";

    private static final Logger LOG = LoggerFactory.getLogger(LayerCache.class);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final @Nullable Path folder;

    /** @param folder null for no cache */
    public LayerCache(@Nullable Path folder) {
        this.folder = folder == null ? null : folder.resolve("layers-" + SCANNER);
    }

    Optional<Layer> get(Digest digest) {
        if (folder == null || !Files.exists(folder.resolve(digest.hex()))) {
            return Optional.empty();
        }
        // The checksum at the end of the gzip shows a file that was damaged.
        try (InputStream in = new GZIPInputStream(Files.newInputStream(folder.resolve(digest.hex())))) {
            return Optional.of(JSON.readValue(in.readAllBytes(), Layer.class));
        } catch (IOException e) {
            LOG.debug("reading the layer {} again: {}", digest, e.toString());
            return Optional.empty();
        }
    }

    /** It appears whole or not at all, so two scans can share the folder. */
    void put(Digest digest, Layer layer) {
        if (folder == null) {
            return;
        }
        try {
            Path partial = Files.createTempFile(Files.createDirectories(folder), "partial", null);
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(partial))) {
                JSON.writeValue(out, layer);
            }
            Files.move(partial, folder.resolve(digest.hex()), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            LOG.debug("not caching the layer {}: {}", digest, e.toString());
        }
    }
}
