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
        if (program.equals("cuobjdump")) {
            return cached(program, program, List.of("cuda-cuobjdump=13.0"));
        }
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

    /** A file of a Debian package, which is unpacked and not installed, so that it starts no service. */
    static synchronized Path fromDebian(String name, String file) {
        Path folder = CACHE.resolve("debian-" + name);
        if (!Files.exists(folder.resolve(file)) && Needs.onPath("apt-get").isPresent()) {
            // Another test's process may be doing the same, so it appears whole or not at all.
            Shell.run(
                    "sh",
                    "-c",
                    "mkdir -p \"$0.$$\" && cd \"$0.$$\" && apt-get download $1 && dpkg -x ./*.deb . && mv -T \"$0.$$\" \"$0\"; rm -rf \"$0.$$\"",
                    folder,
                    name);
        }
        Needs.orSkip(Files.exists(folder.resolve(file)), "Debian's package " + name + ", after apt-get update");
        return folder.resolve(file);
    }

    /** The folder of one conda-forge package, without what it depends on. */
    static Path fromConda(String file) {
        Path folder = CACHE.resolve("conda-" + file);
        if (!Files.exists(folder) && Needs.onPath("micromamba").isPresent()) {
            Shell.run(
                            "micromamba",
                            "create",
                            "-y",
                            "-q",
                            "-p",
                            folder,
                            "https://conda.anaconda.org/conda-forge/linux-64/" + file + ".conda")
                    .succeeded();
        }
        Needs.orSkip(Files.exists(folder), "micromamba, to install " + file);
        return folder;
    }

    /** A jar from Maven's repository, by group:artifact:version. */
    static Path fromMaven(String artifact) {
        String[] parts = artifact.split(":");
        Path jar =
                CACHE.resolve("jars/" + parts[1] + "-" + parts[2] + (parts.length > 4 ? "-" + parts[4] : "") + ".jar");
        if (!Files.exists(jar)) {
            Shell.run(
                            "mvn",
                            "-B",
                            "-q",
                            "-N",
                            "dependency:copy",
                            "-Dartifact=" + artifact,
                            "-DoutputDirectory=" + jar.getParent())
                    .succeeded();
        }
        return jar;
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
