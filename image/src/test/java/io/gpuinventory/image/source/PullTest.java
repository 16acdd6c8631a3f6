package io.gpuinventory.image.source;

import static io.gpuinventory.image.source.MockRegistry.authorization;
import static io.gpuinventory.image.source.MockRegistry.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import io.gpuinventory.image.Inspection;
import io.gpuinventory.image.limit.ImageFailure;
import io.gpuinventory.image.testing.Code;
import io.gpuinventory.image.testing.Inspectors;
import io.gpuinventory.image.testing.Oci;
import io.gpuinventory.image.testing.Tar;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What real registries do during a pull, on mocks. */
class PullTest {
    private static final Oci IMAGE =
            Oci.of(IntStream.range(0, 5).mapToObj(PullTest::layer).toArray(byte[][]::new));
    private static final String LOGIN = "Basic bWU6c2VjcmV0";

    @TempDir
    Path folder;

    @AutoClose
    private final MockRegistry registry = new MockRegistry(IMAGE, "127.0.0.1", null);

    @AutoClose
    private final MockRegistry elsewhere = new MockRegistry(IMAGE, "127.0.0.2", null);

    PullTest() throws IOException {}

    /** One registry then names a realm that refuses anonymous clients, and another gives no challenge. */
    @ParameterizedTest
    @ValueSource(ints = {400, 401, 403})
    void aTokenThatRunsOutIsDroppedAndAskedForAnew(int code) {
        var once = new AtomicBoolean(true);
        registry.interference = exchange -> {
            if (isBlob(exchange) && once.getAndSet(false)) {
                registry.validTokens.clear();
            }
            return authorization(exchange) != null
                    && !registry.hasValidToken(exchange)
                    && send(
                            exchange,
                            code,
                            "{}",
                            "WWW-Authenticate",
                            "Bearer realm=\"http://" + elsewhere.host() + "/token\"");
        };

        assertThat(pull().files()).hasSize(5);
        assertThat(elsewhere.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDownloadThatIsCutGoesOnWhereItWas(boolean servesRanges) {
        registry.servesRanges = servesRanges;
        registry.interference = exchange -> registry.hasValidToken(exchange)
                && !exchange.getRequestHeaders().containsKey("Range")
                && registry.sendBlob(exchange, 0.5);

        assertThat(pull().files()).hasSize(5);
        assertThat(registry.requests)
                .filteredOn(request -> request.matches(".* bytes=[1-9][0-9]*-"))
                .hasSize(IMAGE.blobs.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503})
    void aBusyRegistryIsAskedAgainAndAtLastQuoted(int code) {
        var refusals = new AtomicInteger(3);
        registry.interference = exchange -> refusals.getAndDecrement() > 0
                && send(exchange, code, "{'errors': [{'message': 'come back later'}]}", "Retry-After", "0");
        assertThat(pull().files()).hasSize(5);

        refusals.set(1000);
        assertThatThrownBy(this::pull).hasMessageContaining(code + " (\"come back later\")");
        assertThat(refusals).hasValue(993);
    }

    @Test
    void retryAfterIsSecondsOrADateAndAQuotaIsToldAtOnce() {
        assertThat(Stream.of(" 90", "Thu, 01 Jan 1970 00:01:30 GMT", "soon")
                        .map(header -> Retries.retryAfter(header, Instant.EPOCH).toSeconds()))
                .containsExactly(90L, 90L, 0L);

        registry.interference = exchange -> send(exchange, 429, "{}", "Retry-After", "21600");
        assertThatThrownBy(this::pull).hasMessageContaining("too many pulls");
        assertThat(registry.requests).hasSize(1);
    }

    @Test
    void aRefusalHasTheRegistrysOwnWordsAsText() {
        registry.interference =
                exchange -> send(exchange, 412, "{'errors': [{'message': 'not \\u001b[2Jscanned\\nyet'}]}");

        assertThatThrownBy(this::pull)
                .hasMessageEndingWith("answered 412 (\"not [2Jscanned yet\")")
                .matches(e -> ((ImageFailure) e).kind() == ImageFailure.FailureReason.REFUSED);
    }

    @Test
    void aMirrorWithAChallengeOfItsOwnGetsItsScopeAndNoLogin() throws IOException {
        registry.interference = exchange -> isBlob(exchange)
                && send(exchange, 307, "{}", "Location", "http://" + elsewhere.host() + exchange.getRequestURI());
        elsewhere.interference = exchange -> isBlob(exchange)
                && !elsewhere.hasValidToken(exchange)
                && send(
                        exchange,
                        401,
                        "{}",
                        "WWW-Authenticate",
                        "Basic realm=\"x\"",
                        "WWW-Authenticate",
                        "Bearer realm=\"/token\",scope=\"other\"");

        assertThat(pull(logins("{'auths': {'HOST': {'auth': 'bWU6c2VjcmV0'}}}")).files())
                .hasSize(5);
        assertThat(elsewhere.requests)
                .anyMatch(request -> request.contains("scope=other null"))
                .noneMatch(request -> request.contains("Basic")
                        || registry.validTokens.stream().anyMatch(request::contains));
    }

    @Test
    void aTokenServiceInAnotherDomainGetsTheLoginOnlyWhenItIsTrusted() throws IOException {
        elsewhere.login = LOGIN;
        registry.interference = exchange -> elsewhere.hasValidToken(exchange)
                ? registry.sendBlob(exchange, 1)
                : send(
                        exchange,
                        401,
                        "{}",
                        "WWW-Authenticate",
                        "Bearer realm=\"http://" + elsewhere.host() + "/token\"");
        List<Path> logins = logins("{'auths': {'HOST': {'auth': 'bWU6c2VjcmV0'}}}");

        assertThatThrownBy(() -> pull(logins)).hasMessageContaining("--trust-host=127.0.0.2");
        assertThatThrownBy(() -> pull(logins, "127.0.0.2:1")).hasMessageContaining("--trust-host");
        assertThat(elsewhere.requests).noneMatch(request -> request.contains(LOGIN));
        assertThat(pull(logins, "127.0.0.2").files()).hasSize(5);
    }

    @Test
    void theLoginWithTheLongestPathThatFitsWinsWhateverItsFile() throws IOException {
        registry.login = LOGIN;
        List<Path> wrong =
                logins("{'auths': {'HOST': {'auth': 'bWU6bm8='}, 'HOST/team/application': {'auth': 'bWU6bm8='}}}");
        List<Path> right =
                logins("{'auths': {'HOST/other': {'auth': 'bWU6bm8='}, 'HOST/Team/': {'auth': 'bWU6c2VjcmV0'}}}");

        assertThatThrownBy(() -> pull(wrong)).hasMessageContaining("(\"wrong password\"), also as me");
        assertThat(pull(List.of(wrong.get(0), right.get(0))).files()).hasSize(5);
    }

    @Test
    void aLoginThatIsRefusedOrDamagedDoesNotKeepUsFromAPublicImage() throws IOException {
        registry.interference = exchange -> LOGIN.equals(authorization(exchange)) && send(exchange, 401, "{}");

        assertThat(pull(List.of(
                                logins("{'auths': {'HOST': {'auth': 'bWU6c2VjcmV0'}}}")
                                        .get(0),
                                logins("{").get(0)))
                        .files())
                .hasSize(5);
        assertThat(registry.requests)
                .filteredOn(request -> request.contains(LOGIN))
                .hasSize(1);
    }

    @Test
    void aRangeThatIsRefusedIsAskedForFromTheStart() {
        Set<URI> cut = ConcurrentHashMap.newKeySet();
        registry.interference = exchange -> exchange.getRequestHeaders().containsKey("Range")
                ? send(exchange, 416, "{}")
                : registry.hasValidToken(exchange)
                        && cut.add(exchange.getRequestURI())
                        && registry.sendBlob(exchange, 0.9);

        assertThat(pull().files()).hasSize(5);
    }

    @Test
    void anImageThatIsNotFoundMayBeOnlyInTheLocalDocker() {
        registry.interference = exchange -> send(exchange, 404, "{}");

        assertThatThrownBy(() -> Inspectors.with(Inspectors.settings(List.of())).inspect(registry.host() + "/app:1"))
                .hasMessageEndingWith("docker save " + registry.host() + "/app:1 | gpu-inventory inspect -");
    }

    /** A seeded property test. -Dpulls=N makes it longer. */
    @Test
    void whateverGoesWrongTheAnswerIsThatOfACleanPullOrAClearError() {
        Inspection clean = pull();
        int pulls = Integer.getInteger("pulls", 40);
        int answered = 0;
        for (int seed = 0; seed < pulls; seed++) {
            var random = new Random(seed);
            int oneIn = seed % 4 == 0 ? 5 : 14;
            registry.servesRanges = random.nextBoolean();
            registry.interference = exchange -> switch (random.nextInt(oneIn)) {
                case 0 -> throw new IOException("the connection is closed with no answer");
                case 1 -> registry.hasValidToken(exchange) && registry.sendBlob(exchange, random.nextDouble());
                case 2 -> send(exchange, random.nextBoolean() ? 429 : 503, "{}");
                case 3 -> {
                    registry.validTokens.clear();
                    yield authorization(exchange) != null && random.nextBoolean() && send(exchange, 400, "{}");
                }
                default -> false;
            };
            try {
                assertThat(pull())
                        .extracting(Inspection::digest, Inspection::files)
                        .containsExactly(clean.digest(), clean.files());
                answered++;
            } catch (ImageFailure e) {
                assertThat(e)
                        .as("seed %d", seed)
                        .hasMessageMatching("(cannot reach )?the registry " + registry.host() + ".*");
            }
        }
        assertThat(answered).as("most pulls outlast it").isGreaterThan(pulls / 2);
    }

    private static boolean isBlob(HttpExchange exchange) {
        return exchange.getRequestURI().getPath().contains("/blobs/");
    }

    private static byte[] layer(int number) {
        var noise = new byte[100_000 * number];
        new Random(number).nextBytes(noise);
        return new Tar()
                .file("noise", noise)
                .file("lib" + number + ".so", Code.cuda("sm_90"))
                .gzip();
    }

    /** In a file of its own, as Podman has one. */
    private List<Path> logins(String json) throws IOException {
        return List.of(Files.write(
                Files.createTempFile(folder, "auth", ".json"), Oci.json(json.replace("HOST", registry.host()))));
    }

    private Inspection pull() {
        return pull(List.of());
    }

    private Inspection pull(List<Path> logins, String... trusted) {
        return Inspectors.with(Inspectors.settings(logins, trusted)).pull(registry.host() + "/team/app:1");
    }
}
