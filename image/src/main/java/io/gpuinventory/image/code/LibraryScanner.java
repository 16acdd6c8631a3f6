package io.gpuinventory.image.code;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through a library or a bare container eight bytes at a time, and reads each unit that starts there. */
final class LibraryScanner {

    private static final long PLAIN_BUNDLE = TelltaleTexts.word(OffloadBundles.PLAIN, 0);

    private static final Set<Long> COMPRESSED_BUNDLES = IntStream.rangeClosed(1, 6)
            .boxed()
            .flatMap(version -> Stream.of(0, 1)
                    .map(method -> TelltaleTexts.word(OffloadBundles.COMPRESSED + "\0\0\0\0", 0)
                            | (long) version << 32
                            | (long) method << 48))
            .collect(toSet());

    /** One multiplication rules out nearly every word, which keeps the scan a small part of decompressing. */
    private static final boolean[] MAY_MATTER = new boolean[1 << 15];

    static {
        Stream.of(Set.of(FatBinaries.START, PLAIN_BUNDLE), TelltaleTexts.words(), COMPRESSED_BUNDLES)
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
        var texts = new TelltaleTexts();
        Map<Long, ElfSections.Section> sections = Map.of();
        if (table != null && table.start() != Long.MAX_VALUE) {
            scan(in, units, texts, table.start());
            long from = in.position();
            ByteBuffer rest = in.peek(LookaheadStream.SIZE);
            sections = table.byNameOffset(rest, from);
            if (rest.limit() < LookaheadStream.SIZE && from + rest.limit() < table.end()) {
                units.unread("it is cut off");
            }
        }
        scan(in, units, texts, Long.MAX_VALUE);
        texts.runtimes().forEach(units::namesRuntime);
        if (texts.namesACompiler()) {
            units.namesACompiler();
        }
        texts.section(TelltaleTexts.RELOCATABLE_SECTION, sections)
                .ifPresent(section -> units.relocatableObjects(section.offset(), section.size()));
        texts.section(TelltaleTexts.KPACK_SECTION, sections)
                .ifPresent(section -> units.unread("its code is in a kpack archive, which we do not read"));
        texts.section(TelltaleTexts.OPENMP_SECTION, sections)
                .ifPresent(section -> units.unread("it has OpenMP's GPU code, which we do not read"));
        Optional<FileCode> found = units.result();
        return table == null
                ? found.or(() -> Optional.of(FileCode.unread("it starts as GPU code does, and is damaged")))
                : found;
    }

    private static void scan(LookaheadStream in, CodeUnits units, TelltaleTexts texts, long limit) throws IOException {
        while (in.seek(word -> MAY_MATTER[slot(word)], limit)) {
            ByteBuffer ahead = in.peek(2 * Long.BYTES);
            long word = ahead.getLong(0);
            texts.look(in, word);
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
        return (int) ((word * 0x9E3779B97F4A7C15L) >>> 49);
    }
}
