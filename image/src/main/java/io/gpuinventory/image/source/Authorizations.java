package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.gpuinventory.image.limit.ScanBudget;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers a registry's challenges, and keeps the tokens that all downloads of one pull share. Each goes only to the server that asked for it. */
final class Authorizations {
    private static final Pattern BEARER = Pattern.compile("(?i)(?:^|,)\\s*bearer\\s+(.*)");
    private static final Pattern PARAMETER = Pattern.compile("(\\w+) *= *(?:\"([^\"]*)\"|([^, ]*))");

    /** The protocol's default, and its least. */
    private static final long USUAL_SECONDS = 60;

    private record Grant(URI server, String header, Deadline expiry) {}

    private final Reference image;
    private final PullSettings settings;
    private final RegistryHttp http;
    private final List<Grant> grants = new CopyOnWriteArrayList<>();
    private volatile String advice = "";

    /** What the token service said when it refused the login, which is then not sent again. */
    private volatile @Nullable String loginRefusal;

    Authorizations(Reference image, PullSettings settings, RegistryHttp http) {
        this.image = image;
        this.settings = settings;
        this.http = http;
    }

    Optional<String> headerFor(URI address) {
        return grants.stream()
                .filter(grant -> RedirectPolicy.sameOrigin(grant.server(), address)
                        && !grant.expiry().passed())
                .map(Grant::header)
                .findFirst();
    }

    void forget(String header) {
        grants.removeIf(grant -> grant.header().equals(header));
    }

    /** What to say after a refusal: who we were, or why we were no one. */
    String advice() {
        return advice + requireNonNullElse(loginRefusal, "");
    }

    /** A mirror that the registry has sent us on to gets no login, and may give a token all the same. */
    synchronized void answer(RegistryHttp.RegistryReply challenged) throws Retries.TransientFailure {
        URI server = challenged.address();
        if (headerFor(server).isPresent()) {
            return;
        }
        Optional<DockerCredentials.Login> login = Optional.empty();
        if (RedirectPolicy.sameOrigin(http.base, server)) {
            List<String> remarks = new ArrayList<>();
            login = settings.credentials().find(image, remarks::add);
            advice = login.map(own -> ", also as " + own)
                    .orElse(": there is no login for it, or no such image"
                            + remarks.stream().map(". "::concat).collect(joining()));
        }
        Matcher bearer = BEARER.matcher(challenged.connection().getHeaderFields().entrySet().stream()
                .filter(header -> "WWW-Authenticate".equalsIgnoreCase(header.getKey()))
                .flatMap(header -> header.getValue().stream())
                .collect(joining(", ")));
        grants.removeIf(grant -> grant.expiry().passed());
        if (bearer.find()) {
            grants.add(token(server, bearer.group(1), login));
        } else {
            login.ifPresent(own -> grants.add(new Grant(server, own.basic(), Ticker.SYSTEM.in(Duration.ofDays(365)))));
        }
    }

    private Grant token(URI server, String challenge, Optional<DockerCredentials.Login> known)
            throws Retries.TransientFailure {
        Map<String, String> parameters = PARAMETER
                .matcher(challenge)
                .results()
                .collect(toMap(
                        found -> found.group(1).toLowerCase(Locale.ROOT),
                        found -> requireNonNullElse(found.group(2), found.group(3)),
                        (first, again) -> first));
        URI realm = http.permitted(http.address(server, parameters.getOrDefault("realm", "")));
        Optional<String> objection = known.flatMap(any -> whyNoLoginFor(realm));
        objection.ifPresent(why -> advice = ": it wants the login sent to " + realm.getHost() + ", which " + why);
        Optional<DockerCredentials.Login> login = known.filter(any -> objection.isEmpty() && loginRefusal == null);
        String query = "service=" + encoded(parameters.getOrDefault("service", "")) + "&scope="
                + encoded(parameters.getOrDefault("scope", "repository:" + image.repository() + ":pull"));
        RegistryHttp.RegistryReply answer = login.filter(own -> own.user().equals(DockerCredentials.TOKEN_USER))
                        .isPresent()
                ? http.request(
                        realm,
                        any -> Optional.empty(),
                        0,
                        "grant_type=refresh_token&client_id=gpu-inventory&refresh_token="
                                + encoded(login.get().secret()) + "&" + query)
                : http.request(
                        http.address(server, realm + (realm.getRawQuery() == null ? "?" : "&") + query),
                        at -> login.filter(any -> RedirectPolicy.sameOrigin(realm, at))
                                .map(DockerCredentials.Login::basic),
                        0,
                        null);
        // A login that has expired must not keep us from a public image.
        if (login.isPresent() && answer.code() == HttpURLConnection.HTTP_UNAUTHORIZED) {
            loginRefusal = answer.words();
            return token(server, challenge, Optional.empty());
        }
        if (answer.code() != HttpURLConnection.HTTP_OK) {
            throw http.refused("refuses " + image.repository() + " with " + answer.code() + answer.words() + advice());
        }
        JsonNode token = SmallJson.tree(body(answer), "token");
        long seconds = Math.min(
                Duration.ofDays(1).toSeconds(),
                Math.max(USUAL_SECONDS, token.path("expires_in").asLong()));
        return new Grant(
                server,
                "Bearer "
                        + token.path("token")
                                .asText(token.path("access_token").asText(""))
                                .replaceAll("[^!-~]", ""),
                Ticker.SYSTEM.in(Duration.ofSeconds(seconds * 9 / 10)));
    }

    private Optional<String> whyNoLoginFor(URI realm) {
        if (RedirectPolicy.dropsTls(http.base, realm)) {
            return Optional.of("has no TLS");
        }
        return RedirectPolicy.ownTokenService(http.base, realm) || settings.trusts(realm)
                ? Optional.empty()
                : Optional.of("is not its own domain" + RedirectPolicy.howToTrust(realm));
    }

    private byte[] body(RegistryHttp.RegistryReply answer) throws Retries.TransientFailure {
        try (InputStream in = answer.connection().getInputStream()) {
            byte[] bytes = in.readNBytes(ScanBudget.MAX_DOCUMENT_BYTES);
            if (bytes.length < answer.connection().getContentLengthLong()) {
                throw new EOFException("its token was cut off");
            }
            return bytes;
        } catch (IOException e) {
            throw new Retries.TransientFailure(http.unreachable(answer.address(), e), Duration.ZERO);
        }
    }

    private static String encoded(String value) {
        return URLEncoder.encode(value, UTF_8);
    }
}
