package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.limit.MeteredStream;
import io.gpuinventory.image.limit.ScanBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Pulls from one repository. It follows each redirect by itself, because {@link RedirectPolicy} must see every one. */
final class Registry implements BlobStore {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);
    private static final Duration CONNECTING = Duration.ofSeconds(15);
    private static final int MOST_REDIRECTS = 5;
    private static final Pattern PARAMETER = Pattern.compile("(\\w+) *= *(?:\"([^\"]*)\"|([^, ]*))");
    private static final String MANIFESTS = String.join(
            ", ",
            "application/vnd.oci.image.index.v1+json",
            "application/vnd.oci.image.manifest.v1+json",
            "application/vnd.docker.distribution.manifest.list.v2+json",
            "application/vnd.docker.distribution.manifest.v2+json");

    private final Reference image;
    private final URI base;
    private final DockerCredentials credentials;
    private final ScanBudget budget;
    private final RedirectPolicy.Reach reach;
    private @Nullable String authorization;
    private String advice = "";

    Registry(Reference image, boolean plainHttp, DockerCredentials credentials, ScanBudget budget) {
        this.image = image;
        this.credentials = credentials;
        this.budget = budget;
        String host =
                image.registry().equals(Reference.DOCKER_HUB) ? "registry-1." + Reference.DOCKER_HUB : image.registry();
        base = address(
                URI.create("https://localhost"),
                (plainHttp ? "http://" : "https://") + host + "/v2/" + image.repository() + "/");
        reach = reachOf(base);
    }

    /** The manifest or the index that the reference names. */
    InputStream top() {
        return get("manifests/" + requireNonNullElse(image.digest(), String.valueOf(image.tag())));
    }

    @Override
    public InputStream manifest(Digest digest) {
        return get("manifests/" + digest);
    }

    @Override
    public InputStream blob(Digest digest) {
        return get("blobs/" + digest);
    }

    private InputStream get(String path) {
        try {
            HttpURLConnection answer = follow(base.resolve(path), base, authorization, null);
            // A token may run out during a long pull, so any request can be asked for a new one.
            if (answer.getResponseCode() == 401
                    && RedirectPolicy.sameOrigin(
                            base, URI.create(answer.getURL().toString()))) {
                logIn(requireNonNullElse(answer.getHeaderField("WWW-Authenticate"), ""));
                answer = follow(base.resolve(path), base, authorization, null);
            }
            return body(answer);
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private void logIn(String challenge) throws IOException {
        Optional<DockerCredentials.Login> login = credentials.find(image.registry());
        advice = login.isPresent() ? ", also as " + login.get() : ": there is no login for it, or no such image";
        if (!challenge.toLowerCase(Locale.ROOT).startsWith("bearer")) {
            authorization = login.map(DockerCredentials.Login::basic).orElse(null);
            return;
        }
        Map<String, String> parameters = PARAMETER
                .matcher(challenge)
                .results()
                .collect(toMap(
                        found -> found.group(1).toLowerCase(Locale.ROOT),
                        found -> requireNonNullElse(found.group(2), found.group(3)),
                        (first, again) -> first));
        URI realm = permitted(address(base, parameters.getOrDefault("realm", "")));
        if (login.isPresent() && !RedirectPolicy.ownTokenService(base, realm)) {
            advice = ": it wants the login sent to " + realm.getHost() + ", which is not its own domain";
            login = Optional.empty();
        }
        String query = "service=" + encoded(parameters.getOrDefault("service", "")) + "&scope="
                + encoded("repository:" + image.repository() + ":pull");
        HttpURLConnection answer = login.filter(own -> own.user().equals(DockerCredentials.TOKEN_USER))
                        .isPresent()
                ? follow(
                        realm,
                        realm,
                        null,
                        "grant_type=refresh_token&client_id=gpu-inventory&refresh_token="
                                + encoded(login.get().secret()) + "&" + query)
                : follow(
                        address(base, realm + (realm.getRawQuery() == null ? "?" : "&") + query),
                        realm,
                        login.map(DockerCredentials.Login::basic).orElse(null),
                        null);
        JsonNode token = SmallJson.tree(SmallJson.bytes(() -> body(answer), "token"), "token");
        authorization = "Bearer "
                + token.path("token")
                        .asText(token.path("access_token").asText(""))
                        .replaceAll("[^!-~]", "");
    }

    /** @param form to post, which no redirect is given */
    private HttpURLConnection follow(URI first, URI owner, @Nullable String secret, @Nullable String form)
            throws IOException {
        URI at = first;
        for (int hop = 0; hop <= MOST_REDIRECTS; hop++) {
            budget.expanded(0);
            var connection = (HttpURLConnection) permitted(at).toURL().openConnection();
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout((int) CONNECTING.toMillis());
            connection.setReadTimeout((int) LONGEST_SILENCE.toMillis());
            connection.setRequestProperty("Accept", MANIFESTS + ", */*");
            connection.setRequestProperty("User-Agent", "gpu-inventory");
            if (secret != null && RedirectPolicy.sameOrigin(owner, at)) {
                connection.setRequestProperty("Authorization", secret);
            }
            if (form != null && hop == 0) {
                connection.setDoOutput(true);
                try (OutputStream out = connection.getOutputStream()) {
                    out.write(form.getBytes(UTF_8));
                }
            }
            String location = connection.getHeaderField("Location");
            if (connection.getResponseCode() / 100 != 3 || location == null) {
                return connection;
            }
            connection.disconnect();
            at = address(at, location);
        }
        throw refused("redirects more than " + MOST_REDIRECTS + " times");
    }

    private InputStream body(HttpURLConnection answer) throws IOException {
        int code = answer.getResponseCode();
        if (code == 200) {
            return new MeteredStream(
                    answer.getInputStream(), (buffer, offset, count) -> budget.expanded(0), this::unreachable);
        }
        answer.disconnect();
        throw switch (code) {
            case 401, 403 -> refused("refuses " + image.repository() + " with " + code + advice);
            case 404 ->
                new ImageFailure(
                        ImageFailure.FailureReason.NOT_FOUND,
                        "the registry " + image.registry() + " does not have " + image + ", or a part of it");
            case 429 -> refused("answered 429: too many pulls; log in, or wait");
            default ->
                new ImageFailure(
                        ImageFailure.FailureReason.UNREACHABLE,
                        "the registry " + image.registry() + " answered " + code);
        };
    }

    private URI permitted(URI next) {
        RedirectPolicy.objection(base, reach, next, reachOf(next)).ifPresent(why -> {
            throw refused("leads to " + requireNonNullElse(next.getHost(), "an address") + ", which " + why);
        });
        return next;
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

    private URI address(URI from, String text) {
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

    private ImageFailure refused(String what) {
        return new ImageFailure(ImageFailure.FailureReason.REFUSED, "the registry " + image.registry() + " " + what);
    }

    private ImageFailure unreachable(IOException e) {
        String why = e instanceof UnknownHostException
                ? "there is no host " + e.getMessage()
                : String.valueOf(e.getMessage());
        return new ImageFailure(
                ImageFailure.FailureReason.UNREACHABLE,
                "cannot reach the registry " + image.registry() + ": " + why
                        + (e instanceof SSLException ? ". One without TLS needs --plain-http" : ""));
    }

    private static String encoded(String value) {
        return URLEncoder.encode(value, UTF_8);
    }
}
