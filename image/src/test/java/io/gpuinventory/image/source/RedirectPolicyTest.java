package io.gpuinventory.image.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules alone: nothing here connects, and every address is a literal. */
class RedirectPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "169.254.169.254,FORBIDDEN", "::ffff:169.254.169.254,FORBIDDEN", "fe80::1,FORBIDDEN", "fd00:ec2::254,FORBIDDEN",
                "100.100.100.200,FORBIDDEN",
        "0.0.0.0,FORBIDDEN", "0.1.2.3,FORBIDDEN", "224.0.0.1,FORBIDDEN", "127.0.0.2,LOOPBACK", "::1,LOOPBACK",
        "10.0.0.1,PRIVATE", "100.64.0.1,PRIVATE", "fd12::1,PRIVATE", "203.0.113.7,PUBLIC", "2001:db8::1,PUBLIC"
    })
    void eachAddressHasItsReach(String address, RedirectPolicy.Reach reach) throws UnknownHostException {
        assertThat(RedirectPolicy.reachOf(InetAddress.getByName(address))).isEqualTo(reach);
    }

    @ParameterizedTest
    @CsvSource({
        "https,PUBLIC,https://cdn.test/x,PUBLIC,true",
        "https,PRIVATE,https://cdn.test/x,PUBLIC,true",
        "http,LOOPBACK,http://other.test/x,LOOPBACK,true",
        "https,PUBLIC,http://cdn.test/x,PUBLIC,false",
        "https,PUBLIC,file:///etc/passwd,PUBLIC,false",
        "https,PUBLIC,https://user@cdn.test/x,PUBLIC,false",
        "https,PUBLIC,https://inner.test/x,PRIVATE,false",
        "https,PRIVATE,https://inner.test/x,LOOPBACK,false",
        "http,FORBIDDEN,http://registry.test/x,FORBIDDEN,false"
    })
    void aRegistryNeverGetsUsFurtherIn(
            String scheme, RedirectPolicy.Reach own, URI next, RedirectPolicy.Reach reach, boolean allowed) {
        assertThat(RedirectPolicy.objection(URI.create(scheme + "://registry.test/"), own, next, reach, false)
                        .isEmpty())
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "https://inner.test/x,PRIVATE,true",
        "http://inner.test/x,LOOPBACK,true",
        "https://inner.test/x,FORBIDDEN,false",
        "ftp://inner.test/x,PUBLIC,false"
    })
    void aTrustedHostMayBeFurtherInButNeverASpecialAddress(URI next, RedirectPolicy.Reach reach, boolean allowed) {
        assertThat(RedirectPolicy.objection(
                                URI.create("https://registry.test/"), RedirectPolicy.Reach.PUBLIC, next, reach, true)
                        .isEmpty())
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "registry.hub.test,auth.hub.test,true", "registry.git.test,git.test,true", "reg.test:5000,reg.test:5001,true",
        "reg.test,other.test,false", "registry.hub.test,evilhub.test,false", "10.0.0.1,11.0.0.1,false"
    })
    void aLoginGoesOnlyToTheRegistrysOwnTokenService(String registry, String realm, boolean own) {
        assertThat(RedirectPolicy.ownTokenService(URI.create("https://" + registry), URI.create("https://" + realm)))
                .isEqualTo(own);
    }

    @ParameterizedTest
    @CsvSource({
        "' Reg.Test:5000/Team/app:V1 ',reg.test:5000/team/app:V1",
        "docker://localhost/app,localhost/app:latest",
        "app:1,HUB/library/app:1",
        "team/app,HUB/team/app:latest",
        "reg.test/a/../b,",
        "reg.test//b,",
        "reg.test/a?x=1,",
        "reg.test/a:b:c,",
        "-rf,",
        "'',"
    })
    void aNameIsReadByDockersRules(String text, String canonical) {
        assertThat(Reference.parse(text).map(name -> name.toString().replace(Reference.DOCKER_HUB, "HUB")))
                .isEqualTo(Optional.ofNullable(canonical));
    }
}
