package io.gpuinventory.image.limit;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;

/** Shows each piece of a stream to someone. Its faults are those of the whole scan, not of the file being read. */
public final class MeteredStream extends BulkInputStream {
    public interface Meter {
        void saw(byte[] buffer, int offset, int count);
    }

    private final InputStream in;
    private final Meter meter;
    private final Function<IOException, ImageFailure> failure;

    public MeteredStream(InputStream in, Meter meter, Function<IOException, ImageFailure> failure) {
        this.in = in;
        this.meter = meter;
        this.failure = failure;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        try {
            int count = in.read(buffer, offset, length);
            if (count > 0) {
                meter.saw(buffer, offset, count);
            }
            return count;
        } catch (IOException e) {
            throw failure.apply(e);
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
