package dev.weir.it.suite;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Socket;
import dev.weir.it.Wars;
import dev.weir.it.probe.managed.Managed;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A call keeps its caller and is limited wherever the container takes it. This set-up is right, and draws no warning.
 */
class CallsIT extends ServerTest {
    private static final boolean FULL_SERVER = !SERVER.equals("tomcat");

    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        WebArchive war = Wars.calls("calls", """
                ratelimit.strict=true
                ratelimit.policy.guard.paths=/*
                ratelimit.policy.guard.rate=unlimited
                ratelimit.policy.guess.rate=2/h
                ratelimit.policy.guess.key=apikey
                ratelimit.policy.guess.refund-on=2xx
                ratelimit.policy.mine.paths=/rest/mine
                ratelimit.policy.mine.stage=rest
                ratelimit.policy.mine.key=user
                ratelimit.policy.mine.rate=1/h
                ratelimit.policy.mine.exempt=role:support
                ratelimit.policy.matched.paths=DELETE /rest/item, /rest/code
                ratelimit.policy.matched.stage=REST
                ratelimit.policy.matched.key=apikey
                ratelimit.policy.matched.rate=1/h
                ratelimit.policy.form.paths=/rest/form
                ratelimit.policy.form.stage=rest
                ratelimit.policy.form.key=param:u
                ratelimit.policy.form.rate=1/h
                ratelimit.policy.early.paths=/page/login, /ratelimit/api/lookup
                ratelimit.policy.early.stage=early
                ratelimit.policy.early.key=apikey
                ratelimit.policy.early.rate=3/h
                ratelimit.policy.early.refund-on=2xx
                ratelimit.policy.sockets.paths=/ws/limited, /page/no-socket
                ratelimit.policy.sockets.key=apikey
                ratelimit.policy.sockets.rate=2/h
                ratelimit.policy.faults.paths=/page/large, /page/throw, /page/throw-to-page
                ratelimit.policy.faults.key=apikey
                ratelimit.policy.faults.rate=3/h
                ratelimit.policy.faults.refund-on=5xx
                ratelimit.policy.injected.urls=127.0.0.1/*/stop/injected
                ratelimit.policy.injected.rate=100/s
                ratelimit.policy.built.urls=127.0.0.1/*/stop/built
                ratelimit.policy.built.rate=100/s
                """);
        return FULL_SERVER ? war.addPackage(Managed.class.getPackage()) : war;
    }

    @AfterEach
    void thereIsNoWarning() {
        assertThat(warnings(url)).isEmpty();
    }

    private static String newName() {
        return UUID.randomUUID().toString();
    }

    /** Four customers have a budget each, and one of them uses it up. */
    private void eachHasABudget(String path, Supplier<Http> newCustomer) {
        assertThat(Stream.generate(newCustomer)
                        .limit(4)
                        .map(customer -> customer.get(path).body()))
                .as(path)
                .containsOnly("ran");
        assertThat(newCustomer.get().statuses(path, 3)).as(path).containsExactly(200, 200, 429);
    }

    @Test
    void theCallerFollowsACallOntoOtherThreads() {
        List<String> paths = new ArrayList<>(List.of("/thread/start", "/thread/propagated", "/rest/suspended"));
        if (FULL_SERVER) {
            paths.addAll(List.of("/managed/executor", "/managed/stage", "/managed/asynchronous"));
        }
        for (String path : paths) {
            eachHasABudget(path, () -> newCaller(url).with("X-By", "key"));
            eachHasABudget(path, () -> Wars.client(url).with("X-By", "user").with("X-User", newName()));
        }
        eachHasABudget(
                "/rest/suspended", () -> Wars.client(url).with("X-By", "user").with("X-Rest-User", newName()));
        if (FULL_SERVER) {
            for (String user : List.of("operator", "guest")) {
                assertThat(Wars.client(url)
                                .signedIn(user, "secret")
                                .with("X-By", "user")
                                .statuses("/managed/ejb", 3))
                        .as("an asynchronous EJB")
                        .containsExactly(200, 200, 429);
            }
        }
    }

    @Test
    void aTaskKeepsItsCallerAfterItsRequestHasEnded() {
        Http ann = newCaller(url).with("X-Job", "job");
        Http other = newCaller(url).with("X-Job", "job");
        assertThat(Stream.generate(() -> {
                            ann.get("/thread/late");
                            return other.get("/thread/late-result").body();
                        })
                        .limit(3))
                .containsExactly("ran", "ran", "refused");
        assertThat(ann.get("/thread/plain").status()).isEqualTo(429);
        assertThat(other.get("/thread/plain").status()).isEqualTo(200);
    }

    @Test
    void aTaskReadsItsRequestsParameters() {
        Http http = Wars.client(url).with("X-By", "param");
        assertThat(Stream.of("a", "a", "a", "b")
                        .map(name -> http.form("/thread/start", "u", name).status()))
                .containsExactly(200, 200, 429, 200);
        assertThat(Stream.of("a", "b")
                        .map(name -> http.get("/thread/propagated?u=" + name).status()))
                .containsExactly(429, 200);
    }

    @Test
    void anAsyncAnswerHasItsLimitsAndItsListenersKnowItsContext() {
        Http http = newCaller(url).with("X-By", "key");
        assertThat(http.get("/thread/start").header("RateLimit")).startsWith("\"byKey\";r=1");
        assertThat(http.get("/rest/suspended").header("RateLimit")).startsWith("\"byKey\";r=0");
        assertThat(json(http.get("/thread/start")).getInt("status")).isEqualTo(429);
        Local.await(
                "each context is removed by its event",
                ofSeconds(10),
                () -> http.get("/thread/open").body().equals("0"));
    }

    @Test
    void aFilterThatAListenerMapsLastSignsInForAnnotations() {
        eachHasABudget(
                "/thread/plain", () -> Wars.client(url).with("X-By", "user").with("X-Late-User", newName()));
    }

    @Test
    void theRestStageKnowsWhomARestFilterSignedIn() {
        assertThat(Stream.of("ann", "bob", "ann", "support-1", "support-1")
                        .map(user -> Wars.client(url)
                                .with("X-Rest-User", user)
                                .get("/rest/mine")
                                .status()))
                .containsExactly(200, 200, 429, 200, 200);
    }

    @Test
    void theRestStageLimitsTheMethodAndPathThatWereMatched() {
        Http http = newCaller(url);
        assertThat(http.send("DELETE", "/rest/item", "").header("RateLimit")).startsWith("\"matched\";r=0");
        assertThat(http.with("X-HTTP-Method-Override", "DELETE")
                        .send("POST", "/rest/item", "")
                        .status())
                .isEqualTo(429);
        assertThat(Stream.of("/rest/code.json", "/rest/code;a=1")
                        .map(path -> http.get(path).status()))
                .containsOnly(429);
        assertThat(newCaller(url).get("/rest/code.json").body()).isEqualTo("ran");
    }

    @Test
    void theRestStageReadsAFormAndLeavesItToTheResource() {
        assertThat(Wars.client(url)
                        .form("/rest/form", "u", "ann", "note", "hello")
                        .body())
                .isEqualTo("hello");
        assertThat(Stream.of("ann", "bob")
                        .map(name -> Wars.client(url)
                                .form("/rest/form", "u", name, "note", "x")
                                .status()))
                .containsExactly(429, 200);
    }

    @Test
    void aScriptCanReadARefusalOfTheRestStage() {
        Http http = newCaller(url).with("Origin", "https://shop.example");
        for (int status : new int[] {200, 429}) {
            Http.Answer answer = http.get("/rest/code");
            assertThat(answer.status()).isEqualTo(status);
            assertThat(answer.header("Access-Control-Allow-Origin")).isEqualTo("https://shop.example");
            assertThat(answer.header("Access-Control-Expose-Headers")).contains("ETag", "Retry-After");
        }
    }

    @Test
    void theEarlyStageCountsTheApplicationsOwn401s() {
        Http http = newCaller(url);
        assertThat(http.statuses("/page/login", 4)).containsOnly(200);
        assertThat(http.with("X-Wrong-Password", "1").statuses("/page/login", 8))
                .containsExactly(401, 401, 401, 429, 429, 429, 429, 429);
    }

    @Test
    void theEarlyStageCountsWrongPasswordsAtTheOperatorsPage() {
        // WildFly answers a wrong password itself, before any filter.
        assertThat(newCaller(url).signedIn("operator", "wrong").statuses("/ratelimit/api/lookup", 4))
                .containsExactly(401, 401, 401, SERVER.equals("wildfly") ? 401 : 429);
    }

    @Test
    void handshakesAreLimited() {
        Http http = newCaller(url);
        assertThat(Stream.generate(() -> Socket.handshake(http, "/ws/limited")).limit(6))
                .containsExactly(101, 101, 429, 429, 429, 429);
    }

    @Test
    void aRequestThatOnlyLooksLikeAHandshakeIsChargedOnce() {
        assertThat(newCaller(url).with("Sec-WebSocket-Key", "a2V5").statuses("/page/no-socket", 3))
                .containsExactly(200, 200, 429);
    }

    @Test
    void messagesAreLimitedAsTheRecipeSays() {
        try (Socket one = new Socket(Wars.client(url), "/ws/chat");
                Socket other = new Socket(Wars.client(url), "/ws/chat")) {
            assertThat(Stream.of(one, one, one, other).map(socket -> socket.ask("hi")))
                    .containsExactly("got hi", "got hi", "slow down", "got hi");
        }
    }

    @Test
    void aClientThatDropsALargeAnswerStaysCharged() throws IOException {
        Http http = newCaller(url);
        for (int i = 1; i <= 3; i++) {
            assertThat(http.hangUpOn("/page/large")).isEqualTo(200);
            String dropped = Integer.toString(i);
            Local.await(
                    "the servlet notices",
                    ofSeconds(30),
                    () -> http.get("/page/dropped").body().equals(dropped));
        }
        assertThat(http.hangUpOn("/page/large")).isEqualTo(429);
    }

    @Test
    void aSuspendedMethodIsSettledByWhatItResumesWith() {
        Http http = newCaller(url);
        for (int i = 0; i < 3; i++) {
            Local.await(
                    "the success is refunded",
                    ofSeconds(10),
                    () -> http.get("/rest/guess?status=200").status() == 200);
        }
        assertThat(newCaller(url).statuses("/rest/guess?status=401", 3)).containsExactly(401, 401, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/rest/get", "/rest/join", "/catching/get", "/catching/join"})
    void aWrappedRefusalIsA429AndAnyOtherFailureIsAsItWas(String path) {
        assertThat(newCaller(url).statuses(path, 3)).containsExactly(200, 200, 429);
        Http.Answer failed = newCaller(url).get(path + "?fail=true");
        assertThat(failed.status()).isEqualTo(500);
        assertThat(failed.body().matches("caught java.util.concurrent.*own fault"))
                .isEqualTo(path.startsWith("/catching"));
    }

    @Test
    void a500KeepsTheLimitsFields() {
        Http.Answer page = newCaller(url).get("/page/throw-to-page");
        assertThat(page.status() + " " + page.body()).isEqualTo("500 ran");
        assertThat(page.header("RateLimit")).startsWith("\"faults\";r=2");
        Http.Answer bare = newCaller(url).get("/page/throw");
        assertThat(bare.status()).isEqualTo(500);
        // Payara clears the headers for its own error page, after every filter and listener has run.
        if (!SERVER.equals("payara")) {
            assertThat(bare.header("RateLimit")).startsWith("\"faults\";r=2");
        }
    }

    @Test
    void twoMethodsOfOneNameHaveTwoNamesInTheHeaders() {
        assertThat(newCaller(url).get("/rest/export").header("RateLimit-Policy"))
                .isEqualTo("\"export\";q=9;w=3600, \"export-2\";q=5;w=3600");
    }

    @Test
    @DisabledIfSystemProperty(
            named = "arquillian.launch",
            matches = "tomcat",
            disabledReason = "Tomcat has no Rest Client")
    void aRestClientIsLimited() {
        assertThat(Wars.client(url).statuses("/paced", 3)).containsExactly(200, 200, 429);
    }

    @Test
    @DisabledIfSystemProperty(
            named = "arquillian.launch",
            matches = "tomcat",
            disabledReason = "Tomcat has no Rest Client")
    void theServersOwnClientsPauseWhenThePartnerSaysStop() {
        for (String client : List.of("/paused/injected", "/paused/built")) {
            assertThat(Wars.client(url).get(client).body()).isEqualTo("the partner said 429");
            Http.Answer paused = Wars.client(url).get(client);
            assertThat(paused.status()).as(client).isEqualTo(503);
            assertThat(Integer.parseInt(paused.header("Retry-After"))).isBetween(60, 120);
        }
    }
}
