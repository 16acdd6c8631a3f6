package io.gpuinventory.admin;

import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.image.source.CertificateAuthorities;
import io.gpuinventory.image.source.DockerCredentials;
import io.gpuinventory.image.source.Platform;
import io.gpuinventory.image.source.ProxySettings;
import io.gpuinventory.image.source.PullSettings;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Durations;
import io.gpuinventory.terminal.ProgressBar;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The flags that say how images are read. */
final class ImageOptions {
    private static final String PODMAN_LOGINS = "containers/auth.json";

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
            description =
                    "A config.json with registry logins, or the folder that has one. May be repeated. Default: Docker's and Podman's.")
    private List<Path> dockerConfigs = new ArrayList<>();

    @Option(
            names = "--cache-dir",
            paramLabel = "DIR",
            description =
                    "Where to cache the result for each layer; none turns the cache off. Default: ~/.cache/gpu-inventory.")
    private @Nullable String cache;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Durations.class,
            description = "How long reading one image may take. Default: 2h.")
    private Duration time = ScanBudget.USUAL_TIME;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description =
                    "Also trust these certificate authorities, in PEM. May be repeated. $SSL_CERT_FILE is always trusted.")
    private List<Path> caFiles = new ArrayList<>();

    @Option(
            names = "--trust-host",
            paramLabel = "HOST",
            description =
                    "Allow the registry to redirect to this token service or blob store, which would otherwise be refused. May be repeated.")
    private List<String> trustedHosts = new ArrayList<>();

    Inspector inspector(ProgressBar bar) {
        Path home = variable("HOME").orElse(Path.of(System.getProperty("user.home")));
        return new Inspector(
                platform == null
                        ? null
                        : Platform.parse(platform)
                                .orElseThrow(() -> CommandFailure.usage(
                                        "--platform takes a system and a processor, such as linux/arm64")),
                pullSettings(home),
                cache == null
                        ? variable("XDG_CACHE_HOME")
                                .orElse(home.resolve(".cache"))
                                .resolve("gpu-inventory")
                        : cache.strip().equalsIgnoreCase("none") ? null : Path.of(cache),
                time,
                bar::show);
    }

    private PullSettings pullSettings(Path home) {
        List<Path> logins = !dockerConfigs.isEmpty()
                ? dockerConfigs
                : Stream.of(
                                variable("REGISTRY_AUTH_FILE"),
                                variable("DOCKER_CONFIG").or(() -> Optional.of(home.resolve(".docker"))),
                                variable("XDG_RUNTIME_DIR").map(folder -> folder.resolve(PODMAN_LOGINS)),
                                Optional.of(variable("XDG_CONFIG_HOME")
                                        .orElse(home.resolve(".config"))
                                        .resolve(PODMAN_LOGINS)))
                        .flatMap(Optional::stream)
                        .toList();
        List<Path> authorities = Stream.concat(
                        caFiles.stream(), variable("SSL_CERT_FILE").filter(ImageOptions::usable).stream())
                .toList();
        Set<String> hosts = trustedHosts.stream()
                .flatMap(list -> PlainText.entries(list).stream())
                .map(text -> Reference.host(text)
                        .orElseThrow(
                                () -> CommandFailure.usage("--trust-host takes a host such as auth.example:8443, not '"
                                        + PlainText.line(text, 60) + "'")))
                .collect(toSet());
        try {
            return new PullSettings(
                    plainHttp,
                    new DockerCredentials(logins),
                    new ProxySettings(System.getenv()),
                    authorities.isEmpty() ? null : CertificateAuthorities.trusting(authorities),
                    hosts,
                    PullSettings.FIRST_RETRY);
        } catch (ImageFailure e) {
            throw new CommandFailure(String.valueOf(e.getMessage()), e);
        }
    }

    /** The variable is set for other programs too, and must not stop a scan that needs no registry. */
    private static boolean usable(Path authorities) {
        Optional<String> problem = CertificateAuthorities.problem(authorities);
        problem.ifPresent(
                why -> LoggerFactory.getLogger(ImageOptions.class).warn("going on without SSL_CERT_FILE: {}", why));
        return problem.isEmpty();
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
