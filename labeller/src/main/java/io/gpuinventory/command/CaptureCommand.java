package io.gpuinventory.command;

import io.gpuinventory.terminal.Documents;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "capture",
        description = "Print all that the probes read, as JSON for a bug report. Serials and host names are masked.")
public final class CaptureCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private HostOptions host;

    @Override
    public void run() {
        PrintWriter out = command.commandLine().getOut();
        out.print(Documents.json(host.probed().capture()));
        out.flush();
    }
}
