package io.gpuinventory.e2e;

import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the Kubernetes programs: on PATH or in KUBEBUILDER_ASSETS, else in a cache that micromamba fills. */
final class Binaries {
    static final String VERSION = "1.34.3";

    private static final Path CACHE = Path.of(
            System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
            "gpu-inventory",
            "kubernetes-" + VERSION);

    private Binaries() {}

    static synchronized Path of(String program) {
        Path cached = CACHE.resolve("bin").resolve(program);
        Optional<Path> given = Needs.onPath(program)
                .or(() -> Optional.ofNullable(System.getenv("KUBEBUILDER_ASSETS"))
                        .map(folder -> Path.of(folder, program))
                        .filter(Files::isExecutable));
        // A kubectl that happens to be on PATH may be years apart from the cached server.
        if (given.isPresent()
                && !(program.equals("kubectl") && of("kube-apiserver").startsWith(CACHE))) {
            return given.get();
        }
        if (!Files.isExecutable(cached)
                && System.getProperty("os.name").equals("Linux")
                && Needs.onPath("micromamba").isPresent()) {
            System.err.println("installing Kubernetes " + VERSION + " into " + CACHE);
            Shell.run(
                            "micromamba",
                            "create",
                            "-y",
                            "-q",
                            "-p",
                            CACHE,
                            "-c",
                            "conda-forge",
                            "kubernetes-server=" + VERSION,
                            "kubernetes-client=" + VERSION,
                            "kubernetes-helm",
                            "etcd")
                    .succeeded();
        }
        Needs.orSkip(
                Files.isExecutable(cached), program + " on PATH or in KUBEBUILDER_ASSETS, or micromamba to install it");
        return cached;
    }
}
