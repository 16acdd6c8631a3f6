package io.gpuinventory.image.layer;

import io.gpuinventory.image.limit.BulkInputStream;
import io.gpuinventory.time.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/** Reads a stream on a thread of its own, a few megabytes ahead, so that a download goes on while its bytes are scanned. */
final class ReadAhead extends BulkInputStream {
    private static final int CHUNK = 1 << 17;
    private static final int CHUNKS = 16;

    /** The last is shorter than the others, or has a failure. */
    private record Chunk(ByteBuffer bytes, @Nullable Exception failure) {}

    private final BlockingQueue<Chunk> filled = new ArrayBlockingQueue<>(CHUNKS + 1);
    private final BlockingQueue<ByteBuffer> emptied = new ArrayBlockingQueue<>(CHUNKS + 1);
    private @Nullable ByteBuffer current;
    private volatile boolean closed;

    /** It closes the source when it is done with it. */
    ReadAhead(InputStream source) {
        Threads.daemon("download", () -> fill(source)).start();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        while (current == null || !current.hasRemaining()) {
            if (current != null && current.limit() < CHUNK) {
                return -1;
            }
            Optional.ofNullable(current).ifPresent(emptied::add);
            current = next();
        }
        int count = Math.min(length, current.remaining());
        current.get(buffer, offset, count);
        return count;
    }

    /** An interrupt would close an archive's file for its other readers too, so the thread is woken with a buffer. */
    @Override
    public void close() {
        closed = true;
        var unused = emptied.offer(ByteBuffer.allocate(0));
    }

    private ByteBuffer next() throws IOException {
        try {
            Chunk chunk = filled.take();
            if (chunk.failure() instanceof RuntimeException failure) {
                throw failure;
            }
            if (chunk.failure() != null) {
                throw new IOException(chunk.failure().getMessage(), chunk.failure());
            }
            return chunk.bytes();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // Every buffer is allocated here.
    private void fill(InputStream source) {
        try (source) {
            int count = CHUNK;
            for (long made = 0; count == CHUNK; made++) {
                ByteBuffer buffer = made < CHUNKS ? ByteBuffer.allocate(CHUNK) : emptied.take();
                if (closed) {
                    return;
                }
                count = source.readNBytes(buffer.array(), 0, CHUNK);
                filled.add(new Chunk(buffer.clear().limit(count), null));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            filled.add(new Chunk(ByteBuffer.allocate(0), e));
        }
    }
}
