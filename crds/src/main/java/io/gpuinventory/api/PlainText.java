package io.gpuinventory.api;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Text for and from people. What a driver or a user wrote never becomes anything but text. */
public final class PlainText {
    /** How many of a long list are named. */
    public static final int EXAMPLES = 3;

    /** People put commas, semicolons, spaces or lines between the entries of a list. */
    public static final String LIST_SEPARATOR = "[,;\\s]+";

    private static final Pattern GAPS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Z}\\uFFFE\\uFFFF]+");

    private PlainText() {}

    /** One line, with a space for each run of control characters and spaces. */
    public static String line(String text) {
        return GAPS.matcher(text).replaceAll(" ").strip();
    }

    public static String line(String text, int maxCodePoints) {
        String line = line(text);
        return line.codePointCount(0, line.length()) <= maxCodePoints
                ? line
                : line.substring(0, line.offsetByCodePoints(0, maxCodePoints - 3)) + "...";
    }

    /** "1 GPU", "8 GPUs". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** "a, b, c, ...". */
    public static String firstFew(List<String> names) {
        return names.stream().limit(EXAMPLES).collect(joining(", ", "", names.size() > EXAMPLES ? ", ..." : ""));
    }

    public static List<String> entries(String list) {
        return Arrays.stream(list.split(LIST_SEPARATOR))
                .filter(entry -> !entry.isEmpty())
                .toList();
    }
}
