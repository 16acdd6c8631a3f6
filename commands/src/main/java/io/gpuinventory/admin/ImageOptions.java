package io.gpuinventory.admin;

import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.Platform;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Durations;
import io.gpuinventory.terminal.ProgressBar;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how images are read. */
final class ImageOptions {
    @Option(
            names = "--platform",
            paramLabel = "OS/ARCH",
            description = "Which image of an index to read. Default: linux/amd64.")
    private @Nullable String platform;

    @Option(names = "--plain-http", description = "The registry has no TLS.")
    private boolean plainHttp;

    @Option(
            names = "--docker-config",
            paramLabel = "DIR",
            description = "Has a config.json with logins. May be repeated. Default: $DOCKER_CONFIG, else ~/.docker.")
    private List<Path> dockerConfigs = new ArrayList<>();

    @Option(
            names = "--cache-dir",
            paramLabel = "DIR",
            description = "For what was found in each layer; none turns it off. Default: ~/.cache/gpu-inventory.")
    private @Nullable String cache;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long one image may take. Default: 2h.")
    private Duration time = ScanBudget.USUAL_TIME;

    Inspector inspector(ProgressBar bar) {
        Path home = variable("HOME").orElse(Path.of(System.getProperty("user.home")));
        return new Inspector(
                platform == null
                        ? null
                        : Platform.parse(platform)
                                .orElseThrow(() -> CommandFailure.usage(
                                        "--platform takes a system and a processor, such as linux/arm64")),
                plainHttp,
                dockerConfigs.isEmpty()
                        ? List.of(variable("DOCKER_CONFIG").orElse(home.resolve(".docker")))
                        : dockerConfigs,
                cache == null
                        ? variable("XDG_CACHE_HOME")
                                .orElse(home.resolve(".cache"))
                                .resolve("gpu-inventory")
                        : cache.strip().equalsIgnoreCase("none") ? null : Path.of(cache),
                time,
                bar::show);
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
