package io.gpuinventory.host;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * The files of a host, by their paths on that host. What does not exist is empty; what cannot be read throws
 * {@link UnreadableException}. An instance serves one look from one thread, and may remember folders meanwhile.
 */
public interface HostFiles {
    /** A sysfs file holds one page at most, and the largest pages have 64 KiB. */
    int MAX_BYTES = 64 * 1024;

    Optional<String> text(String path, int maxBytes);

    /** The sorted names in a folder that start with the prefix. */
    Optional<List<String>> names(String path, String prefix);

    /** Follows links, and opens nothing. */
    Optional<FileInfo> info(String path);

    /** The target of a symbolic link, as written. */
    Optional<String> link(String path);

    /** Opens a kernel log. Unlike the rest, the reader may be kept. This one has the text as it is now. */
    default Optional<LogReader> log(String path) {
        return text(path, Integer.MAX_VALUE - 1).map(text -> {
            Iterator<String> lines = text.lines().iterator();
            return () -> lines.hasNext() ? Optional.of(lines.next()) : Optional.empty();
        });
    }

    /** Starts to note what this look reads. Empty for files that are not on disk. */
    default Optional<Trail> trail() {
        return Optional.empty();
    }

    default Optional<String> text(String path) {
        return text(path, MAX_BYTES);
    }

    default boolean exists(String path) {
        return info(path).isPresent();
    }
}
