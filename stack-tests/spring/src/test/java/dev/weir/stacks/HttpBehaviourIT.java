package dev.weir.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.Login;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client sees is the same on each stack. */
@ParameterizedClass
@EnumSource(Stack.class)
class HttpBehaviourIT {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Stack stack;
    private final Http http;
    private final String name = UUID.randomUUID().toString();
    private final Http caller;

    HttpBehaviourIT(Stack stack) {
        this.stack = stack;
        this.http = stack.http();
        this.caller = http.with("X-Caller", name);
    }

    @Test
    void aPathIsLimitedWithTheUsualHeadersAndBody() {
        assertThat(caller.get("/plain/limited/a").header("RateLimit")).startsWith("\"plain\";r=2;t=");
        assertThat(caller.statuses("/plain/limited/b", 2)).containsExactly(200, 200);
        Http.Answer refused = caller.get("/plain/limited");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.header("Retry-After")).matches("\\d\\d");
        assertThat(refused.header("Content-Type")).startsWith("application/problem+json");
        assertThat(refused.body()).contains("\"violated-policies\":[\"plain\"]");
        assertThat(caller.get("/plain/%6Cimited/a;x=1").status()).isIn(400, 429);
        assertThat(caller.with("Accept", "text/html").get("/plain/limited").body())
                .contains("<h1>Too Many Requests");
        assertThat(caller.with("Origin", "https://shop.example")
                        .get("/plain/limited")
                        .header("Access-Control-Allow-Origin"))
                .isEqualTo("https://shop.example");
        assertThat(caller.get("/plain/open").header("RateLimit")).isEmpty();
        assertThat(stack.newCaller().get("/plain/limited").status()).isEqualTo(200);
    }

    @Test
    void aRendererWritesTheRefusalOfAPathAndOfAMethod() {
        caller.statuses("/plain/limited", 3);
        caller.statuses("/annotated/later", 2);
        Http.Answer refused = caller.with("X-Envelope", "yes").get("/plain/limited");
        assertThat(refused.status() + " " + refused.body()).isEqualTo("420 zu viele für plain");
        assertThat(caller.with("X-Envelope", "yes").get("/annotated/later").body())
                .isEqualTo("zu viele für later");
    }

    @Test
    void aClientCannotChooseItsAddress() {
        String real = ", 203.0.113." + (int) stack.name().charAt(0);
        assertThat(IntStream.range(0, 3)
                        .map(i -> http.with("X-Forwarded-For", "198.51.100." + i + real)
                                .get("/plain/address")
                                .status()))
                .containsExactly(200, 200, 429);
        assertThat(http.with("X-Forwarded-For", real.replace(", 203.0.113", "192.0.2"))
                        .get("/plain/address")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void theUserItsRolesAndItsClaimsAreKeys() {
        assertThat(http.signedIn("free-" + name, "right").statuses("/plain/user", 2))
                .containsExactly(200, 429);
        assertThat(http.signedIn("pro-" + name, "right").statuses("/plain/user", 4))
                .containsExactly(200, 200, 200, 429);
        assertThat(IntStream.range(0, 3)
                        .map(i -> http.signedIn(stack + "-" + i, "right")
                                .get("/plain/claim")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void aResolverAndAVariableOfThePathAreKeys() {
        assertThat(caller.with("X-Lookup-Millis", "5").statuses("/plain/resolved", 3))
                .containsExactly(200, 200, 429);
        assertThat(http.statuses("/plain/orders/" + name, 2)).containsExactly(200, 429);
        assertThat(http.get("/plain/orders/other" + name).status()).isEqualTo(200);
    }

    @Test
    void aFieldOfTheBodyIsAKeyAndTheApplicationStillGetsTheBody() {
        String json = "{\"rest\":\"" + "x".repeat(100_000) + "\",\"name\":\"" + name + "\"}";
        assertThat(http.post("/echo", "application/json", json).body())
                .isEqualTo(json.length() + " " + json.hashCode());
        assertThat(http.form("/echo", "name", name).status()).isEqualTo(429);
        assertThat(http.post("/echo?name=other", "application/json", json).status())
                .isEqualTo(400);
    }

    @Test
    void aLargeBodyInChunksArrivesWholeBesideAKeyInTheQuery() throws Exception {
        String json = "\"" + "0123456789".repeat(300_000) + "\"";
        HttpRequest upload = HttpRequest.newBuilder(URI.create(http.base() + "/echo?name=" + name))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(json.getBytes(UTF_8))))
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(upload, HttpResponse.BodyHandlers.ofString())
                        .body())
                .isEqualTo(json.length() + " " + json.hashCode());
    }

    @ParameterizedTest
    @ValueSource(strings = {"later", "now", "blocking", "service", "stream"})
    void anAnnotationCountsEachCaller(String kind) {
        assertThat(caller.statuses("/annotated/" + kind, 3)).containsExactly(200, 200, 429);
        assertThat(stack.newCaller().get("/annotated/" + kind).status()).isEqualTo(200);
    }

    @Test
    void requestsWaitForTheirPermits() {
        long start = System.nanoTime();
        assertThat(Local.race(4, i -> caller.get("/plain/paced").status())).containsOnly(200);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(590));
    }

    @Test
    void aFailureIsRefunded() {
        assertThat(caller.statuses("/status/500", 5)).containsOnly(500);
        Local.await("the last refund is in", PATIENCE, () -> Stack.used(caller, "refunded") == 0);
        assertThat(caller.statuses("/status/404", 3)).containsExactly(404, 404, 429);
    }

    @Test
    void aTrueCostComesFromAHeaderOrAResult() {
        caller.get("/status/200");
        caller.get("/result");
        assertThat(List.of(Stack.used(caller, "header"), Stack.used(caller, "result")))
                .containsExactly(7L, 7L);
    }

    @Test
    void aClientThatGoesFromStackToStackNeverMeetsItsOwnSlot() {
        List<Http> nodes = Stream.of(Stack.values())
                .map(other -> other.http().with("X-Caller", name))
                .toList();
        assertThat(IntStream.range(0, 60)
                        .map(i -> nodes.get(i % 3).get("/plain/serial").status()))
                .containsOnly(200);
    }

    @Test
    void theStacksShareOneLimit() {
        assertThat(Stream.of(Stack.values())
                        .map(other -> other.http()
                                .with("X-Caller", name)
                                .get("/plain/limited")
                                .status()))
                .containsOnly(200);
        assertThat(caller.get("/plain/limited").status()).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stream", "items"})
    void aStreamHoldsItsSlotUntilItsClientLeavesAndPaysItsTrueCost(String policy) throws IOException {
        String held = "ratelimit_slots_held{policy=\"" + policy + "\"}";
        try (Socket stream = stack.open("/" + policy, "X-Caller: " + name)) {
            assertThat(new BufferedReader(new InputStreamReader(stream.getInputStream(), UTF_8))
                            .lines()
                            .anyMatch(line -> line.startsWith("data:")))
                    .isTrue();
            assertThat(stack.metric(held)).isOne();
        }
        Local.await("the slot is free", PATIENCE, () -> stack.metric(held) == 0);
        Local.await("the true cost is paid", PATIENCE, () -> Stack.used(caller, policy) == 7);
    }

    @Test
    void theLoginRecipeHoldsForAFormAndForHttpBasic() {
        Login.byForm(http, "/login").assertThatTheRecipeHolds();
        Login.byBasic(http, "/plain/basic").assertThatTheRecipeHolds();
    }

    @Test
    void anOperatorCanSeeResetAndExport() {
        assertThat(http.get("/ratelimit/api/state").status()).isEqualTo(401);
        assertThat(http.signedIn("free-1", "right").get("/ratelimit/api/state").status())
                .isEqualTo(403);
        Http operator = stack.operator();
        assertThat(operator.get("/ratelimit/").body()).contains("<title>Rate limits");
        assertThat(operator.get("/ratelimit").status()).isEqualTo(302);
        assertThat(caller.statuses("/plain/limited", 4)).endsWith(429);
        assertThat(stack.metric("ratelimit_decisions_total{policy=\"plain\",outcome=\"refused\"}"))
                .isPositive();
        assertThat(operator.with("Origin", "https://shop.example")
                        .form("/ratelimit/api/reset", "policy", "plain", "key", name)
                        .status())
                .isEqualTo(403);
        assertThat(operator.form("/ratelimit/api/reset", "policy", "plain", "key", name)
                        .status())
                .isEqualTo(200);
        assertThat(caller.get("/plain/limited").status()).isEqualTo(200);
        assertThat(operator.get("/ratelimit/api/usage?policy=plain&from=2020-01-01&to=2100-01-01")
                        .body())
                .startsWith("day,policy,caller,used");
    }
}
