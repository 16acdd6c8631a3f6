package io.gpuinventory.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The folders that hold what each release stored. */
final class Releases {
    private Releases() {}

    static List<Path> all() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("../cli/src/test/resources/released"))) {
            return folders.sorted().toList();
        }
    }
}
