package dev.weir.admin.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.config.internal.Sources;
import dev.weir.internal.support.Json;
import dev.weir.runtime.internal.Components;
import dev.weir.runtime.internal.Weir;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.SharedRedis;
import jakarta.json.JsonObject;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The operator's API on nodes that share a store, with no container around them. */
class FleetTest {
    private final List<Weir> nodes = new ArrayList<>();

    @AfterEach
    void stop() {
        nodes.forEach(Weir::stop);
    }

    private Weir node(String... more) {
        Properties settings = Fixtures.settings(
                "admin.role=operator",
                "policy.api.rate=2/h",
                "policy.api.key=user",
                "policy.api.rate.pro=100/h",
                "policy.pair.rate=1/h",
                "policy.pair.key=user+ip",
                "policy.keyed.rate=1/h",
                "policy.keyed.key=header:X-Real-IP",
                "policy.listed.rate=1/h",
                "policy.listed.key=user",
                "policy.listed.block=user:eve");
        settings.putAll(Fixtures.settings(more));
        nodes.add(
                Weir.start(Sources.of(settings), Components.services(getClass().getClassLoader()), List.of()));
        return nodes.get(nodes.size() - 1);
    }

    private static JsonObject ask(Weir node, String route, String... parameters) {
        AdminApi api = node.service(AdminApi.class, AdminApi::new);
        Map<String, Object> given = Json.object((Object[]) parameters);
        Object answer = api.actions
                .getOrDefault("/api/" + route, api.questions.get("/api/" + route))
                .apply(new Command("ann", name -> (String) given.getOrDefault(name, "")));
        return jakarta.json.Json.createReader(new StringReader(Json.write(answer)))
                .readObject();
    }

    private static String at(JsonObject answer, String pointer) {
        return answer.getValue(pointer).toString();
    }

    private static void awaitFleet(Weir node, String range, String pointer, String value) {
        Local.await(
                pointer + " is " + value,
                ofSeconds(20),
                () -> at(ask(node, "state", "range", range), "/fleet" + pointer).equals(value));
    }

    @Test
    void sumsOutliveAnOutageAndTheirNodeAndCountOnce() {
        try (RedisProcess redis = new RedisProcess().start()) {
            Weir busy = node("redis.url=" + redis.url());
            Weir watching = node("redis.url=" + redis.url());
            Fixtures.admitted(busy.limiter, "api", "alice", 5);
            awaitFleet(watching, "hour", "/policies/api/decisions/refused", "3");
            awaitFleet(watching, "hour", "/nodes/1/reporting", "true");

            redis.freeze();
            Fixtures.admitted(busy.limiter, "api", "alice", 4);
            awaitFleet(watching, "hour", "/complete", "false");
            Local.sleep(ofSeconds(2));
            redis.thaw();
            awaitFleet(watching, "hour", "/mostRefused/0/refusals", "7");

            busy.limiter.tryAcquire("api", "bob");
            busy.stop();
            awaitFleet(
                    watching,
                    "day",
                    "/policies/api/decisions",
                    "{\"allowed\":3,\"refused\":7,\"shadow_refused\":0,\"unavailable\":0}");
            assertThat(ask(watching, "state").getJsonObject("fleet").getJsonArray("nodes"))
                    .hasSize(1);
            redis.call("KEYS", "*")
                    .lines()
                    .forEach(key -> assertThat(redis.call("PTTL", key)).as(key).isNotEqualTo("-1"));
            watching.stop();
        }
    }

    @Test
    void thePermissionsForDecisionsAloneStillShareLimitsAndThePageSaysWhatItLacks() {
        try (RedisProcess redis = new RedisProcess(
                        "user weir on >secret ~ratelimit:* +ping +select +eval +evalsha +script|load +time +mget +set"
                                + " +del +hgetall +hset +hdel +pttl +pexpire")
                .start()) {
            Weir node = node("redis.url=" + redis.url().replace("//", "//weir:secret@"), "redis.timeout=5s");
            node.limiter.tryAcquire("api", "alice");
            awaitFleet(node, "hour", "/policies/api/decisions/allowed", "1");
            JsonObject state = ask(node, "override", "policy", "api", "rate", "9/h");

            assertThat(at(state, "/fleet/complete")).isEqualTo("false");
            assertThat(at(state, "/warnings")).contains("Redis does not let Weir use the fleet's figures");
            assertThat(node.limiter.tryAcquire("api", "alice"))
                    .matches(decision -> !decision.degraded() && decision.remaining() == 7);
            node.stop();
        }
    }

