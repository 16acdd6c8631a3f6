package io.gpuinventory.image.limit;

import java.io.IOException;
import java.io.InputStream;

/** A stream that only has to say how it reads many bytes at once. */
public abstract class BulkInputStream extends InputStream {
    @Override
    public final int read() throws IOException {
        var one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public abstract int read(byte[] buffer, int offset, int length) throws IOException;
}
