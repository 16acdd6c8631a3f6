package io.gpuinventory.image.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.image.limit.ImageFailure;
import java.net.Authenticator;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** HTTPS_PROXY, HTTP_PROXY and NO_PROXY, read as Docker and the kubelet read them. */
public record ProxySettings(Map<String, String> environment) {
    /** People do not escape an @ in a password, so the last one ends the login. */
    private static final Pattern ADDRESS = Pattern.compile(
            "(?i)(?:http://)?(?:(?![a-z0-9]+://)([^:]*)(?::(.*))?@)?(\\[[0-9a-f:]+]|[a-z0-9_.-]+)(?::([0-9]{1,5}))?/?");

    private static final Pattern IPV4_RANGE =
            Pattern.compile("([0-9]{1,3}(?:[.][0-9]{1,3}){3})(?:/([0-9]|[12][0-9]|3[0-2]))?");

    record ProxyServer(String host, int port, @Nullable String user, String password) {
        Proxy proxy() {
            return new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(host, port));
        }

        /** It answers once, or Java would try a wrong password twenty times. */
        Authenticator authenticator() {
            return new Authenticator() {
                private boolean asked;

                @Override
                protected @Nullable PasswordAuthentication getPasswordAuthentication() {
                    if (user == null || getRequestorType() != RequestorType.PROXY || asked) {
                        return null;
                    }
                    asked = true;
                    return new PasswordAuthentication(user, password.toCharArray());
                }
            };
        }

        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    static {
        // Java refuses by default to give a proxy a password for a tunnel, and that is the only way to use a login.
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    /** Empty where the connection is direct, or left to Java's own https.proxyHost. */
    Optional<ProxyServer> proxyFor(URI target) {
        String name = target.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
        return variable(name).filter(any -> !exempt(target)).map(text -> parse(name, text));
    }

    private boolean exempt(URI target) {
        String host = target.getHost().toLowerCase(Locale.ROOT);
        return host.matches("localhost|127([.][0-9]+){3}|\\[::1]")
                || PlainText.entries(variable("NO_PROXY").orElse("").toLowerCase(Locale.ROOT)).stream()
                        .anyMatch(entry -> {
                            String domain = entry.replaceFirst(":" + RedirectPolicy.port(target) + "$", "")
                                    .replaceFirst("^[*]?[.]", "");
                            return entry.equals("*")
                                    || host.equals(domain)
                                    || host.equals("[" + domain + "]")
                                    || host.endsWith("." + domain)
                                    || inRange(host, entry);
                        });
    }

    private static boolean inRange(String host, String range) {
        Matcher address = IPV4_RANGE.matcher(host);
        Matcher network = IPV4_RANGE.matcher(range);
        return address.matches()
                && network.matches()
                && network.group(2) != null
                && (number(address.group(1)) ^ number(network.group(1))) >> (32 - Integer.parseInt(network.group(2)))
                        == 0;
    }

    private static long number(String dotted) {
        return Stream.of(dotted.split("[.]")).mapToLong(Long::parseLong).reduce(0, (high, low) -> high << 8 | low);
    }

    /** The error does not quote the value, which may hold a password. */
    private static ProxyServer parse(String name, String text) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches() || Integer.parseInt(requireNonNullElse(parts.group(4), "0")) > 0xffff) {
            throw new ImageFailure(
                    ImageFailure.FailureReason.UNREACHABLE,
                    name
                            + " is not of the form http://[USER:PASSWORD@]HOST[:PORT]. A proxy that is itself reached by TLS or SOCKS is not supported");
        }
        return new ProxyServer(
                parts.group(3),
                Integer.parseInt(requireNonNullElse(parts.group(4), "80")),
                parts.group(1) == null ? null : unescaped(parts.group(1)),
                unescaped(requireNonNullElse(parts.group(2), "")));
    }

    /** In a login, a plus is a plus, and so is a percent sign that escapes nothing. */
    private static String unescaped(String text) {
        return URLDecoder.decode(text.replaceAll("%(?![0-9a-fA-F]{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    private Optional<String> variable(String name) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .map(each -> environment.getOrDefault(each, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
