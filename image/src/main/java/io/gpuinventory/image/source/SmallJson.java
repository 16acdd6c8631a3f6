package io.gpuinventory.image.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.image.layer.Blob;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;

/** Manifests, indexes and the like, which are read whole. */
final class SmallJson {
    private static final ObjectMapper JSON = new ObjectMapper();

    private SmallJson() {}

    static byte[] bytes(Blob.Opener source, String what) {
        try (InputStream in = source.open()) {
            byte[] bytes = in.readNBytes(ScanBudget.MAX_DOCUMENT_BYTES + 1);
            if (bytes.length > ScanBudget.MAX_DOCUMENT_BYTES) {
                throw ImageFailure.beyond(ScanBudget.MAX_DOCUMENT_BYTES, "bytes in its " + what);
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw ImageFailure.unreadable("the " + what + " is missing: there is no " + e.getFile());
        } catch (IOException e) {
            throw ImageFailure.unreadable("cannot read the " + what + ": " + e.getMessage());
        }
    }

    static JsonNode tree(byte[] bytes, String what) {
        try {
            return JSON.readTree(bytes);
        } catch (IOException e) {
            throw ImageFailure.unreadable("the " + what + " is not JSON");
        }
    }

    static JsonNode verified(Blob.Opener source, Digest digest, String what) {
        return tree(digest.verified(bytes(source, what), what), what);
    }
}
