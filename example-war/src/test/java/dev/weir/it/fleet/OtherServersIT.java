package dev.weir.it.fleet;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.it.probe.small.SmallApi;
import dev.weir.testing.AppServer;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.SharedRedis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** One small suite for the servers that the full one does not run on. {@code bin/test-servers} names more than Jetty. */
@ParameterizedClass
@MethodSource("servers")
class OtherServersIT {
    private static final String SETTINGS = """
            ratelimit.redis.timeout=10s
            ratelimit.trusted-proxies=loopback
            ratelimit.usage.path=/api/usage
            ratelimit.policy.address.paths=/api/address
            ratelimit.policy.address.rate=2/h
            ratelimit.policy.header.paths=/api/header
            ratelimit.policy.header.key=header:X-Key
            ratelimit.policy.header.stage=early
            ratelimit.policy.header.rate=1/h
            ratelimit.policy.stream.paths=/api/stream
            ratelimit.policy.stream.max-concurrent=1
            """;

    private static AppServer server;
    private static String namespace;

    @org.junit.jupiter.params.Parameter
    String name;

    static List<String> servers() {
        return List.of(System.getProperty("servers", "jetty").split(",", -1));
    }

    @BeforeParameterizedClassInvocation
    static void start(String name) {
        namespace = SharedRedis.namespace();
        WebArchive war = Wars.plain(
                        "small",
                        SETTINGS + "ratelimit.redis.url=" + SharedRedis.URL + "\nratelimit.namespace=" + namespace)
                .addPackage(SmallApi.class.getPackage());
        server = new AppServer(
                name,
                Wars.export(Wars.withBeans(war)),
                name.equals("helidon")
                        ? Map.of("JAVA_HOME", ChildJvm.newestJava().toString())
                        : Map.of());
        server.ready("/api/ready");
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        server.close();
    }

    private static Http from(String address) {
        return server.http.with("X-Forwarded-For", address);
    }

    @Test
    void aPathIsLimitedByAddressInRedisWithItsHeaders() {
        Http.Answer first = server.http.get("/api/address");
        assertThat(first.header("RateLimit-Policy")).isEqualTo("\"address\";q=2;w=3600");
        assertThat(first.header("RateLimit")).startsWith("\"address\";r=1;");
        assertThat(server.http.statuses("/api/address", 2)).containsExactly(200, 429);
        assertThat(from("192.0.2.1").get("/api/address").status()).isEqualTo(200);
        assertThat(SharedRedis.CLI.call("EXISTS", namespace + ":v1:{address:ip=127.0.0.1}:sw:1h"))
                .as(name)
                .contains("1");
    }

    @Test
    void eachHeaderValueHasItsOwnBudget() {
        for (String key : List.of("one", "two")) {
            assertThat(server.http.with("X-Key", key).statuses("/api/header", 2))
                    .containsExactly(200, 429);
        }
    }

    @Test
    void anAnnotationGivesEachCallerItsOwnBudget() {
        for (String address : List.of("192.0.2.1", "192.0.2.2")) {
            assertThat(from(address).get("/api/annotated").header("RateLimit")).startsWith("\"annotated\";r=0;");
            Http.Answer refusal = from(address).get("/api/annotated");
            assertThat(refusal.status()).isEqualTo(429);
            assertThat(refusal.header("Retry-After")).isNotEmpty();
            assertThat(refusal.body()).contains("\"violated-policies\":[\"annotated\"]");
        }
    }

    @Test
    void theUsagePathIsServedOrWarnedOf() {
        if (name.equals("helidon")) {
            assertThat(server.log()).contains("usage.path serve nothing here");
        } else {
            assertThat(server.http.get("/api/usage").body()).startsWith("{\"policies\":[");
        }
    }

    @Test
    void aStreamHoldsItsSlotUntilItEnds() throws Exception {
        CompletableFuture<Integer> first = CompletableFuture.supplyAsync(
                () -> from("192.0.2.3").get("/api/stream").status());
        Local.sleep(ofMillis(700));
        assertThat(List.of(from("192.0.2.3").get("/api/stream").status(), first.get()))
                .containsExactlyInAnyOrder(200, 429);
        assertThat(from("192.0.2.3").get("/api/stream").status()).isEqualTo(200);
    }
}
