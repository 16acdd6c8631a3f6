package io.gpuinventory.image.code;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Notes where a library has the few texts that matter: the names of some sections, and of the libraries that it needs.
 * Each is at least 15 bytes long, so wherever it lies, eight of its bytes in a row start at a multiple of 8.
 */
final class TelltaleTexts {
    static final String RELOCATABLE_SECTION = "__nv_relfatbin\0";
    static final String KPACK_SECTION = ".rocm_kpack_ref\0";
    static final String OPENMP_SECTION = ".llvm.offloading\0";

    private static final String RUNTIME = "\0libcudart.so.";
    private static final List<String> RUNTIMES =
            IntStream.rangeClosed(10, 19).mapToObj(major -> RUNTIME + major).toList();
    private static final List<String> COMPILERS = Stream.concat(
                    IntStream.rangeClosed(10, 19).mapToObj(major -> "\0libnvrtc.so." + major),
                    IntStream.rangeClosed(5, 9).mapToObj(major -> "\0libhiprtc.so." + major))
            .toList();
    private static final int MOST_PLACES = 64;

    private record TextPiece(String text, int from) {}

    private static final Map<Long, List<TextPiece>> PIECES = Stream.of(
                    List.of(RELOCATABLE_SECTION, KPACK_SECTION, OPENMP_SECTION), RUNTIMES, COMPILERS)
            .flatMap(List::stream)
            .flatMap(text -> IntStream.range(0, Long.BYTES).mapToObj(from -> new TextPiece(text, from)))
            .collect(groupingBy(piece -> word(piece.text(), piece.from())));

    private final Map<String, List<Long>> places = new HashMap<>();

    /** The eight bytes at which {@link #look} can find something. */
    static Set<Long> words() {
        return PIECES.keySet();
    }

    static long word(String text, int from) {
        return ByteBuffer.wrap(text.getBytes(ISO_8859_1))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong(from);
    }

    /** It does not move. What lies before the word has gone by, and is taken to fit. */
    void look(LookaheadStream in, long word) throws IOException {
        for (TextPiece piece : PIECES.getOrDefault(word, List.of())) {
            String rest = piece.text().substring(piece.from());
            if (in.peekText(rest.length()).equals(rest)) {
                List<Long> known = places.computeIfAbsent(piece.text(), absent -> new ArrayList<>());
                if (known.size() == MOST_PLACES) {
                    known.remove(0);
                }
                known.add(in.position() - piece.from());
            }
        }
    }

    Optional<ElfSections.Section> section(String name, Map<Long, ElfSections.Section> byNameOffset) {
        return places.getOrDefault(name, List.of()).stream()
                .map(byNameOffset::get)
                .filter(Objects::nonNull)
                .findFirst();
    }

    IntStream runtimes() {
        return RUNTIMES.stream()
                .filter(places::containsKey)
                .mapToInt(name -> Integer.parseInt(name.substring(RUNTIME.length())));
    }

    boolean namesACompiler() {
        return COMPILERS.stream().anyMatch(places::containsKey);
    }
}
