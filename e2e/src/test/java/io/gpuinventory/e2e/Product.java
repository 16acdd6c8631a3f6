package io.gpuinventory.e2e;

import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.List;

/** The built distribution. */
final class Product {
    static final Path HOME =
            Path.of("../cli/target/dist/gpu-inventory").toAbsolutePath().normalize();

    private Product() {}

    /** It sees no kubeconfig but one that a flag names. */
    static ProcessBuilder command(Object... arguments) {
        ProcessBuilder command = commandAt(HOME, arguments);
        String name = command.command().stream().skip(1).findFirst().orElse("");
        command.environment().put("GPU_INVENTORY_JAVA_OPTS", ClassArchives.optionsFor(name));
        return command;
    }

    static ProcessBuilder commandAt(Path home, Object... arguments) {
        var command = new ProcessBuilder(Shell.words(home.resolve("bin/gpu-inventory"), List.of(arguments)));
        command.environment()
                .keySet()
                .removeIf(name -> name.startsWith("KUBERNETES_") || name.startsWith("GPU_INVENTORY_"));
        command.environment().put("KUBECONFIG", "/nonexistent");
        command.environment()
                .put("XDG_CACHE_HOME", Path.of("target/cache").toAbsolutePath().toString());
        return command;
    }
}
