package io.gpuinventory.command;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.terminal.CommandFailure;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The name of the machine's Node. */
final class NodeNameOption {
    @Option(
            names = "--node-name",
            paramLabel = "NAME",
            description = "The name of this machine's Node. Default: the host name.")
    private @Nullable String given;

    String name(ProbedHost probed) {
        String name = given == null ? probed.hostName() : given.strip().toLowerCase(Locale.ROOT);
        if (!name.matches("[a-z0-9][a-z0-9.-]{0,252}")) {
            throw CommandFailure.usage("'" + PlainText.line(name, 60)
                    + "' is not the name of a Node: pass --node-name with a name from kubectl get nodes");
        }
        return name;
    }
}
