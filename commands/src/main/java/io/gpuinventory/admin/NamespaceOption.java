package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.terminal.CommandFailure;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The namespace that a command takes for the user's own. */
final class NamespaceOption {
    static final String NAME = "[a-z0-9][a-z0-9.-]*";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description =
                    "The namespace of a NAME that has none. If you may not list pods everywhere, they are listed here. Default: the context's.")
    private @Nullable String flagged;

    /** Checks it before any connection is made. */
    Optional<String> given() {
        Optional<String> name =
                Optional.ofNullable(flagged).map(text -> text.strip().toLowerCase(Locale.ROOT));
        if (name.filter(text -> !text.matches(NAME)).isPresent()) {
            throw CommandFailure.usage("--namespace takes the name of a namespace");
        }
        return name;
    }

    String in(KubernetesClient client) {
        return given().orElse(requireNonNullElse(client.getNamespace(), "default"));
    }
}
