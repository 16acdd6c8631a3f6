package io.gpuinventory.image.source;

import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * How registries are reached.
 *
 * @param tls null for Java's own certificate authorities
 * @param trustedHosts token services and blob stores that the rules would refuse, each as host or host:port
 * @param firstRetry each further retry waits twice as long
 */
public record PullSettings(
        boolean plainHttp,
        DockerCredentials credentials,
        ProxySettings proxies,
        @Nullable SSLSocketFactory tls,
        Set<String> trustedHosts,
        Duration firstRetry) {
    public static final Duration FIRST_RETRY = Duration.ofMillis(500);

    boolean trusts(URI address) {
        String host = String.valueOf(address.getHost()).toLowerCase(Locale.ROOT);
        return trustedHosts.contains(host) || trustedHosts.contains(host + ":" + RedirectPolicy.port(address));
    }
}
