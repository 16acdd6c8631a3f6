package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.Shell;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** Runs a command line in this process. */
final class Cli {
    private Cli() {}

    static Shell.Result run(Object... arguments) {
        return run(Map.of(), arguments);
    }

    static Shell.Result run(Map<String, String> environment, Object... arguments) {
        String[] args = Shell.words(arguments).toArray(String[]::new);
        var out = new StringWriter();
        var err = new StringWriter();
        int exit = Main.commandLine(environment, args)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args);
        return new Shell.Result(exit, out.toString(), err.toString());
    }

    static void failsInOneLine(Shell.Result result, int exit, String... parts) {
        assertThat(result.err()).hasLineCount(1).startsWith("gpu-inventory: ").contains(parts);
        assertThat(result.out()).isEmpty();
        assertThat(result.exit()).isEqualTo(exit);
    }
}
