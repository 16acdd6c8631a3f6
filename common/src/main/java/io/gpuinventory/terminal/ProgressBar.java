package io.gpuinventory.terminal;

import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;

/** Shows how far a download is, on one line that it takes away again. Off a terminal it shows nothing. */
public final class ProgressBar implements AutoCloseable {
    private static final Duration EVERY = Duration.ofMillis(200);
    private static final String CLEAR_LINE = "\r\u001b[K";

    private final PrintWriter err;
    private final boolean terminal;
    private boolean closed;
    private Deadline next = Ticker.SYSTEM.in(Duration.ZERO);

    public ProgressBar(PrintWriter err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    public static ProgressBar of(CommandSpec command) {
        return new ProgressBar(command.commandLine().getErr(), Ansi.AUTO.enabled());
    }

    public synchronized void show(long done, long all) {
        if (terminal && !closed && next.passed()) {
            next = Ticker.SYSTEM.in(EVERY);
            err.print(CLEAR_LINE + Screen.Span.bar(done, all).text() + " " + done / 1_000_000 + " of " + all / 1_000_000
                    + " MB");
            err.flush();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (terminal) {
            err.print(CLEAR_LINE);
            err.flush();
        }
    }
}
