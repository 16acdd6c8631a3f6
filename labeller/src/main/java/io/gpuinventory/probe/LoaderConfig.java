package io.gpuinventory.probe;

import io.gpuinventory.host.HostFiles;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The library folders that the host's /etc/ld.so.conf names. */
public final class LoaderConfig {
    private static final int MAX_FILES = 100;
    private static final int MAX_FOLDERS = 200;

    private final Attributes read;
    private final Set<String> seen = new HashSet<>();
    private final Set<String> folders = new LinkedHashSet<>();

    private LoaderConfig(Attributes read) {

        this.read = read;
    }

    public static List<String> folders(Attributes read) {
        var config = new LoaderConfig(read);
        config.read("/etc/ld.so.conf");
        return config.folders.stream().limit(MAX_FOLDERS).toList();
    }

    private void read(String file) {
        if (seen.size() == MAX_FILES || !seen.add(file)) {
            return;
        }
        read.text(file, HostFiles.MAX_BYTES)
                .orElse("")
                .lines()
                .map(line -> line.replaceFirst("#.*", "").strip())
                .forEach(line -> {
                    List<String> words = List.of(line.split("\\s+"));
                    if (words.get(0).equals("include")) {
                        words.stream()
                                .skip(1)
                                .forEach(pattern ->
                                        include(pattern.startsWith("/") ? pattern : parent(file) + "/" + pattern));
                    } else if (line.startsWith("/")) {
                        folders.add(line.replaceFirst("(?<=.)/$", ""));
                    }
                });
    }

    /** Distributions use one star, in the file's name. */
    private void include(String pattern) {
        String[] name = pattern.substring(pattern.lastIndexOf('/') + 1).split("\\*", 2);
        if (name.length == 1) {
            read(pattern);
        } else {
            read.paths(parent(pattern), name[0]).stream()
                    .filter(path -> path.endsWith(name[1]))
                    .forEach(this::read);
        }
    }

    private static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}
