package io.gpuinventory.terminal;

import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.NodeState;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;

/** Writes headings, tables and paragraphs for people. Whatever it is given is printed as plain text. */
public final class Screen {
    private static final int WIDTH = 110;
    private static final int BAR = 10;

    public enum Tone {
        PLAIN("0"),
        STRONG("1"),
        FAINT("2"),
        BAD("31"),
        GOOD("32"),
        WARY("33"),
        NOTE("36");

        private final String code;

        Tone(String code) {
            this.code = code;
        }

        public Span of(@Nullable Object value) {
            return new Span(value == null ? "-" : PlainText.line(value.toString()), this);
        }
    }

    public record Span(String text, Tone tone) {
        public static Span of(NodeState state) {
            Tone tone =
                    switch (state) {
                        case READY -> Tone.GOOD;
                        case DEGRADED, UNKNOWN -> Tone.WARY;
                        case UNUSABLE -> Tone.BAD;
                        case RESERVED, NO_GPU -> Tone.NOTE;
                    };
            return tone.of(state.id());
        }

        /** How full something is. It looks empty or full only when it is. */
        public static Span bar(long used, long all) {
            long filled = used <= 0
                    ? 0
                    : used >= all ? BAR : Math.max(1, Math.min(BAR - 1, Math.round((double) BAR * used / all)));
            Tone tone = filled == BAR ? Tone.BAD : filled >= BAR - 2 ? Tone.WARY : Tone.GOOD;
            return tone.of("[" + "#".repeat((int) filled) + ".".repeat(BAR - (int) filled) + "]");
        }
    }

    private final PrintWriter out;
    private final boolean colour;

    public Screen(PrintWriter out, boolean colour) {
        this.out = out;
        this.colour = colour;
    }

    /** With colour on a terminal only, and not under NO_COLOR. */
    public static Screen of(CommandSpec command) {
        return new Screen(command.commandLine().getOut(), Ansi.AUTO.enabled());
    }

    /** Each part is a {@link Span} or any value; two spaces go between them. */
    public void line(@Nullable Object... parts) {
        out.println(Arrays.stream(parts)
                .map(Screen::span)
                .filter(part -> !part.text().isEmpty())
                .map(this::paint)
                .collect(joining("  ")));
    }

    public void heading(String text) {
        out.println();
        line(Tone.STRONG.of(text));
    }

    /** Wrapped and indented. */
    public void paragraph(String text) {
        var line = new StringBuilder(" ");
        for (String word : PlainText.line(text).split(" ")) {
            if (line.length() > 1 && line.length() + word.length() >= WIDTH) {
                out.println(line);
                line.setLength(1);
            }
            line.append(' ').append(word);
        }
        out.println(line);
    }

    /** Indented and never wrapped, so that a command in it can be pasted. */
    public void remedy(String text) {
        out.println("  " + paint(Tone.NOTE.of("Fix:")) + " " + PlainText.line(text));
    }

    /** Indented, with its own line breaks and indentation. */
    public void block(String text) {
        text.lines()
                .forEach(line -> out.println(
                        " ".repeat(2 + line.length() - line.stripLeading().length()) + PlainText.line(line)));
    }

    /** The header is the column names with spaces between; a null cell is a dash. */
    public void table(String header, List<? extends List<?>> rows) {
        List<List<Span>> lines = new ArrayList<>();
        lines.add(Arrays.stream(header.split(" ")).map(Tone.FAINT::of).toList());
        rows.forEach(row -> lines.add(row.stream().map(Screen::span).toList()));
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).text().length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<Span> cells : lines) {
            var line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                Span cell = cells.get(column);
                line.append(paint(cell))
                        .append(" ".repeat(widths[column] - cell.text().length() + 2));
            }
            out.println(line.toString().stripTrailing());
        }
    }

    public static List<@Nullable Object> row(@Nullable Object... cells) {
        return Arrays.asList(cells);
    }

    private static Span span(@Nullable Object value) {
        return value instanceof Span span ? span : Tone.PLAIN.of(value);
    }

    private String paint(Span span) {
        return colour && span.tone() != Tone.PLAIN
                ? "\u001b[" + span.tone().code + "m" + span.text() + "\u001b[0m"
                : span.text();
    }
}
