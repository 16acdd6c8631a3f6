package io.gpuinventory.e2e;

import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.List;

/** The built distribution, or with -Dproduct=native the native binary. */
final class Product {
    static final Path HOME =
            Path.of("../cli/target/dist/gpu-inventory").toAbsolutePath().normalize();
    static final Path BINARY =
            Path.of("../cli/target/native/gpu-inventory").toAbsolutePath().normalize();
    static final boolean NATIVE = "native".equals(System.getProperty("product"));

    private Product() {}

    /** It sees no kubeconfig but one that a flag names. */
    static ProcessBuilder command(Object... arguments) {
        if (NATIVE) {
            return program(BINARY, arguments);
        }
        ProcessBuilder command = commandAt(HOME, arguments);
        String name = command.command().stream().skip(1).findFirst().orElse("");
        command.environment().put("GPU_INVENTORY_JAVA_OPTS", ClassArchives.optionsFor(name));
        return command;
    }

    static ProcessBuilder commandAt(Path home, Object... arguments) {
        return program(home.resolve("bin/gpu-inventory"), arguments);
    }

    static ProcessBuilder program(Path program, Object... arguments) {
        var command = new ProcessBuilder(Shell.words(program, List.of(arguments)));
        command.environment()
                .keySet()
                .removeIf(name -> name.startsWith("KUBERNETES_") || name.startsWith("GPU_INVENTORY_"));
        command.environment().put("KUBECONFIG", "/nonexistent");
        command.environment()
                .put("XDG_CACHE_HOME", Path.of("target/cache").toAbsolutePath().toString());
        return command;
    }

    /** The binary takes such an option as an argument, and the launcher from its environment. */
    static void addJavaOption(ProcessBuilder command, String option) {
        if (NATIVE) {
            command.command(Shell.words(command.command(), option));
        } else {
            command.environment().put("GPU_INVENTORY_JAVA_OPTS", option);
        }
    }
}
