package io.gpuinventory.cli;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.admin.ExplainCommand;
import io.gpuinventory.admin.InspectCommand;
import io.gpuinventory.admin.PruneCommand;
import io.gpuinventory.admin.StatusCommand;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.command.CaptureCommand;
import io.gpuinventory.command.LabellerCommand;
import io.gpuinventory.command.PlanCommand;
import io.gpuinventory.command.ProbeCommand;
import io.gpuinventory.demo.DemoCommand;
import io.gpuinventory.reconcile.OperatorCommand;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Shutdown;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "gpu-inventory",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Release.class,
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Tells Kubernetes what its NVIDIA and AMD GPUs are, and whether they can be used.",
        footer = "%nEvery flag is also an environment variable: --host-root is GPU_INVENTORY_HOST_ROOT.")
public final class Main {
    private static final int USAGE_ERROR = 2;
    private static final Map<String, Supplier<Object>> COMMANDS = commands();

    private Main() {}

    public static void main(String[] args) {
        String[] given = args.length == 0 ? new String[] {"--help"} : args;
        Shutdown.exit(commandLine(System.getenv(), given).execute(given));
    }

    static CommandLine commandLine(Map<String, String> environment, String... args) {
        var commandLine = new CommandLine(new Main());
        // Reflecting on every command would cost the one that runs a tenth of a second.
        boolean one = args.length > 0 && COMMANDS.containsKey(args[0]);
        COMMANDS.forEach((name, command) -> {
            if (!one || name.equals(args[0])) {
                commandLine.addSubcommand(name, command.get());
            }
        });
        return commandLine
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setDefaultValueProvider(argument -> fromEnvironment(environment, argument))
                .setParameterExceptionHandler(Main::unparsed)
                .setExecutionExceptionHandler(Main::failure);
    }

    private static Map<String, Supplier<Object>> commands() {
        var commands = new LinkedHashMap<String, Supplier<Object>>();
        commands.put("probe", ProbeCommand::new);
        commands.put("labeller", LabellerCommand::new);
        commands.put("operator", OperatorCommand::new);
        commands.put("demo", DemoCommand::new);
        commands.put("capture", CaptureCommand::new);
        commands.put("plan", PlanCommand::new);
        commands.put("status", StatusCommand::new);
        commands.put("explain", ExplainCommand::new);
        commands.put("inspect", InspectCommand::new);
        commands.put("prune", PruneCommand::new);
        commands.put("completion", CompletionCommand::new);
        return commands;
    }

    private static @Nullable String fromEnvironment(Map<String, String> environment, ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        String value = environment
                .getOrDefault(
                        "GPU_INVENTORY_"
                                + option.longestName()
                                        .substring(2)
                                        .replace('-', '_')
                                        .toUpperCase(Locale.ROOT),
                        "")
                .strip();
        return value.isEmpty() ? null : value;
    }

    private static int unparsed(ParameterException e, String[] args) {
        String guess = e instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? " Did you mean " + unmatched.getSuggestions().get(0) + "?"
                : "";
        return usageError(e.getCommandLine(), e.getMessage() + "." + guess);
    }

    private static int usageError(CommandLine command, String message) {
        report(command, message + " See " + command.getCommandSpec().qualifiedName() + " --help");
        return USAGE_ERROR;
    }

    private static int failure(Exception e, CommandLine command, ParseResult parsed) throws Exception {
        if (!(e instanceof CommandFailure || e instanceof KubernetesClientException)) {
            throw e; // A fault of ours, for which the trace is the report.
        }
        if (e instanceof CommandFailure failure && failure.isUsage()) {
            return usageError(command, failure.getMessage() + ".");
        }
        report(command, ApiErrors.describe(e));
        return 1;
    }

    private static void report(CommandLine command, String message) {
        command.getErr().println("gpu-inventory: " + PlainText.line(message, 1000));
        command.getErr().flush();
    }

    static final class Release implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "gpu-inventory "
                        + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }
}
