package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuinventory.image.limit.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongPredicate;

/** Reads a file forwards, and can look a little ahead. Numbers are little-endian. */
final class LookaheadStream extends BulkInputStream {
    static final int SIZE = 1 << 17;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final InputStream in;
    private final byte[] buffer;
    private int start;
    private int end;
    private long position;
    private boolean ended;

    /** @param buffer of {@link #SIZE}; an image has too many files for each to get a new one */
    LookaheadStream(InputStream in, byte[] buffer) {
        this.in = in;
        this.buffer = buffer;
    }

    long position() {
        return position;
    }

    /** The next bytes, fewer at the file's end. They hold until the window is used again. */
    ByteBuffer peek(int count) throws IOException {
        fill(count);
        return ByteBuffer.wrap(buffer, start, Math.min(count, end - start))
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    String peekText(int count) throws IOException {
        return ISO_8859_1.decode(peek(count)).toString();
    }

    /** Returns false if the file ends before that. */
    boolean advance(long count) throws IOException {
        for (long left = count; left > 0; ) {
            fill(1);
            if (start == end) {
                return false;
            }
            int step = (int) Math.min(left, end - start);
            consume(step);
            left -= step;
        }
        return true;
    }

    /** Goes to the next wanted word at a multiple of 8, before the limit. Returns false where there is none. */
    boolean seek(LongPredicate wanted, long limit) throws IOException {
        advance(-position & 7);
        while (position < limit) {
            fill(Long.BYTES);
            if (end - start < Long.BYTES) {
                return false;
            }
            int stop = (int) (start + Math.min(end - start - 7, limit - position));
            int at = start;
            while (at < stop && !wanted.test((long) LONG.get(buffer, at))) {
                at += Long.BYTES;
            }
            consume(at - start);
            if (at < stop) {
                return true;
            }
        }
        return false;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        fill(1);
        int count = Math.min(length, end - start);
        System.arraycopy(buffer, start, into, offset, count);
        consume(count);
        return count == 0 && length > 0 ? -1 : count;
    }

    private void consume(int count) {
        start += count;
        position += count;
    }

    private void fill(int count) throws IOException {
        if (end - start >= count) {
            return;
        }
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        while (end < count && !ended) {
            int read = in.read(buffer, end, buffer.length - end);
            ended = read < 0;
            end += Math.max(0, read);
        }
    }
}
