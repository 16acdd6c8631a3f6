package io.gpuinventory.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs programs to their end. */
public final class Shell {
    public record Result(int exit, String out, String err) {
        public String succeeded() {
            assertThat(exit).as("%s%s", out, err).isZero();
            return out;
        }
    }

    private Shell() {}

    public static Result run(Object... command) {
        return run(new ProcessBuilder(words(command)), "");
    }

    public static Result run(ProcessBuilder command, String input) {
        try {
            Path out = Files.createTempFile("out", null);
            Path err = Files.createTempFile("err", null);
            Process process = command.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            }
            try {
                assertThat(process.waitFor(10, TimeUnit.MINUTES))
                        .as("%s ends", command.command())
                        .isTrue();
                return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
            } finally {
                process.destroyForcibly();
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Lists among the parts are spliced in. */
    public static List<String> words(Object... parts) {
        return Arrays.stream(parts)
                .flatMap(part ->
                        part instanceof List<?> list ? words(list.toArray()).stream() : Stream.of(String.valueOf(part)))
                .toList();
    }
}
