package io.gpuinventory.terminal;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a table that a spreadsheet opens without running or reformatting anything that a driver wrote. */
public final class Csv {
    private Csv() {}

    /** A cell is a number, text, or null for one that is empty. */
    public static String of(List<String> header, List<? extends List<?>> rows) {
        return Stream.concat(Stream.<List<?>>of(header), rows.stream())
                .map(row -> row.stream().map(Csv::cell).collect(joining(",", "", "\r\n")))
                .collect(joining());
    }

    /**
     * Text that does not begin with a letter gets an apostrophe, or a spreadsheet would take =1+1 for a formula, 0000:06:00.0
     * for a time, and 580.10 for a number. So does a formula after a semicolon, at which some locales split a line.
     */
    private static String cell(@Nullable Object value) {
        if (value == null || value instanceof Number) {
            return Objects.toString(value, "");
        }
        String text = PlainText.line(value.toString())
                .replaceFirst("^(?=[^A-Za-z])", "'")
                .replaceAll(";(?=[ \"]*[-=+@])", ";'");
        return text.matches("[^,;\"]*") ? text : '"' + text.replace("\"", "\"\"") + '"';
    }
}
