package io.gpuinventory.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** What a test needs of the machine. Without it the test is skipped, loudly; in CI it fails. */
public final class Needs {
    private Needs() {}

    public static void orSkip(boolean available, String what) {
        if (!available) {
            assertThat(System.getenv("CI")).as("CI needs " + what).isNull();
            skip(what);
        }
    }

    /** For what even CI may lack. */
    public static void skip(String what) {
        System.err.println("SKIPPED: this test needs " + what);
        abort("needs " + what);
    }

    public static Optional<Path> onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
