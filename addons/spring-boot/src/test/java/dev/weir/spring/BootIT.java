package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import dev.weir.testing.SharedRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("version")
class BootIT {
    private static final AtomicInteger VISITORS = new AtomicInteger();

    @TempDir
    static Path outside;

    private static OutsideApp app;
    private static OutsideApp.Run shop;
    private static Map<String, String> redis;

    private final String version;

    BootIT(String version) {
        this.version = version;
    }

    /** bin/test-wide names Boot 4. */
    static List<String> version() {
        return List.of(System.getProperty("tested.boot", "3.5.16"));
    }

    @BeforeParameterizedClassInvocation
    static void start(String version) throws IOException {
        app = new OutsideApp(version, Files.createDirectories(outside.resolve(version)));
        redis = Map.of(
                "RATELIMIT_REDIS_URL",
                SharedRedis.URL,
                "RATELIMIT_NAMESPACE",
                SharedRedis.namespace(),
                "RATELIMIT_REDIS_TIMEOUT",
                "10s");
        shop = app.start(
                        redis,
                        "--spring.profiles.active=full",
                        "--ratelimit.policy.api.mode=off",
                        "--ratelimit.redis.url=spring")
                .ready();
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        shop.close();
    }

    private static Http visitor() {
        return shop.http().with("X-Forwarded-For", "192.0.2." + VISITORS.incrementAndGet());
    }

    private static void assertRefusal(Http.Answer answer) {
        assertThat(answer.status()).as(answer.body()).isEqualTo(429);
        assertThat(answer.header("Content-Type")).startsWith("application/problem+json");
        assertThat(answer.header("Retry-After")).isNotEmpty();
        assertThat(answer.header("RateLimit")).contains(";r=0");
        assertThat(answer.body()).contains("violated-policies");
    }

    @Test
    void theReadmesTwoLinesGiveAFirst429() {
        try (OutsideApp.Run first = app.start(Map.of()).ready()) {
            assertThat(first.http().statuses("/api/search", 5)).containsOnly(200);
            assertRefusal(first.http().get("/api/search"));
        }
    }

