package dev.weir.it.fleet;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.slots.SlowServlet;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls at once and true costs, on a Tomcat, a WildFly and a Payara that share one Redis. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SlotsIT {
    private static final List<String> SERVERS = List.of("tomcat", "wildfly", "payara");
    private static final List<String> WAYS = List.of(
            "/servlet/plain",
            "/servlet/sized",
            "/servlet/async",
            "/servlet/dispatch",
            "/rest/annotated/plain",
            "/rest/annotated/suspended",
            "/rest/annotated/stage",
            "/rest/annotated/stream",
            "/rest/annotated/events",
            "/rest/both/suspended",
            "/rest/both/stream",
            "/rest/both/events");

    private final Map<String, AppServer> servers = new LinkedHashMap<>();

    @BeforeAll
    void start() {
        Path war = Wars.export(Wars.withBeans(Wars.plain(
                        "slots",
                        Wars.redis() + """
                ratelimit.redis.timeout=10s
                ratelimit.redis.lease=1h
                ratelimit.key.case=header:X-Case
                ratelimit.policy.slots.paths=/servlet/*, /rest/both/*
                ratelimit.policy.slots.key=case
                ratelimit.policy.slots.plan=header:X-Plan
                ratelimit.policy.slots.max-concurrent=1
                ratelimit.policy.slots.max-concurrent.three=3
                ratelimit.policy.by-attribute.paths=/servlet/tokens
                ratelimit.policy.by-attribute.settle-from=attribute:tokens
                ratelimit.policy.by-header.paths=/rest/cost/header
                ratelimit.policy.by-header.settle-from=response-header:X-Cost
                ratelimit.policy.by-result.paths=/rest/cost/result
                ratelimit.policy.by-result.settle-from=result
                """
                                + Stream.of("attribute", "header", "result")
                                        .map(
                                                "ratelimit.policy.by-%1$s.rate=1000/h\nratelimit.policy.by-%1$s.cost=100\nratelimit.policy.by-%1$s.key=case\n"
                                                        ::formatted)
                                        .collect(joining()))
                .addPackage(SlowServlet.class.getPackage())));
        SERVERS.forEach(
                name -> servers.put(name, new AppServer(name, war, Map.of()).ready("/rest/cost/result?tokens=0")));
    }

    @AfterAll
    void stop() {
        servers.values().forEach(AppServer::close);
    }

    static List<String> ways() {
        return WAYS;
    }

    static List<String> servers() {
        return SERVERS;
    }

    /** One new caller, who can go to any server. */
    private Function<String, Http> newCaller(int millis) {
        String caller = UUID.randomUUID().toString();
        String folder = Local.folder("running").toString();
        return server -> servers.get(server)
                .http
                .with("X-Case", caller)
                .with("X-Folder", folder)
                .with("X-Millis", Integer.toString(millis));
    }

    @ParameterizedTest
    @MethodSource("ways")
    void sixtyFourClientsReachThreeHandlersAtOnceAndNeverAFourth(String way) {
        Function<String, Http> caller = newCaller(100);
        Map<String, AtomicInteger> served =
                SERVERS.stream().collect(Collectors.toMap(name -> name, name -> new AtomicInteger()));
        Set<String> counts = ConcurrentHashMap.newKeySet();
        Local.race(64, ofMinutes(3), client -> {
            while (served.values().stream().anyMatch(calls -> calls.get() < 6)) {
                String server = SERVERS.get(client % 3);
                Http.Answer answer =
                        caller.apply(server).with("X-Plan", "three").get(way);
                assertThat(answer.status()).as(server + " " + answer.body()).isIn(200, 429);
                if (answer.status() == 200) {
                    served.get(server).incrementAndGet();
                    counts.add(answer.body().replace("data:", "").strip());
                }
                Local.sleep(ofMillis(30));
            }
            return true;
        });
        assertThat(counts).contains("3").isSubsetOf("1", "2", "3");
    }

    @ParameterizedTest
    @MethodSource("ways")
    void aSerialClientThatChangesNodeWithEachCallIsNeverRefused(String way) {
        Function<String, Http> caller = newCaller(0);
        for (int call = 0; call < (way.endsWith("/plain") ? 1000 : 150); call++) {
            String server = SERVERS.get(call % 3);
            assertThat(caller.apply(server).get(way).status())
                    .as("after " + SERVERS.get((call + 2) % 3))
                    .isEqualTo(200);
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void noSlotLeaksAfterAnExceptionOrATimeout(String server) {
        Http http = newCaller(0).apply(server);
        for (String way : List.of("/servlet/throw", "/rest/annotated/throw", "/rest/both/throw", "/servlet/timeout")) {
            assertThat(http.get(way).status()).as(way).isEqualTo(500);
            Local.await(
                    "the slot of " + way + " returns",
                    ofSeconds(10),
                    () -> http.get("/servlet/plain").status() == 200);
        }
    }

    static Stream<Arguments> streams() {
        return SERVERS.stream()
                .flatMap(server ->
                        Stream.of("/servlet/endless", "/rest/annotated/endless").map(way -> Arguments.of(server, way)));
    }

    @ParameterizedTest
    @MethodSource("streams")
    void aStreamHoldsItsSlotUntilItsClientHangsUp(String server, String way) throws IOException {
        Http http = newCaller(0).apply(server);
        HttpResponse<InputStream> stream = http.open(way);
        assertThat(stream.headers().firstValue("RateLimit")).contains("\"slots-concurrent\";r=0");
        Http.Answer refused = http.get("/servlet/plain");
        assertThat(Stream.of("Retry-After", "RateLimit", "RateLimit-Policy").map(refused::header))
                .containsExactly(
                        "1", "\"slots-concurrent\";r=0", "\"slots-concurrent\";q=1;qu=\"concurrent-requests\"");
        stream.body().close();
        Local.await(
                "the slot returns",
                ofSeconds(20),
                () -> http.get("/servlet/plain").status() == 200);
    }

    @ParameterizedTest
    @CsvSource({"/servlet/tokens, 100", "/rest/cost/header, 300", "/rest/cost/result, 300"})
    void theNextCallFindsTheTrueCostOnAnyNode(String way, int estimate) {
        Function<String, Http> caller = newCaller(0);
        int left = 1000;
        for (int call = 0; call < 6; call++) {
            assertThat(caller.apply(SERVERS.get(call % 3))
                            .get(way + "?tokens=" + (call * 10))
                            .header("RateLimit"))
                    .contains(";r=" + (left - estimate) + ";");
            left -= call * 10;
        }
        assertThat(caller.apply("tomcat").get(way + "?tokens=-5").status()).isEqualTo(200);
        assertThat(caller.apply("wildfly").get(way + "?tokens=1500").header("RateLimit"))
                .contains(";r=" + (left - 2 * estimate) + ";");
        assertThat(caller.apply("payara").get(way + "?tokens=1").status()).isEqualTo(429);
    }
}
