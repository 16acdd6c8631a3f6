package io.gpuinventory.probe;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.facts.DriverText;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.UnreadableException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads files that are good to have. One that cannot be read costs its own value, and no more. */
public final class Attributes {
    private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,18}");

    private final HostFiles files;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<String> failedLines = new HashSet<>();
    private @Nullable UnreadableException firstFault;

    public Attributes(HostFiles files) {
        this.files = files;
    }

    public Optional<String> line(String path) {
        return attempt(() -> {
                    try {
                        return files.text(path);
                    } catch (UnreadableException e) {
                        failedLines.add(path);
                        throw e;
                    }
                })
                .flatMap(DriverText::clean);
    }

    /** Whether {@link #line} was empty because the file could not be read, and not because there is none. */
    public boolean failed(String path) {
        return failedLines.contains(path);
    }

    public Optional<Long> number(String path) {
        return line(path)
                .flatMap(text -> attempt(() -> {
                    if (!DECIMAL.matcher(text).matches()) {
                        throw UnreadableException.malformed(path, "does not hold a number");
                    }
                    return Optional.of(Long.valueOf(text));
                }));
    }

    /** A file of several lines, as it is. */
    public Optional<String> text(String path, int maxBytes) {
        return attempt(() -> files.text(path, maxBytes));
    }

    public Optional<Duration> uptime() {
        return line("/proc/uptime")
                .map(line -> line.split(" ", 2)[0])
                .filter(seconds -> seconds.matches("[0-9]{1,10}(\\.[0-9]+)?"))
                .map(seconds -> Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000)));
    }

    public List<String> names(String path, String prefix) {
        return attempt(() -> files.names(path, prefix)).orElse(List.of());
    }

    /** The paths of those names. */
    public List<String> paths(String path, String prefix) {
        return names(path, prefix).stream().map(name -> path + "/" + name).toList();
    }

    public Optional<FileInfo> info(String path) {
        return attempt(() -> files.info(path));
    }

    public <T> Optional<T> attempt(Supplier<Optional<T>> reading) {
        try {
            return reading.get();
        } catch (UnreadableException e) {
            firstFault = requireNonNullElse(firstFault, e);
            // Drivers refuse reads in the normal course of things; only a malformed file is worth a word.
            if (e.kind() == UnreadableException.Kind.MALFORMED) {
                notes.add(e.detail());
            }
            return Optional.empty();
        }
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Why something that was not found may be there all the same. */
    public Optional<Symptom> fault() {
        return Optional.ofNullable(firstFault).map(Symptom::of);
    }
}
