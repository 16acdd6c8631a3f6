package io.gpuinventory.image.source;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Where a registry may send us, by a redirect or for a token, and who may have its credentials. */
final class RedirectPolicy {
    /** From the outside in. */
    enum Reach {
        PUBLIC,
        PRIVATE,
        LOOPBACK,
        FORBIDDEN
    }

    /** The metadata services of clouds that have them outside the link-local ranges. */
    private static final Set<String> METADATA = Set.of(
            "100.100.100.200", "192.0.0.192", "168.63.129.16", "fd00:ec2:0:0:0:0:0:254", "fd20:ce:0:0:0:0:0:254");

    private RedirectPolicy() {}

    static Reach reachOf(InetAddress address) {
        byte[] bytes = address.getAddress();
        if (address.isLinkLocalAddress()
                || address.isAnyLocalAddress()
                || address.isMulticastAddress()
                || METADATA.contains(address.getHostAddress())
                || (bytes.length == 4 && bytes[0] == 0)) {
            return Reach.FORBIDDEN;
        }
        boolean inner = address instanceof Inet6Address
                ? (bytes[0] & 0xfe) == 0xfc
                : (bytes[0] == 100 && (bytes[1] & 0xc0) == 0x40);
        return address.isLoopbackAddress()
                ? Reach.LOOPBACK
                : (address.isSiteLocalAddress() || inner) ? Reach.PRIVATE : Reach.PUBLIC;
    }

    /**
     * Why we do not go there, if we do not. A registry never gets us further in than it is itself.
     *
     * @param trusted whether the user has named the host. No word of theirs opens a special address.
     */
    static Optional<String> objection(URI registry, Reach ofRegistry, URI next, Reach ofNext, boolean trusted) {
        if (next.getHost() == null
                || next.getUserInfo() != null
                || !String.valueOf(next.getScheme()).matches("https?")) {
            return Optional.of("is no plain https address");
        }
        if (ofNext == Reach.FORBIDDEN) {
            return Optional.of("is a link-local, metadata or other special address");
        }
        if (trusted) {
            return Optional.empty();
        }
        if (dropsTls(registry, next)) {
            return Optional.of("has no TLS" + howToTrust(next));
        }
        return ofNext.compareTo(ofRegistry) > 0
                ? Optional.of("is on a more private network than the registry is" + howToTrust(next))
                : Optional.empty();
    }

    static boolean dropsTls(URI registry, URI next) {
        return registry.getScheme().equals("https") && !next.getScheme().equals("https");
    }

    static String howToTrust(URI address) {
        return ". If that is right, add --trust-host=" + address.getHost() + " (the chart's images.trustHosts)";
    }

    /** Only there does the registry's token or password go with a request. */
    static boolean sameOrigin(URI one, URI other) {
        return one.getScheme().equals(other.getScheme())
                && one.getHost().equalsIgnoreCase(other.getHost())
                && port(one) == port(other);
    }

    /** Whether a token service is the registry's own: on its host, or in the domain that the host is in. */
    static boolean ownTokenService(URI registry, URI realm) {
        String host = registry.getHost().toLowerCase(Locale.ROOT);
        String other = realm.getHost().toLowerCase(Locale.ROOT);
        String domain = host.substring(host.indexOf('.') + 1);
        boolean named = domain.matches(".*[.][a-z][a-z0-9-]*");
        return other.equals(host) || (named && (other.equals(domain) || other.endsWith("." + domain)));
    }

    static int port(URI address) {
        return address.getPort() >= 0 ? address.getPort() : address.getScheme().equals("https") ? 443 : 80;
    }
}
