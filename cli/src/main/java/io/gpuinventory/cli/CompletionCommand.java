package io.gpuinventory.cli;

import io.gpuinventory.terminal.CommandFailure;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = "Print a completion script for bash and zsh: source <(gpu-inventory completion)")
final class CompletionCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..1",
            paramLabel = "SHELL",
            defaultValue = "bash",
            description = "bash or zsh, which get the same script.")
    private String shell;

    @Override
    public void run() {
        if (!shell.matches("(?i)bash|zsh")) {
            throw CommandFailure.usage("There is completion for bash and zsh, not for " + shell);
        }
        command.commandLine().getOut().println(AutoComplete.bash("gpu-inventory", Main.commandLine(Map.of())));
    }
}
