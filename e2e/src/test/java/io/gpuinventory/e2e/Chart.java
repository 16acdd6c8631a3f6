package io.gpuinventory.e2e;

import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The Helm chart, in one cluster. */
record Chart(Path kubeconfig, Object folder) {
    static final String FOLDER = "../deploy/helm/gpu-inventory";
    static final String NAMESPACE = "gpu-inventory";

    Chart(Path kubeconfig) {
        this(kubeconfig, FOLDER);
    }

    /** Installs or upgrades. Each setting is as for --set. */
    String install(String... settings) {
        return helm("upgrade", "--install", "gpu-inventory", folder, "--create-namespace", flags(settings))
                .succeeded();
    }

    String installWith(Path values) {
        return helm("upgrade", "--install", "gpu-inventory", folder, "--values", values)
                .succeeded();
    }

    void uninstall() {
        helm("uninstall", "gpu-inventory", "--ignore-not-found").succeeded();
    }

    static Shell.Result template(String... settings) {
        return Shell.run(
                Binaries.of("helm"),
                "template",
                "gpu-inventory",
                FOLDER,
                "--namespace",
                NAMESPACE,
                "--kube-version=1.30.0",
                flags(settings));
    }

    private Shell.Result helm(Object... arguments) {
        return Shell.run(Binaries.of("helm"), List.of(arguments), "--kubeconfig", kubeconfig, "--namespace", NAMESPACE);
    }

    private static List<String> flags(String... settings) {
        return Arrays.stream(settings).map(setting -> "--set=" + setting).toList();
    }
}
