package io.gpuinventory.image.source;

import io.gpuinventory.image.layer.Digest;
import java.io.IOException;
import java.io.InputStream;

/** Where an image's manifests and blobs are: a registry, or an OCI layout. The caller verifies what it reads. */
interface BlobStore {
    InputStream manifest(Digest digest) throws IOException;

    InputStream blob(Digest digest) throws IOException;
}
