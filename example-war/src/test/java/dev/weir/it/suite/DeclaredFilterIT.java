package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URL;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The filter in web.xml, with legacy headers and error pages, deployed while Redis is down. */
class DeclaredFilterIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.probe("declared", """
                ratelimit.key.case=header:X-Case
                ratelimit.http.headers=legacy
                ratelimit.http.refusal=error-page
                ratelimit.redis.url=redis://127.0.0.1:%d
                ratelimit.policy.named.rate=2/h
                ratelimit.policy.named.key=case
                ratelimit.policy.outside.rate=0/h
                ratelimit.policy.outside.paths=/{any}
                ratelimit.policy.address.rate=3/h
                ratelimit.policy.address.paths=/inside/address
                ratelimit.policy.strict.rate=5/h
                ratelimit.policy.strict.paths=/inside/strict
                ratelimit.policy.strict.on-store-failure=deny
                ratelimit.policy.bulk.rate=5/h
                ratelimit.policy.bulk.on-store-failure=deny
                """.formatted(Local.freePort()), "declared-web.xml");
    }

    @Test
    void itAppliesItsNamedPoliciesWithLegacyHeadersAndTheErrorPage() {
        Http http = newCaller(url);
        Http.Answer admitted = http.get("/inside/a");
        assertThat(admitted.header("RateLimit")).isEmpty();
        assertThat(admitted.header("X-RateLimit-Limit")).isEqualTo("2");
        assertThat(admitted.header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(Long.parseLong(admitted.header("X-RateLimit-Reset"))
                        - Instant.now().getEpochSecond())
                .isBetween(3590L, 3602L);
        http.get("/inside/b");
        assertErrorPage(http.get("/inside/c"));
    }

    @Test
    void anAnnotationGetsTheErrorPageToo() {
        for (String path : List.of("/bean/once", "/rest/bean")) {
            Http http = newCaller(url);
            http.get(path);
            assertErrorPage(http.get(path));
        }
    }

    private static void assertErrorPage(Http.Answer refused) {
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.body()).isEqualTo("ran /sorry");
        assertThat(refused.header("Retry-After")).isNotEmpty();
    }

    @Test
    void theAutomaticFilterStandsDown() {
        assertThat(newCaller(url).get("/outside").status()).isEqualTo(200);
    }

    @Test
    void anUntrustedPeerCannotChooseItsAddress() {
        assertThat(IntStream.rangeClosed(1, 4)
                        .mapToObj(i -> newCaller(url)
                                .with("X-Forwarded-For", "192.0.2." + i)
                                .get("/inside/address")
                                .status()))
                .containsExactly(200, 200, 200, 429);
    }

    @Test
    void denyIs503FromTheFilterAndTheAnnotation() {
        for (String path : List.of("/inside/strict", "/rest/bulk?items=1")) {
            Http.Answer answer = newCaller(url).get(path);
            assertThat(answer.status()).as(path).isEqualTo(503);
            assertThat(answer.header("Retry-After")).as(path).isEqualTo("1");
        }
    }

    @Test
    void withNoAdminRoleTheRoutesAreTheApplications() {
        assertThat(newCaller(url).get("/ratelimit/metrics").body()).isEqualTo("ran /ratelimit/metrics");
    }
}
