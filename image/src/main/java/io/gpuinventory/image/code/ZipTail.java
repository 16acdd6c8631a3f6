package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuinventory.image.limit.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Remembers a zip's last bytes. Its reader takes an end between two entries for a proper one. */
final class ZipTail extends BulkInputStream {
    private final InputStream in;

    /** Room for the last record, and for a comment after it. */
    private final byte[] last = new byte[1024];

    ZipTail(InputStream in) {
        this.in = in;
    }

    void requireProperEnd() throws IOException {
        transferTo(OutputStream.nullOutputStream());
        if (!new String(last, ISO_8859_1).contains("PK\5\6")) {
            throw new IOException("it is cut off");
        }
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        int kept = Math.min(Math.max(0, count), last.length);
        System.arraycopy(last, kept, last, 0, last.length - kept);
        System.arraycopy(buffer, offset + Math.max(0, count) - kept, last, last.length - kept, kept);
        return count;
    }
}
