package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The section table of a 64-bit ELF file. It comes last, and the sections' names may lie anywhere. */
record ElfSections(long tableOffset, int count, int namesIndex) {
    static final int ELF_HEADER = 64;

    private static final int ENTRY = 64;
    private static final int MAX_COUNT = (LookaheadStream.SIZE - 2 * Long.BYTES) / ENTRY;

    record Section(long offset, long size) {}

    static ElfSections of(ByteBuffer header) {
        return new ElfSections(
                header.getLong(40), Short.toUnsignedInt(header.getShort(60)), Short.toUnsignedInt(header.getShort(62)));
    }

    /** Where to look at it from; past any file if it is absent or too long. */
    long start() {
        return tableOffset < ELF_HEADER || count > MAX_COUNT ? Long.MAX_VALUE : tableOffset & -Long.BYTES;
    }

    long end() {
        return tableOffset + (long) count * ENTRY;
    }

    /**
     * By the place in the file at which each section's name starts; none if the table lies elsewhere.
     *
     * @param from the place in the file at which the bytes start
     */
    Map<Long, Section> byNameOffset(ByteBuffer bytes, long from) {
        var sections = new HashMap<Long, Section>();
        if (tableOffset < from
                || tableOffset - from > bytes.limit()
                || end() - from > bytes.limit()
                || namesIndex >= count) {
            return sections;
        }
        int table = (int) (tableOffset - from);
        long names = bytes.getLong(table + namesIndex * ENTRY + 24);
        for (int at = table; at < table + count * ENTRY; at += ENTRY) {
            sections.put(
                    names + Integer.toUnsignedLong(bytes.getInt(at)),
                    new Section(bytes.getLong(at + 24), bytes.getLong(at + 32)));
        }
        return sections;
    }

    /** In a file that is held whole. */
    Optional<Section> named(String name, ByteBuffer file) {
        ByteBuffer wanted = ISO_8859_1.encode(name + "\0");
        return byNameOffset(file, 0).entrySet().stream()
                .filter(section -> section.getKey() >= 0
                        && section.getKey() <= file.limit() - wanted.limit()
                        && file.slice(section.getKey().intValue(), wanted.limit())
                                .equals(wanted))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
