package io.gpuinventory.explain;

import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the name that someone meant to type. */
final class Spelling {
    private Spelling() {}

    static Optional<String> closest(String typed, Set<String> known) {
        return known.stream()
                .filter(other -> distance(typed, other) <= 3)
                .min(Comparator.comparingInt((String other) -> distance(typed, other))
                        .thenComparing(other -> other));
    }

    /** Levenshtein's. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
