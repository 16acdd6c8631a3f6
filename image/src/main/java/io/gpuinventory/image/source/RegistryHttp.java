package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Makes the requests of one pull. It follows each redirect by itself, because {@link RedirectPolicy} must see every one. */
final class RegistryHttp {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);
    private static final Duration CONNECTING = Duration.ofSeconds(15);
    private static final int MOST_REDIRECTS = 5;
    private static final int LONGEST_ERROR_BYTES = 1 << 14;
    private static final String MANIFESTS = String.join(
            ", ",
            "application/vnd.oci.image.index.v1+json",
            "application/vnd.oci.image.manifest.v1+json",
            "application/vnd.docker.distribution.manifest.list.v2+json",
            "application/vnd.docker.distribution.manifest.v2+json");

    /** @param authorization what was sent to this address */
    record RegistryReply(
            HttpURLConnection connection,
            URI address,
            int code,
            @Nullable String authorization) {
        /** What the server says in the body of a refusal, in brackets; else nothing. It ends the request. */
        String words() {
            try (InputStream body = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
                String text = new String(body.readNBytes(LONGEST_ERROR_BYTES), UTF_8).strip();
                if (text.startsWith("{")) {
                    JsonNode json = new ObjectMapper().readTree(text);
                    text = Stream.of("message", "details", "error_description")
                            .flatMap(field -> json.findValuesAsText(field).stream())
                            .distinct()
                            .collect(joining("; "));
                }
                return text.isBlank() || text.startsWith("<") ? "" : " (\"" + PlainText.line(text, 200) + "\")";
            } catch (IOException e) {
                return "";
            } finally {
                connection.disconnect();
            }
        }
    }

    final URI base;
    private final String registry;
    private final PullSettings settings;
    private final ScanBudget budget;
    private final RedirectPolicy.Reach reach;
    private volatile boolean hasAnswered;

    RegistryHttp(Reference image, PullSettings settings, ScanBudget budget) {
        this.settings = settings;
        this.budget = budget;
        registry = image.registry();
        String host = registry.equals(Reference.DOCKER_HUB) ? "registry-1." + Reference.DOCKER_HUB : registry;
        base = address(
                URI.create("https://localhost"),
                (settings.plainHttp() ? "http://" : "https://") + host + "/v2/" + image.repository() + "/");
        reach = reachOf(base);
    }

    /**
     * @param authorizations gives the header for each address on the way
     * @param from the first byte that is wanted
     * @param form to post, which no redirect is given
     * @throws Retries.TransientFailure where another try may do better
     */
    RegistryReply request(URI first, Function<URI, Optional<String>> authorizations, long from, @Nullable String form)
            throws Retries.TransientFailure {
        return request(form == null ? "GET" : "POST", first, authorizations, from, form);
    }

    /** @param method of the first request. A redirect of a POST is followed with a GET. */
    RegistryReply request(
            String method, URI first, Function<URI, Optional<String>> authorizations, long from, @Nullable String form)
            throws Retries.TransientFailure {
        URI at = first;
        try {
            for (int hop = 0; hop <= MOST_REDIRECTS; hop++) {
                budget.expanded(0);
                HttpURLConnection connection = open(permitted(at));
                Optional<String> authorization = authorizations.apply(at);
                authorization.ifPresent(header -> connection.setRequestProperty("Authorization", header));
                if (from > 0) {
                    connection.setRequestProperty("Range", "bytes=" + from + "-");
                }
                connection.setRequestMethod(hop > 0 && form != null ? "GET" : method);
                if (form != null && hop == 0) {
                    connection.setDoOutput(true);
                    try (OutputStream out = connection.getOutputStream()) {
                        out.write(form.getBytes(UTF_8));
                    }
                }
                // Else asking for the code would try a connection that has failed a second time.
                connection.connect();
                var answer =
                        new RegistryReply(connection, at, connection.getResponseCode(), authorization.orElse(null));
                hasAnswered = true;
                String location = connection.getHeaderField("Location");
                if (answer.code() / 100 != 3 || location == null) {
                    return unlessBusy(answer);
                }
                connection.disconnect();
                at = address(at, location);
            }
        } catch (IOException e) {
            if (isLasting(e)) {
                throw unreachable(at, e);
            }
            throw new Retries.TransientFailure(unreachable(at, e), Duration.ZERO);
        }
        throw refused("redirects more than " + MOST_REDIRECTS + " times");
    }

    URI permitted(URI next) {
        RedirectPolicy.objection(base, reach, next, reachOf(next), settings.trusts(next))
                .ifPresent(why -> {
                    throw refused("leads to " + requireNonNullElse(next.getHost(), "an address") + ", which " + why);
                });
        return next;
    }

    URI address(URI from, String text) {
        try {
            URI address = from.resolve(new URI(text));
            if (address.getPort() <= 0xffff) {
                return address;
            }
        } catch (URISyntaxException e) {
            throw refused("gave an address that is none");
        }
        throw refused("has a port that is none");
    }

    ImageFailure refused(String what) {
        return new ImageFailure(ImageFailure.FailureReason.REFUSED, "the registry " + registry + " " + what);
    }

    ImageFailure unreachable(URI at, IOException e) {
        String why = e instanceof UnknownHostException
                ? "there is no host " + e.getMessage()
                : String.valueOf(e.getMessage());
        String advice = isUntrusted(e)
                ? ". If its certificate is from your own authority, give that with --ca-file (the chart's images.caBundle)"
                : e instanceof SSLException && !hasAnswered ? ". One without TLS needs --plain-http" : "";
        return new ImageFailure(
                ImageFailure.FailureReason.UNREACHABLE,
                "cannot reach the registry " + registry
                        + settings.proxies()
                                .proxyFor(at)
                                .map(proxy -> " through the proxy " + proxy)
                                .orElse("") + ": " + PlainText.line(why, 200) + advice);
    }

    private HttpURLConnection open(URI address) throws IOException {
        ProxySettings.ProxyServer proxy = settings.proxies().proxyFor(address).orElse(null);
        var connection = (HttpURLConnection)
                (proxy == null
                        ? address.toURL().openConnection()
                        : address.toURL().openConnection(proxy.proxy()));
        if (proxy != null && proxy.user() != null) {
            connection.setAuthenticator(proxy.authenticator());
        }
        if (connection instanceof HttpsURLConnection secure && settings.tls() != null) {
            secure.setSSLSocketFactory(settings.tls());
        }
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout((int) CONNECTING.toMillis());
        connection.setReadTimeout((int) LONGEST_SILENCE.toMillis());
        connection.setRequestProperty("Accept", MANIFESTS + ", */*");
        connection.setRequestProperty("User-Agent", "gpu-inventory");
        return connection;
    }

    private RegistryReply unlessBusy(RegistryReply answer) throws Retries.TransientFailure {
        if (!Set.of(408, 429, 500, 502, 503, 504).contains(answer.code())) {
            return answer;
        }
        Duration wait = Retries.retryAfter(answer.connection().getHeaderField("Retry-After"), Instant.now());
        throw new Retries.TransientFailure(
                answer.code() == 429
                        ? refused("answered 429" + answer.words() + ": too many pulls; log in, or wait")
                        : new ImageFailure(
                                ImageFailure.FailureReason.UNREACHABLE,
                                "the registry " + registry + " answered " + answer.code() + answer.words()),
                wait);
    }

    /** A wrong name, port, login or certificate is told at once. A registry that has answered before may only be restarting. */
    private boolean isLasting(IOException e) {
        String message = String.valueOf(e.getMessage());
        return isUntrusted(e)
                || message.matches("(?s)Unable to tunnel.* 40[37] .*")
                || (!hasAnswered
                        && (e instanceof UnknownHostException
                                || e instanceof ConnectException
                                || message.matches("(?is).*(unrecognized SSL message|connect timed out).*")));
    }

    private static boolean isUntrusted(IOException e) {
        return e.getCause() instanceof CertificateException;
    }

    /** A name that only a proxy can resolve is that proxy's to judge. Java keeps an answer for 30 s, so we connect to what was judged. */
    private static RedirectPolicy.Reach reachOf(URI address) {
        try {
            return address.getHost() == null
                    ? RedirectPolicy.Reach.FORBIDDEN
                    : Arrays.stream(InetAddress.getAllByName(address.getHost()))
                            .map(RedirectPolicy::reachOf)
                            .max(Comparator.naturalOrder())
                            .orElseThrow();
        } catch (UnknownHostException e) {
            return RedirectPolicy.Reach.PUBLIC;
        }
    }
}
