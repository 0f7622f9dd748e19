package dev.weir.it.suite;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The automatic filter and the annotation, on Redis, with settings saved as Windows editors save them. */
class ProbeIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        String settings = Wars.probeSettings().replaceFirst("#.*\n", "") + Wars.redis();
        return Wars.probe("probe", "\uFEFF" + settings.replace("\n", "\r\n"), "web.xml");
    }

    @Test
    void aRefusalIsAProblemWithHeadersAndItsMessageIntact() {
        Http http = newCaller(url);
        Http.Answer admitted = http.get("/login");
        assertThat(admitted.header("RateLimit-Policy")).isEqualTo("\"login\";q=1;w=3600");
        assertThat(admitted.header("RateLimit")).isEqualTo("\"login\";r=0;t=3600");

        Http.Answer refused = http.get("/login");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Content-Type")).startsWith("application/problem+json");
        assertThat(refused.header("Cache-Control")).isEqualTo("no-store");
        assertThat(refused.header("RateLimit")).isEqualTo("\"login\";r=0;t=" + refused.header("Retry-After"));
        assertThat(json(refused).getString("type")).endsWith("#quota-exceeded");
        assertThat(json(refused).getString("detail")).isEqualTo("Zu viele Versuche – 请稍后再试 \"🙂\"");
        assertThat(json(refused).getJsonArray("violated-policies").getString(0)).isEqualTo("login");
    }

    @Test
    void aClientThatWaitsRetryAfterIsAdmitted() {
        Http http = newCaller(url);
        Http.Answer refused = Stream.generate(() -> http.get("/quick"))
                .filter(answer -> answer.status() == 429)
                .findFirst()
                .orElseThrow();
        Local.sleep(ofSeconds(Long.parseLong(refused.header("Retry-After"))));
        assertThat(http.get("/quick").status()).isEqualTo(200);
    }

    @Test
    void noSpellingOfAPathReachesItsHandler() {
        Http http = newCaller(url);
        assertThat(http.get("/login").body()).isEqualTo("ran /login");
        for (String prefix : List.of("", "/rest")) {
            for (String path : List.of(
                    "/%6cogin",
                    "/login;x=1",
                    "//login",
                    "/login/",
                    "/./login",
                    "/a/../login",
                    "/login/.",
                    "/;x/login",
                    "/login;",
                    "/login?x",
                    "/%2e/login",
                    "/login//",
                    "/a/..;/login")) {
                assertThat(http.get(prefix + path).body()).as(prefix + path).doesNotMatch("ran|ran /+login.*");
            }
        }
        assertThat(http.get("/rest;x=1/login").status()).isEqualTo(429);
        assertThat(http.get("/old-login").status())
                .as("forwarded by an earlier filter")
                .isEqualTo(429);
    }

    @Test
    void aTemplateIsOneCounterAndGetCoversHead() {
        Http http = newCaller(url);
        assertThat(Stream.of("1", "2", "%3B3", "4")
                        .map(id -> http.get("/verify/" + id).status()))
                .containsExactly(200, 200, 200, 429);
        assertThat(http.send("HEAD", "/verify/5", "").status()).isEqualTo(429);
        assertThat(http.send("POST", "/verify/5", "").status()).isEqualTo(200);
    }

    @Test
    void everyKindOfDispatchChargesOnce() {
        Http http = newCaller(url);
        for (String kind : List.of("forward", "include", "async", "error", "free/forward")) {
            assertThat(http.get("/dispatch/" + kind).body()).as(kind).startsWith("ran /");
        }
        assertThat(http.get("/dispatch/target").header("RateLimit")).startsWith("\"dispatch\";r=5;");
    }

    @Test
    void preflightsAreCountedApartAndCorsHeadersSurviveARefusal() {
        Http http = newCaller(url);
        Http browser = http.with("Origin", "https://shop.example").with("Access-Control-Request-Method", "GET");
        assertThat(IntStream.range(0, 11)
                        .map(i ->
                                browser.send("OPTIONS", "/dispatch/target", "").status())
                        .boxed())
                .startsWith(200)
                .endsWith(200, 429);
        assertThat(http.statuses("/dispatch/target", 10)).containsOnly(200);
        Http.Answer refused = http.get("/dispatch/target");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Access-Control-Allow-Origin")).isEqualTo("https://shop.example");
    }

    @Test
    void browsersAndTheirScriptsCanReadARefusal() {
        for (String path : List.of("/login", "/rest/bean")) {
            Http script = newCaller(url).with("Origin", "https://shop.example");
            for (int status : new int[] {200, 429}) {
                Http.Answer answer = script.get(path);
                assertThat(answer.status()).isEqualTo(status);
                assertThat(answer.header("Access-Control-Expose-Headers"))
                        .as(path)
                        .isEqualTo("RateLimit, RateLimit-Policy, Retry-After");
            }
            Http.Answer page = script.with("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
                    .get(path);
            assertThat(page.header("Content-Type")).as(path).startsWith("text/html");
            assertThat(page.body())
                    .as(path)
                    .contains("<h1>Too Many Requests</h1>")
                    .containsAnyOf("请稍后再试", "Медленнее");
        }
    }

    @Test
    void blockedAndUnknownCallersAreForbidden() {
        Http http = Wars.client(url);
        assertThat(Stream.of(http, http.with("X-User", "mallory"), http.with("X-User", "ana"))
                        .map(caller -> caller.get("/members").status()))
                .containsExactly(403, 403, 200);
        assertThat(json(http.get("/members")).getString("title")).isEqualTo("Forbidden");
    }

    @Test
    void aTrustedProxyNamesTheClient() {
        Http http = Wars.client(url);
        assertThat(http.with("X-Forwarded-For", "192.0.2.1:1111")
                        .get("/address")
                        .status())
                .isEqualTo(200);
        assertThat(http.with("X-Forwarded-For", "198.51.100.1")
                        .with("X-Forwarded-For", "::ffff:c000:201")
                        .get("/address")
                        .status())
                .isEqualTo(200);
        assertThat(http.with("X-Forwarded-For", "198.51.100.2, 192.0.2.1")
                        .get("/address")
                        .status())
                .isEqualTo(429);
        assertThat(http.with("X-Forwarded-For", "192.0.2.2").get("/address").status())
                .isEqualTo(200);
    }

    @Test
    void aRequestRefusedByOneLimitIsChargedToNone() {
        Http sales = Wars.client(url).with("X-Department", "sales");
        assertThat(sales.with("X-User", "a").statuses("/tenant", 10))
                .filteredOn(status -> status == 200)
                .hasSize(2);
        assertThat(sales.with("X-User", "b").statuses("/tenant", 2)).containsExactly(200, 200);
        assertThat(sales.with("X-User", "c").statuses("/tenant", 2)).containsExactly(200, 429);
    }

    @Test
    void aFormKeyLeavesTheBodyAndItsCharsetAlone() {
        Http http = Wars.client(url);
        assertThat(http.form("/form/bytes", "username", "b", "note", "é").body())
                .isEqualTo("username=b&note=%C3%A9");
        for (String path : List.of("/form/parameters", "/form/async", "/form/early")) {
            assertThat(http.form(path + "?q=1", "username", path, "note", "é 请").body())
                    .as(path)
                    .isEqualTo("é 请 [note, q, username]");
        }
        assertThat(http.form("/rest/form", "username", "Änne", "note", "a b").body())
                .isEqualTo("a b");
        assertThat(http.form("/form/early", "username", " änne").status()).isEqualTo(200);
        assertThat(http.form("/form/bytes", "username", "ÄNNE").status()).isEqualTo(429);
        assertThat(http.form("/form/bytes?username=x", "username", "y").status())
                .isEqualTo(400);
    }

    @Test
    void anAnnotationReadsAFormThatRestHasConsumed() {
        Http http = Wars.client(url);
        assertThat(Stream.of("p", "q", "p")
                        .map(user -> http.form("/rest/annotated-form", "username", user, "note", "n")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void onlyFailuresCountHoweverTheResponseIsSent() {
        for (String how : List.of("now", "later", "dispatched")) {
            Http http = newCaller(url);
            int left = 2;
            for (int status : new int[] {200, 401, 200, 200, 401}) {
                assertThat(http.get("/status/" + how + "?is=" + status).status())
                        .as(how)
                        .isEqualTo(status);
                String expected = "begun " + (status == 200 ? left : --left);
                // As docs/java.md says, an asynchronous response is settled only after it has been sent.
                Local.await(
                        how + " leaves " + expected,
                        how.equals("now") ? Duration.ZERO : ofSeconds(5),
                        () -> http.get("/bean/failures-left").body().equals(expected));
            }
            assertThat(http.get("/status/" + how + "?is=200").status()).as(how).isEqualTo(429);
        }
        assertThat(newCaller(url).statuses("/status/throw", 3)).containsExactly(500, 500, 429);
    }

    @Test
    void anAnnotationsRefusalIsTheSameFromServletsRestAndEjbs() {
        for (String path :
                List.of("/bean/once", "/bean/ejb", "/rest/bean", "/rest/ejb", "/rest/repeated", "/rest/stage")) {
            Http http = newCaller(url);
            Http.Answer admitted = http.get(path);
            assertThat(admitted.body()).as(path).endsWith("ran");
            assertThat(admitted.header("RateLimit")).as(path).contains(";r=0;").doesNotContain("probe");
            Http.Answer refused = http.get(path);
            assertThat(refused.status()).as(path + " " + refused.body()).isEqualTo(429);
            assertThat(refused.header("Content-Type")).as(path).startsWith("application/problem+json");
            assertThat(refused.headers().allValues("Retry-After")).as(path).hasSize(1);
            assertThat(refused.header("Access-Control-Allow-Origin")).as(path).isEqualTo("https://shop.example");
            assertThat(json(refused).getString("detail")).as(path).matches("Медленнее|Too many requests.*");
        }
    }

    @Test
    void anAnnotationSeesTheUserThatAFilterWrapsIn() {
        assertThat(Stream.of("x", "y", "x")
                        .map(user -> Wars.client(url)
                                .with("X-User", user)
                                .get("/bean/user")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void aMethodTopsUpTheFiltersCharge() {
        Http http = newCaller(url);
        assertThat(http.get("/rest/bulk?items=4").header("RateLimit")).startsWith("\"bulk\";r=6;");
        assertThat(http.get("/rest/bulk?items=7").status()).isEqualTo(429);
        Http.Answer never = http.get("/rest/bulk?items=11");
        assertThat(never.body()).contains("can never be admitted");
        assertThat(never.header("Retry-After")).isEmpty();
        assertThat(http.get("/rest/bulk?items=-5").status()).isEqualTo(400);
        assertThat(http.get("/rest/bulk?items=5").header("RateLimit")).startsWith("\"bulk\";r=0;");
    }

    @Test
    void theInjectedLimiterReachesTheFiltersCounters() {
        Http http = newCaller(url);
        assertThat(http.statuses("/login", 2)).containsExactly(200, 429);
        http.get("/bean/reset");
        assertThat(http.statuses("/login", 2)).containsExactly(200, 429);
    }

    @Test
    void aShadowPolicyNeitherRefusesNorShows() {
        Http http = Wars.client(url);
        assertThat(http.statuses("/shadow", 3)).containsOnly(200);
        assertThat(http.get("/shadow").header("RateLimit")).isEmpty();
        assertThat(http.signedIn("operator", "secret").get("/ratelimit/metrics").body())
                .contains("{policy=\"shadow\",outcome=\"shadow_refused\"} 3");
    }

    @Test
    void aChangedSettingTakesEffectAndKeepsUsage() {
        Http http = Wars.client(url);
        assertThat(http.statuses("/changing", 2)).containsExactly(200, 429);
        http.get("/property?name=ratelimit.policy.changing.rate&value=3/h");
        try {
            Local.await(
                    "the new rate is in force",
                    ofSeconds(10),
                    () -> http.get("/changing").status() == 200);
            assertThat(http.statuses("/changing", 2)).containsExactly(200, 429);
        } finally {
            http.get("/clear?name=ratelimit.policy.changing.rate");
        }
    }

    @Test
    void everyAdminRouteNeedsTheContainersRole() {
        Http http = Wars.client(url).with("X-Weir-Admin", "1");
        for (String route : List.of(
                "",
                "/",
                "/admin.js",
                "/metrics",
                "/api/state",
                "/api/lookup",
                "/api/reset",
                "/api/ban",
                "/api/unban",
                "/api/override",
                "/api/revert",
                "/nothing")) {
            for (String method : List.of("GET", "POST")) {
                assertThat(http.send(method, "/ratelimit" + route, "").status())
                        .as(method + route)
                        .isEqualTo(401);
                assertThat(http.signedIn("stranger", "secret")
                                .send(method, "/ratelimit" + route, "")
                                .status())
                        .as(method + route)
                        .isEqualTo(401);
                assertThat(http.signedIn("guest", "secret")
                                .send(method, "/ratelimit" + route, "")
                                .status())
                        .as(method + route)
                        .isEqualTo(403);
            }
        }
        // WildFly sends its challenge only on paths that have a security constraint.
        assertThat(http.get("/ratelimit/").header("WWW-Authenticate"))
                .matches(SERVER.equals("wildfly") ? "" : "Basic.*");
    }

    @Test
    void anOperatorIsNotLockedOutAndThePageCannotBeFramedOrPostedToFromElsewhere() {
        Http operator = Wars.client(url).signedIn("operator", "secret");
        Http.Answer page = operator.get("/ratelimit/");
        assertThat(page.body()).contains("Look up a caller");
        assertThat(page.header("Content-Security-Policy")).contains("frame-ancestors 'none'");
        assertThat(page.header("Access-Control-Allow-Origin")).doesNotContain("shop.example");

        Http ours = operator.with("X-Weir-Admin", "1");
        for (Http foreign : List.of(
                operator, ours.with("Origin", "https://shop.example"), ours.with("Sec-Fetch-Site", "same-site"))) {
            assertThat(foreign.form("/ratelimit/api/reset", "policy", "login", "key", "k")
                            .status())
                    .isEqualTo(403);
        }
        assertThat(ours.get("/ratelimit/api/reset?policy=login&key=k").status()).isEqualTo(405);
        assertThat(ours.form("/ratelimit/api/override", "policy", "login", "rate", "5/mn")
                        .body())
                .contains("no known unit");
    }

    @Test
    void anOperatorBansAndUnbansACallerWhoseNameIsMarkup() {
        Http operator = Wars.client(url).signedIn("operator", "secret").with("X-Weir-Admin", "1");
        String name = "<script>alert(\"1\")</script>";
        Http caller = Wars.client(url).with("X-User", name).with("X-Department", "markup");
        operator.form("/ratelimit/api/ban", "policy", "per-user", "key", name, "for", "1h");
        assertThat(caller.get("/tenant").status()).isEqualTo(429);
        var found = json(operator.form("/ratelimit/api/lookup", "key", name))
                .getJsonArray("callers")
                .getJsonObject(0);
        assertThat(found.getString("caller")).isEqualTo("user=" + name);
        assertThat(found.getInt("bannedForSeconds")).isBetween(3500, 3600);
        operator.form("/ratelimit/api/unban", "policy", "per-user", "id", found.getString("id"));
        assertThat(caller.get("/tenant").status()).isEqualTo(200);
    }
}
