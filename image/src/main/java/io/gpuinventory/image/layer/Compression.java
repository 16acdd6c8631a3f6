package io.gpuinventory.image.layer;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** The compressions of layers and archives: gzip with any number of members, and zstd. */
public final class Compression {
    private static final String GZIP = "1f8b....";
    private static final String ZSTD = "28b52ffd|5.2a4d18";

    private Compression() {}

    /** It leaves the stream where it was. */
    public static boolean isCompressed(BufferedInputStream in) throws IOException {
        return start(in).matches(GZIP + "|" + ZSTD);
    }

    /** What is not compressed stays as it is. */
    public static InputStream expanded(InputStream stored) throws IOException {
        var in = new BufferedInputStream(stored, 1 << 16);
        String start = start(in);
        if (start.matches(GZIP)) {
            return GzipCompressorInputStream.builder()
                    .setInputStream(in)
                    .setDecompressConcatenated(true)
                    .get();
        }
        return start.matches(ZSTD) ? new ZstdInputStreamNoFinalizer(in) : in;
    }

    private static String start(BufferedInputStream in) throws IOException {
        in.mark(4);
        String start = HexFormat.of().formatHex(in.readNBytes(4));
        in.reset();
        return start;
    }
}
