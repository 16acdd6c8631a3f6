package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through a library or a bare container eight bytes at a time, and reads each unit that starts there. */
final class LibraryScanner {
    private static final String RUNTIME = "\0libcudart.so.1";
    private static final long PLAIN_BUNDLE = word(OffloadBundles.PLAIN, 0);

    /** Wherever the runtime's name lies, one of its eight pieces is at a multiple of 8. Each is here with how far the last digit is. */
    private static final Map<Long, Integer> RUNTIME_PIECES = IntStream.range(0, Long.BYTES)
            .boxed()
            .collect(toMap(from -> word(RUNTIME, from), from -> RUNTIME.length() - from));

    private static final Set<Long> COMPRESSED_BUNDLES = IntStream.rangeClosed(1, 6)
            .boxed()
            .flatMap(version -> Stream.of(0, 1)
                    .map(method -> word(OffloadBundles.COMPRESSED + "\0\0\0\0", 0)
                            | (long) version << 32
                            | (long) method << 48))
            .collect(toSet());

    /** One multiplication rules out nearly every word, which keeps the scan a small part of decompressing. */
    private static final boolean[] MAY_MATTER = new boolean[1 << 14];

    static {
        Stream.of(Set.of(FatBinaries.START, PLAIN_BUNDLE), RUNTIME_PIECES.keySet(), COMPRESSED_BUNDLES)
                .flatMap(Set::stream)
                .forEach(word -> MAY_MATTER[slot(word)] = true);
    }

    private LibraryScanner() {}

    static boolean startsAUnit(long word) {
        return word == FatBinaries.START || word == PLAIN_BUNDLE || COMPRESSED_BUNDLES.contains(word);
    }

    /** @param table null for a file that is not ELF */
    static Optional<FileCode> read(LookaheadStream in, @Nullable ElfSections table) throws IOException {
        var units = new CodeUnits();
        Map<String, ElfSections.Section> sections = Map.of();
        if (table != null && table.start() != Long.MAX_VALUE) {
            scan(in, units, table.start());
            long from = in.position();
            ByteBuffer rest = in.peek(LookaheadStream.SIZE);
            sections = table.named(rest, from);
            if (rest.limit() < LookaheadStream.SIZE && from + rest.limit() < table.end()) {
                units.unread("it is cut off");
            }
        }
        scan(in, units, Long.MAX_VALUE);
        // That is the linker's input, and no driver loads it.
        Optional.ofNullable(sections.get("__nv_relfatbin"))
                .ifPresent(section -> units.leaveOut(section.offset(), section.size()));
        if (sections.containsKey(".rocm_kpack_ref")) {
            units.unread("its code is in a kpack archive, which we do not read");
        }
        Optional<FileCode> found = units.result();
        return table == null
                ? found.or(() -> Optional.of(FileCode.unread("it starts as GPU code does, and is damaged")))
                : found;
    }

    private static void scan(LookaheadStream in, CodeUnits units, long limit) throws IOException {
        while (in.seek(word -> MAY_MATTER[slot(word)], limit)) {
            ByteBuffer ahead = in.peek(2 * Long.BYTES);
            long word = ahead.getLong(0);
            Integer digitAt = RUNTIME_PIECES.get(word);
            if (digitAt != null) {
                String rest = in.peekText(digitAt + 1);
                if (rest.length() > digitAt
                        && RUNTIME.endsWith(rest.substring(0, digitAt))
                        && rest.substring(digitAt).matches("[0-9]")) {
                    units.namesRuntime(10 + rest.charAt(digitAt) - '0');
                }
            }
            boolean moved = word == FatBinaries.START
                    ? FatBinaries.read(in, units)
                    : word == PLAIN_BUNDLE
                            ? OffloadBundles.readPlain(in, units)
                            : (COMPRESSED_BUNDLES.contains(word) && OffloadBundles.readCompressed(in, units));
            if (!moved) {
                in.advance(Long.BYTES);
            }
        }
    }

    private static int slot(long word) {
        return (int) ((word * 0x9E3779B97F4A7C15L) >>> 50);
    }

    private static long word(String text, int from) {
        return ByteBuffer.wrap(text.getBytes(ISO_8859_1))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong(from);
    }
}
