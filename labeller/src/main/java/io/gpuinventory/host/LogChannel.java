package io.gpuinventory.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads /dev/kmsg, or a plain file of its records. Closing a channel ends a read that waits; closing a stream would not. */
final class LogChannel implements LogReader {
    /** The device refuses a buffer that is shorter than the record. A longer line of a plain file is dropped. */
    static final int MAX_LINE = 16 * 1024;

    private static final long KMSG = 1 << 8 | 11;
    private static final int OVERRUNS_IN_A_ROW = 100;

    private final Path file;
    private final boolean device;
    private final @Nullable Object identity;
    private final FileChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocate(2 * MAX_LINE).limit(0);
    private boolean inLongLine;
    private boolean reachedEnd;

    /** @param name the path on the host */
    LogChannel(Path file, String name) throws IOException {
        this.file = file;
        var attributes = Files.readAttributes(file, BasicFileAttributes.class);
        device = !attributes.isRegularFile();
        identity = attributes.fileKey();
        // Opening a FIFO would block, and opening another device may wake it.
        if (device && !Files.getAttribute(file, "unix:rdev").equals(KMSG)) {
            throw UnreadableException.malformed(name, "is neither the kernel's log device nor a regular file");
        }
        channel = FileChannel.open(file);
    }

    @Override
    public Optional<String> next() throws IOException {
        while (true) {
            int start = buffer.position();
            for (int end = start; end < buffer.limit(); end++) {
                if (buffer.get(end) == '\n') {
                    buffer.position(end + 1);
                    if (!inLongLine && end - start <= MAX_LINE) {
                        return Optional.of(text(start, end));
                    }
                    inLongLine = false;
                    start = end + 1;
                }
            }
            if (buffer.remaining() > MAX_LINE) {
                inLongLine = true;
                buffer.limit(0);
            }
            if (!fill()) {
                // A file that was written by hand may lack its last line break. The line stays, in case more of it
                // comes.
                boolean unfinished = !reachedEnd && !inLongLine && buffer.hasRemaining();
                reachedEnd = true;
                return unfinished ? Optional.of(text(0, buffer.limit())) : Optional.empty();
            }
        }
    }

    @Override
    public boolean waits() {
        return device;
    }

    @Override
    public boolean current() throws IOException {
        var now = Files.readAttributes(file, BasicFileAttributes.class);
        return Objects.equals(identity, now.fileKey()) && (device || now.size() >= channel.position());
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private boolean fill() throws IOException {
        buffer.compact();
        try {
            for (int overruns = 0; ; overruns++) {
                try {
                    return channel.read(buffer) > 0;
                } catch (IOException e) {
                    // EPIPE, for which Java has no type, says that records were overwritten. The next read has the
                    // oldest left.
                    if (!device || !channel.isOpen() || overruns == OVERRUNS_IN_A_ROW) {
                        throw e;
                    }
                }
            }
        } finally {
            buffer.flip();
        }
    }

    private String text(int start, int end) {
        return new String(buffer.array(), start, end - start, UTF_8);
    }
}
