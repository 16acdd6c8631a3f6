package io.gpuinventory.image.testing;

import io.gpuinventory.image.Inspector;
import io.gpuinventory.image.source.DockerCredentials;
import io.gpuinventory.image.source.ProxySettings;
import io.gpuinventory.image.source.PullSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Inspectors that reach nothing but loopback, and retry at once. */
public final class Inspectors {
    private Inspectors() {}

    public static PullSettings settings(List<Path> logins, String... trustedHosts) {
        return new PullSettings(
                true,
                new DockerCredentials(logins),
                new ProxySettings(Map.of()),
                null,
                Set.of(trustedHosts),
                Duration.ofMillis(1));
    }

    public static Inspector with(PullSettings settings) {
        return new Inspector(null, settings, null, Duration.ofMinutes(1), (done, all) -> {});
    }
}
