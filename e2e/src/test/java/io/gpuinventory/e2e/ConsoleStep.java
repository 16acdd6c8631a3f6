package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** One command of a page's console blocks, with the output that the page shows for it. */
record ConsoleStep(String command, String output) {
    private static final Pattern BLOCK = Pattern.compile("(?s)```console\n(.*?)```");

    /** A command goes on after a backslash, and to the end of its here-document. */
    private static final Pattern STEP =
            Pattern.compile("(?ms)^\\$ ([^\n]*<<EOF\n.*?^EOF|.*?(?<!\\\\))\n(.*?)(?=^\\$ |\\z)");

    static List<ConsoleStep> of(Path page) throws IOException {
        return BLOCK.matcher(Files.readString(page))
                .results()
                .flatMap(block -> STEP.matcher(block.group(1)).results())
                .map(step -> new ConsoleStep(step.group(1), step.group(2)))
                .toList();
    }

    /** A line of three dots stands for any lines. Ages, and the widths of columns, may differ. */
    boolean matches(String actual) {
        String pattern = output.lines()
                .map(line -> line.equals("...") ? "(?:.*\n)*?" : Pattern.quote(plain(line)) + "\n")
                .collect(joining());
        return actual.lines().map(line -> plain(line) + "\n").collect(joining()).matches(pattern);
    }

    private static String plain(String line) {
        return Arrays.stream(line.strip().split(" +"))
                .map(word -> word.matches("([0-9]+[sm])+") ? "AGE" : word)
                .collect(joining(" "));
    }
}
