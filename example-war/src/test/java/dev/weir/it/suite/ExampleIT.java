package dev.weir.it.suite;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The example, whose settings are the manual's recipes. */
class ExampleIT extends ServerTest {
    private static final AtomicInteger ADDRESSES = new AtomicInteger();

    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.example(Wars.redis() + "ratelimit.trusted-proxies=private\nratelimit.redis.timeout=5s\n");
    }

    private Http visitor() {
        return Wars.client(url).with("X-Forwarded-For", "192.0.2." + ADDRESSES.incrementAndGet());
    }

    private Http signedIn(String user) {
        Http http = visitor();
        return http.with(
                "Cookie", login(http, user, "demo").header("Set-Cookie").replaceFirst(";.*", ""));
    }

    private static Http.Answer login(Http http, String user, String password) {
        return http.form("/api/login", "username", user, "password", password);
    }

    @Test
    void aBareAnnotationHasTheDefaultRate() {
        assertThat(visitor().get("/").body()).contains("Weir example");
        assertThat(visitor().statuses("/api/hello", 6)).containsExactly(200, 200, 200, 200, 200, 429);
    }

    @Test
    void eachUserHasTenExports() {
        assertThat(signedIn("alice").statuses("/api/export", 10)).containsOnly(200);
        assertThat(signedIn("alice").get("/api/export").status()).isEqualTo(429);
        assertThat(signedIn("bob").get("/api/export").status()).isEqualTo(200);
    }

    @Test
    void aDepartmentSharesItsQuotaAndIsRefusedInTheApplicationsEnvelope() {
        signedIn("alice").statuses("/api/reports", 20);
        Http.Answer refused = signedIn("bob").get("/api/reports");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Content-Type")).startsWith("application/json");
        assertThat(json(refused).getJsonObject("error").getString("message")).contains("Kontingent für heute");
        assertThat(signedIn("carol").get("/api/reports").status()).isEqualTo(200);
    }

    @Test
    void thePaidPlanHasItsOwnBurstAndMonthlyQuota() {
        Http free = signedIn("alice");
        assertThat(free.get("/api/search").header("RateLimit-Policy"))
                .contains("\"search-1s\";q=1;w=1", "\"search-1month\";q=1000");
        assertThat(free.statuses("/api/search", 20)).contains(429);
        Http pro = signedIn("bob");
        assertThat(pro.statuses("/api/search", 20)).containsOnly(200);
        assertThat(pro.get("/api/search").header("RateLimit")).contains("\"search-1month\";r=99979;");
    }

    @Test
    void anAddressGetsFiveFailuresAndAnyNumberOfSuccesses() {
        Http http = visitor();
        assertThat(IntStream.range(0, 50)
                        .mapToObj(i -> login(http, "carol", "demo").status()))
                .containsOnly(200);
        assertThat(IntStream.range(0, 6)
                        .mapToObj(i -> login(http, "guess" + i, "wrong").status()))
                .containsExactly(401, 401, 401, 401, 401, 429);
    }

    @Test
    void parallelGuessesFromManyAddressesReachThePasswordCheckFiveTimes() {
        List<Integer> statuses = Local.race(
                50,
                i -> login(visitor(), i % 2 == 0 ? "mallory" : "MALLORY", "wrong")
                        .status());
        assertThat(statuses)
                .containsOnly(401, 429)
                .filteredOn(status -> status == 401)
                .hasSize(5);
    }

    @Test
    void outboundCallsWaitTheirTurnAndPauseWhenThePartnerSaysSo() {
        Http http = visitor();
        List<Instant> left =
                Local.race(4, i -> Instant.parse(http.get("/api/geocode").body().replace("Left at ", ""))).stream()
                        .sorted()
                        .toList();
        // Three turns of 500 ms, less however late the first caller noted its time.
        assertThat(Duration.between(left.get(0), left.get(3))).isGreaterThan(ofSeconds(1));

        assertThat(http.get("/api/geocode?mood=stop").body()).contains("says stop");
        Http.Answer paused = http.get("/api/geocode");
        assertThat(paused.status()).isEqualTo(503);
        assertThat(Integer.parseInt(paused.header("Retry-After"))).isBetween(4, 10);
    }
}