    @Test
    void aPlanThatNoNodeHasToldIsNotGuessed() {
        String[] shared = {"redis.url=" + SharedRedis.URL, "redis.timeout=5s", "namespace=" + SharedRedis.namespace()};
        Weir watching = node(shared);
        Weir silent = node(shared[0], shared[1], shared[2], "admin.role=");
        silent.limiter.tryAcquire("api", Key.of("user", "bob").withPlan("pro"), 10);
        assertThat(at(ask(watching, "lookup", "key", "bob"), "/callers/0/limitsFrom"))
                .isEqualTo("\"unknown\"");

        node(shared).limiter.tryAcquire("api", Key.of("user", "bob").withPlan("Pro"));
        Local.await(
                "the plan arrives",
                ofSeconds(20),
                () -> at(ask(watching, "lookup", "key", "bob"), "/callers/0/limits/0/remaining")
                        .equals("89"));
    }

    @Test
    void aBanByTextHitsTheCallerThatRequestsAreCountedAs() {
        Weir node = node();
        ask(node, "ban", "policy", "api", "key", "203.0.113.7", "for", "1h");
        ask(node, "ban", "policy", "keyed", "key", "203.0.113.7", "for", "1h");
        ask(node, "ban", "policy", "pair", "key", "user=a+b+ip=203.0.113.7", "for", "1h");

        assertThat(Stream.of(
                        node.limiter.peek("api", Key.of("ip", "203.0.113.7")),
                        node.limiter.peek("keyed", Key.of("header:X-Real-IP", "203.0.113.7")),
                        node.limiter.peek("pair", Key.of("ip", "203.0.113.7").and("user", "a+b"))))
                .allMatch(Decision::banned);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ask(node, "ban", "policy", "pair", "key", "alice", "for", "1h"))
                .withMessageContaining("Name each part");
        node.limiter.reset("api", Key.of("ip", "203.0.113.7"));
        assertThat(at(ask(node, "bans", "search", "api"), "/total")).isEqualTo("0");
        assertThat(at(ask(node, "bans", "search", "PAIR"), "/bans/0/by")).isEqualTo("\"ann\"");
        assertThat(at(ask(node, "lookup", "key", "eve"), "/callers/0/listedIn")).isEqualTo("\"block\"");
    }

    @Test
    void theOperatorIsToldThatABurstStartsANewBudget() {
        Weir node = node("policy.bucket.rate=2/h", "policy.bucket.algorithm=token-bucket");
        BinaryOperator<String> afresh = (policy, rate) ->
                at(ask(node, "override-check", "policy", policy, "current", "2/h", "rate", rate), "/startsAfresh");
        assertThat(afresh.apply("api", "2/h burst 5")).isEqualTo("[\"2/h burst 5\"]");
        assertThat(afresh.apply("api", "9/h, 1/s")).isEqualTo("[]");
        assertThat(afresh.apply("bucket", "2/h burst 5")).isEqualTo("[]");
    }

    @Test
    void aPageOfManyBansReadsOnlyItsShare() {
        try (RedisProcess redis = new RedisProcess().start()) {
            Weir node = node("redis.url=" + redis.url(), "redis.timeout=5s");
            ask(node, "bans");
            IntStream.range(0, 6000).parallel().forEach(i -> node.limiter.ban("api", "user" + i, Duration.ofHours(1)));
            Local.await(
                    "all are listed",
                    ofSeconds(30),
                    () -> at(ask(node, "bans"), "/total").equals("6000"));
            // The node's timer can scan at the same moment, so a count above one is taken again.
            Local.await("a page takes one scan", ofSeconds(30), () -> {
                redis.call("CONFIG", "RESETSTAT");
                ask(node, "bans");
                return redis.call("INFO", "commandstats").contains("cmdstat_hscan:calls=1,");
            });
            JsonObject first = ask(node, "bans");
            assertThat(first.getBoolean("newestFirst")).isFalse();
            assertThat(first.getJsonArray("bans"))
                    .hasSize(20)
                    .doesNotContainAnyElementsOf(
                            ask(node, "bans", "offset", "20").getJsonArray("bans"));
            assertThat(ask(node, "bans", "offset", "5990").getJsonArray("bans")).hasSize(10);
            assertThat(at(ask(node, "bans", "search", "user5999"), "/total")).isEqualTo("1");
            node.stop();
        }
    }

    @Test
    void oneOffCallersLeaveFewPlansInRedisAndNoneForLong() {
        try (RedisProcess redis = new RedisProcess().start()) {
            Weir node = node("redis.url=" + redis.url(), "redis.timeout=5s");
            ask(node, "state");
            IntStream.range(0, 5000)
                    .forEach(i -> node.limiter.tryAcquire(
                            "api", Key.of("user", "user" + i).withPlan("pro")));
            node.limiter.tryAcquire("api", Key.of("user", "user4999").withPlan("pro"));
            Local.await(
                    "a second call is told of",
                    ofSeconds(20),
                    () -> !redis.call("KEYS", "*board:caller:*user4999*").isEmpty());
            List<String> plans = redis.call("KEYS", "*board:caller:*").lines().toList();
            assertThat(plans).hasSize(1001);
            assertThat(Long.parseLong(redis.call("TTL", plans.get(0)))).isBetween(3500L, 3660L);
            node.stop();
        }
    }
}
