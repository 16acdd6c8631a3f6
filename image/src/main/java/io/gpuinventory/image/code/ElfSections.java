package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The section table of a 64-bit ELF file. It comes last, with the sections' names just before it. */
record ElfSections(long tableOffset, int count, int namesIndex) {
    static final int ELF_HEADER = 64;

    private static final int ENTRY = 64;
    private static final int BEFORE_THE_TABLE = 1 << 14;
    private static final int MAX_COUNT = (LookaheadStream.SIZE - BEFORE_THE_TABLE - 2 * Long.BYTES) / ENTRY;

    record Section(long offset, long size) {}

    static ElfSections of(ByteBuffer header) {
        return new ElfSections(
                header.getLong(40), Short.toUnsignedInt(header.getShort(60)), Short.toUnsignedInt(header.getShort(62)));
    }

    /** Where to look at it from; past any file if it is absent or too long. */
    long start() {
        return tableOffset < ELF_HEADER || count > MAX_COUNT
                ? Long.MAX_VALUE
                : Math.max(0, tableOffset - BEFORE_THE_TABLE);
    }

    long end() {
        return tableOffset + (long) count * ENTRY;
    }

    /**
     * By name; none if the table or the names lie elsewhere.
     *
     * @param from the place in the file at which the bytes start
     */
    Map<String, Section> named(ByteBuffer bytes, long from) {
        var sections = new HashMap<String, Section>();
        if (tableOffset < from
                || tableOffset - from > bytes.limit()
                || end() - from > bytes.limit()
                || namesIndex >= count) {
            return sections;
        }
        int table = (int) (tableOffset - from);
        long names = bytes.getLong(table + namesIndex * ENTRY + 24) - from;
        for (int at = table; at < table + count * ENTRY; at += ENTRY) {
            long name = names + Integer.toUnsignedLong(bytes.getInt(at));
            if (names >= 0 && name >= 0 && name < bytes.limit()) {
                String text = ISO_8859_1
                        .decode(bytes.slice((int) name, (int) Math.min(32, bytes.limit() - name)))
                        .toString();
                sections.put(text.split("\0", -1)[0], new Section(bytes.getLong(at + 24), bytes.getLong(at + 32)));
            }
        }
        return sections;
    }
}
