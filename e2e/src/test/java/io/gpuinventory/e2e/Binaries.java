package io.gpuinventory.e2e;

import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Finds the programs that tests run: on PATH or in KUBEBUILDER_ASSETS, else in a cache that micromamba fills. */
final class Binaries {
    private static final String KUBERNETES = "1.34.3";
    private static final Path CACHE = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "gpu-inventory");

    private Binaries() {}

    static synchronized Path of(String program) {
        Optional<Path> given = Needs.onPath(program)
                .or(() -> Optional.ofNullable(System.getenv("KUBEBUILDER_ASSETS"))
                        .map(folder -> Path.of(folder, program))
                        .filter(Files::isExecutable));
        // A kubectl that happens to be on PATH may be years apart from the cached server.
        if (given.isPresent()
                && !(program.equals("kubectl") && of("kube-apiserver").startsWith(CACHE))) {
            return given.get();
        }
        // conda-forge's Prometheus comes without promtool.
        Needs.orSkip(!program.startsWith("prom"), program + " on PATH, as from Debian's package prometheus");
        return program.equals("actionlint")
                ? cached(program, "actionlint", List.of("actionlint"))
                : cached(
                        program,
                        "kubernetes-" + KUBERNETES,
                        List.of(
                                "kubernetes-server=" + KUBERNETES,
                                "kubernetes-client=" + KUBERNETES,
                                "kubernetes-helm",
                                "etcd"));
    }

    static int kubernetesMinorVersion() {
        return Integer.parseInt(
                Shell.run(of("kube-apiserver"), "--version").succeeded().split("\\.")[1]);
    }

    private static Path cached(String program, String environment, List<String> packages) {
        Path file = CACHE.resolve(environment + "/bin/" + program);
        if (!Files.isExecutable(file)
                && System.getProperty("os.name").equals("Linux")
                && Needs.onPath("micromamba").isPresent()) {
            System.err.println("installing " + packages + " into " + CACHE);
            Shell.run(
                            "micromamba",
                            "create",
                            "-y",
                            "-q",
                            "-p",
                            CACHE.resolve(environment),
                            "-c",
                            "conda-forge",
                            packages)
                    .succeeded();
        }
        Needs.orSkip(
                Files.isExecutable(file), program + " on PATH or in KUBEBUILDER_ASSETS, or micromamba to install it");
        return file;
    }
}
