package io.gpuinventory.api.arch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a hardware table that lies beside a class: columns between bars, a header line, and # for comments. */
public final class DataTable {
    private DataTable() {}

    public record Row(Map<String, String> cells) {
        public Optional<String> find(String column) {
            return Optional.ofNullable(cells.get(column));
        }

        public String get(String column) {
            return requireNonNull(cells.get(column), column);
        }
    }

    public static List<Row> rows(Class<?> owner, String name) {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
            List<String[]> lines = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split("\\|"))
                    .toList();
            return lines.stream().skip(1).map(line -> row(lines.get(0), line)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Map<String, Row> index(Class<?> owner, String name, String column) {
        return rows(owner, name).stream().collect(toMap(row -> row.get(column), row -> row));
    }

    private static Row row(String[] header, String[] line) {
        var cells = new HashMap<String, String>();
        for (int i = 0; i < line.length; i++) {
            if (!line[i].isBlank()) {
                cells.put(header[i].strip(), line[i].strip());
            }
        }
        return new Row(Map.copyOf(cells));
    }
}
