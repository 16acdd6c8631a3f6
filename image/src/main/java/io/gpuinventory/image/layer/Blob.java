package io.gpuinventory.image.layer;

import java.io.IOException;
import java.io.InputStream;

/**
 * A layer that has yet to be read.
 *
 * @param ofExpanded whether the digest is that of the tar, and not of the bytes as they are stored
 * @param size as it is stored
 */
public record Blob(Digest digest, boolean ofExpanded, long size, Opener opener) {
    public interface Opener {
        InputStream open() throws IOException;
    }
}