    @Test
    void aWrongSettingStopsTheStart() throws InterruptedException {
        try (OutsideApp.Run wrong =
                app.start(Map.of(), "--ratelimit.policy.api.rate=5/mn", "--spring.main.lazy-initialization=true")) {
            assertThat(wrong.process().waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(wrong.log()).contains("Weir's settings have 1 problem", "ratelimit.policy.api.rate: \"5/mn\"");
        }
    }

    @Test
    void yamlIsReadWithItsListsAndRelaxedNames() {
        Http http = visitor();
        assertThat(http.get("/a").header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(http.statuses("/b", 2)).containsExactly(200, 429);
        assertThat(http.get("/open").status()).isEqualTo(200);
    }

    @Test
    void springSecurityGivesTheUserAndItsRoles() {
        Http http = visitor();
        assertThat(http.signedIn("alice", "secret").statuses("/account/orders", 2))
                .containsExactly(200, 429);
        assertThat(http.signedIn("bob", "secret").statuses("/account/orders", 2))
                .containsExactly(200, 429);
        assertThat(http.signedIn("operator", "secret").statuses("/account/orders", 2))
                .containsOnly(200);
    }

    @Test
    void aFailedLoginCountsAtTheEarlyStage() {
        Http http = visitor();
        assertThat(http.signedIn("alice", "secret").statuses("/account/login", 3))
                .containsOnly(200);
        assertThat(http.signedIn("alice", "wrong").statuses("/account/login", 3))
                .containsExactly(401, 401, 429);
    }

    @Test
    void theRecipeHoldsOnAFormLoginAndOnHttpBasicFromTheFirstRequest() {
        Login.byForm(shop.http(), "/stock/login").assertThatTheRecipeHolds();
        Login.byBasic(shop.http(), "/basic/page").assertThatTheRecipeHolds();
    }

    @Test
    void theRecipeHoldsOnAJsonLoginWhateverBecomesOfItsException() {
        Login.byJson(shop.http(), "/basic/json").assertThatTheRecipeHolds();
    }

    @Test
    void theRecipeHoldsAtTheEarlyStageAlsoWhereARedirectIsRefunded() {
        Login.byForm(shop.http(), "/early/login").assertThatTheRecipeHolds();
        Login.byForm(shop.http(), "/redirect/login").assertThatTheRecipeHolds();
    }

    @Test
    void theRecipeHoldsWithAResolverAsItsKey() {
        Login.byForm(shop.http(), "/resolved/login").assertThatTheRecipeHolds();
    }

    @Test
    void aPlainRateLimitsAFormLogin() {
        Http http = visitor();
        assertThat(Stream.generate(() -> http.form("/plain/login", "username", "a", "password", "b")
                                .status())
                        .limit(7))
                .containsExactly(302, 302, 302, 302, 302, 429, 429);
    }

    @Test
    void aBanHoldsAgainstMultipart() {
        for (String path : List.of("/stock/login", "/early/login")) {
            Login multipart = Login.byMultipart(shop.http(), path);
            assertThat(multipart.send(Login.newUser(), "right").header("Location"))
                    .doesNotContain("error")
                    .isNotEmpty();
            String user = Login.byForm(shop.http(), path).lockedUser();
            assertRefusal(multipart.send(user, "right"));
            assertThat(multipart.checks(user)).isEqualTo(5);
        }
    }

    @Test
    void rightPasswordsByBasicNeverCountAgainstTheirAddress() {
        Http http = visitor().signedIn("ann", "right");
        assertThat(Local.race(10, i -> http.get("/basic/address/page").status()))
                .containsOnly(200);
        assertThat(http.statuses("/basic/address/missing", 7)).containsOnly(404);
    }

    @Test
    void onesOwnPasswordDoesNotPayForAGuessAtAnothers() {
        Login login = Login.byJson(shop.http().signedIn("mallory", "right"), "/basic/json");
        assertRefusal(login.send(login.lockedUser(), "wrong"));
    }

    @Test
    void aControllersBadCredentialsCountAsAWrongPassword() {
        Http http = visitor();
        assertThat(Stream.generate(() -> http.send("POST", "/basic/thrown", "").status())
                        .limit(3))
                .containsExactly(500, 500, 429);
    }

    @Test
    void theClaimsOfAJwtAndOfAnOpaqueTokenNameTheTenantAndThePlan() {
        for (String kind : List.of("jwt", "opaque")) {
            String path = "/" + kind + "/tenant";
            assertThat(shop.http()
                            .with("Authorization", "Bearer one" + kind + ".free")
                            .statuses(path, 4))
                    .containsExactly(200, 200, 200, 429);
            assertThat(shop.http()
                            .with("Authorization", "Bearer other" + kind + ".free")
                            .get(path)
                            .status())
                    .isEqualTo(200);
        }
        assertThat(shop.http()
                        .with("Authorization", "Bearer acme.pro")
                        .get("/jwt/plan")
                        .header("RateLimit-Policy"))
                .contains("q=100;");
    }

    @Test
    void eachOfAControllersRoutesHasItsOwnBudget() {
        Http http = visitor();
        assertThat(Stream.of("1", "2", "3", "latest")
                        .map(id -> http.get("/routes/" + id).status()))
                .containsExactly(200, 200, 429, 200);
    }

    @Test
    void aRefusalGetsPastACatchAllAlsoFromAFuture() {
        Http http = visitor().with("X-Tenant", "acme");
        for (String path : List.of("/annotated", "/future")) {
            assertThat(http.get(path).header("RateLimit")).contains(";r=0");
            assertRefusal(http.get(path));
        }
        assertThat(visitor().with("X-Tenant", "globex").get("/annotated").status())
                .isEqualTo(200);
    }

    @Test
    void theCallerGoesAlongToAnAsyncMethod() {
        for (String user : List.of("alice", "bob")) {
            Http http = visitor().signedIn(user, "secret");
            assertThat(http.get("/account/mail").body()).isEqualTo("sent");
            assertRefusal(http.get("/account/mail"));
        }
    }

    @Test
    void aDeferredResultHoldsItsSlotUntilItIsSent() {
        Http http = visitor();
        assertThat(Local.race(3, i -> http.get("/deferred?millis=2000").status()))
                .containsExactlyInAnyOrder(200, 429, 429);
        assertThat(http.statuses("/deferred?millis=1", 20)).containsOnly(200);
    }

    @Test
    void aRefundGoesByTheStatusThatAnExceptionHandlerSets() {
        assertThat(visitor().statuses("/missing", 3)).containsOnly(404);
    }

    @Test
    void whatNoProxyReachesIsReported() {
        assertThat(shop.log())
                .contains("Shop$Mailer.send does not limit the call from sendTwice")
                .doesNotContain("without the starter", "not eligible for getting processed");
    }

    @Test
    void theOperatorsPageWorksBesideSpringSecuritysToken() {
        assertThat(visitor()
                        .signedIn("bob", "secret")
                        .get("/ratelimit/api/state")
                        .status())
                .isEqualTo(403);
        Http operator = visitor().signedIn("operator", "secret").with("X-Weir-Admin", "1");
        Http.Answer state = operator.get("/ratelimit/api/state");
        String[] token = state.header("X-Weir-Send").split(" ", 2);
        assertThat(operator.with("Cookie", state.header("Set-Cookie").replaceFirst(";.*", ""))
                        .with(token[0], token[1])
                        .form("/ratelimit/api/lookup", "policy", "mail", "key", "nobody")
                        .body())
                .contains("user=nobody");
    }

    @Test
    void bootsOwnRedisJsonAndNettyStay() throws IOException {
        assertThat(visitor().get("/own").body())
                .isEqualTo("{\"java\":true,\"meters\":true,\"nothing\":null,\"redis\":1}");
        List<String> netty = app.libraries().stream()
                .filter(name -> name.startsWith("netty-"))
                .map(name -> name.replaceFirst("^\\D+", ""))
                .distinct()
                .toList();
        assertThat(netty).singleElement().asString().startsWith(version.startsWith("3") ? "4.1." : "4.2.");
    }

    @Test
    void aLimitIsSharedWithTheExampleWar() {
        try (AppServer tomcat = new AppServer(
                        "tomcat", Local.project().resolve("example-war/target/example.war"), redis)
                .ready("/example.js")) {
            Http alice = tomcat.http.with(
                    "Cookie",
                    tomcat.http
                            .form("/api/login", "username", "alice", "password", "demo")
                            .header("Set-Cookie")
                            .replaceFirst(";.*", ""));
            assertThat(alice.get("/api/search").header("RateLimit")).contains("\"search-1month\";r=999");
            assertThat(visitor().signedIn("alice", "secret").get("/api/search").header("RateLimit"))
                    .contains("\"search-1month\";r=998");
            assertThat(alice.get("/api/search").header("RateLimit")).contains("\"search-1month\";r=997");
        }
    }
}
