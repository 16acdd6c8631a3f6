package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;

/** AMD's offload bundles, plain and compressed. The table at the start of each gives every target. */
final class OffloadBundles {
    static final String PLAIN = "__CLANG_OFFLOAD_BUNDLE__";
    static final String COMPRESSED = "CCOB";

    /** A target as it ends an entry's id, or a code object's triple. */
    static final Pattern TARGET = Pattern.compile(
            "(gfx[1-9][0-9]?(?:-[0-9])?-generic|gfx[1-9][0-9]{1,2}[0-9a-f]|" + FileCode.SPIRV + ")(?![0-9a-z])");

    private static final int TABLE = 1 << 15;
    private static final int MAX_ENTRIES = 512;
    private static final int ENTRY = 24;
    private static final int ZSTD = 1;

    /** Only the start is decompressed, so little of a window this large is ever touched. */
    private static final int LARGEST_WINDOW_LOG = 31;

    /** @param length to the end of its last entry */
    private record Table(Set<String> targets, long length, boolean allKnown) {}

    private OffloadBundles() {}

    /** Returns false, and has not moved, where the words are there by chance, as they are in AMD's runtime. */
    static boolean readPlain(LookaheadStream in, CodeUnits units) throws IOException {
        long offset = in.position();
        Optional<Table> table = table(in.peek(TABLE));
        if (table.isEmpty()) {
            return false;
        }
        add(offset, table.get(), units);
        if (!in.advance(table.get().length())) {
            units.unread("an offload bundle in it is cut off");
        }
        return true;
    }

    /** As above. Version 1 does not give its length, so the scan goes on through its payload. */
    static boolean readCompressed(LookaheadStream in, CodeUnits units) throws IOException {
        long offset = in.position();
        ByteBuffer header = in.peek(36);
        if (header.limit() < 36) {
            return false;
        }
        int version = header.getShort(4);
        boolean zstd = header.getShort(6) == ZSTD;
        int size = version == 1 ? 20 : version == 2 ? 24 : 32;
        long length = version == 1 ? size : version == 2 ? Integer.toUnsignedLong(header.getInt(8)) : header.getLong(8);
        if (version > 3) {
            units.unread("an offload bundle in it is of a format that is newer than we know");
            return false;
        }
        if (length < size || !(zstd ? header.getInt(size) == 0xFD2FB528 : header.get(size) == 0x78)) {
            return false;
        }
        in.advance(size);
        Optional<Table> table =
                start(in, zstd, version == 1 ? Long.MAX_VALUE : length - size).flatMap(OffloadBundles::table);
        table.ifPresentOrElse(
                found -> add(offset, found, units), () -> units.unread("a compressed offload bundle in it is damaged"));
        if (!in.advance(offset + length - in.position())) {
            units.unread("an offload bundle in it is cut off");
        }
        return true;
    }

    private static Optional<ByteBuffer> start(LookaheadStream in, boolean zstd, long length) {
        InputStream payload = new Piece(in, length);
        try (InputStream plain = zstd
                ? new ZstdInputStreamNoFinalizer(payload).setLongMax(LARGEST_WINDOW_LOG)
                : new InflaterInputStream(payload)) {
            ByteBuffer table = ByteBuffer.allocate(TABLE).order(ByteOrder.LITTLE_ENDIAN);
            // No further than the table goes, since the bundle may end soon after it.
            int read = plain.readNBytes(table.array(), 0, PLAIN.length() + Long.BYTES);
            for (long entries = Math.min(MAX_ENTRIES, table.getLong(PLAIN.length()));
                    entries > 0 && read + ENTRY <= TABLE;
                    entries--) {
                int idAt = read + ENTRY;
                read += plain.readNBytes(table.array(), read, ENTRY);
                read += plain.readNBytes(table.array(), read, (int)
                        Math.max(0, Math.min(TABLE - idAt, table.getLong(idAt - Long.BYTES))));
            }
            return Optional.of(table.limit(read));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static void add(long offset, Table table, CodeUnits units) {
        units.add(offset, table.targets(), table.length(), null);
        if (!table.allKnown()) {
            units.unread("an offload bundle in it has a target that we do not know");
        }
    }

    private static Optional<Table> table(ByteBuffer bytes) {
        int at = PLAIN.length() + Long.BYTES;
        if (bytes.limit() < at || !text(bytes, 0, PLAIN.length()).equals(PLAIN)) {
            return Optional.empty();
        }
        long count = bytes.getLong(PLAIN.length());
        if (count < 1 || count > MAX_ENTRIES) {
            return Optional.empty();
        }
        Set<String> targets = new HashSet<>();
        boolean allKnown = true;
        long length = 0;
        for (int entry = 0; entry < count; entry++) {
            long idLength = at + ENTRY > bytes.limit() ? -1 : bytes.getLong(at + 16);
            if (idLength < 1
                    || idLength > bytes.limit() - at - ENTRY
                    || (bytes.getLong(at) | bytes.getLong(at + 8)) >>> 40 != 0) {
                return Optional.of(new Table(targets, at, false));
            }
            String id = text(bytes, at + ENTRY, (int) idLength);
            Matcher target = TARGET.matcher(id);
            if (target.find()) {
                targets.add(target.group(1).intern());
            } else {
                allKnown &= id.startsWith("host-");
            }
            length = Math.max(length, bytes.getLong(at) + bytes.getLong(at + 8));
            at += ENTRY + (int) idLength;
        }
        return Optional.of(new Table(targets, Math.max(length, at), allKnown));
    }

    private static String text(ByteBuffer bytes, int from, int length) {
        return ISO_8859_1.decode(bytes.slice(from, length)).toString();
    }

    /** So much of the window, which closing it leaves open. */
    private static final class Piece extends InputStream {
        private final LookaheadStream in;
        private long left;

        Piece(LookaheadStream in, long length) {
            this.in = in;
            left = length;
        }

        @Override
        public int read() throws IOException {
            return left-- > 0 ? in.read() : -1;
        }

        /** In small steps, so that little of what follows a bundle of unknown length is taken. */
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = left <= 0 ? -1 : in.read(buffer, offset, (int) Math.min(Math.min(left, 256), length));
            left -= Math.max(0, count);
            return count;
        }
    }
}
