package dev.weir.checks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.testing.Http;
import dev.weir.testing.Local;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Settings as Boot has them, and what is checked at start. */
class StartTest {
    @RestController
    static class Routes {
        @GetMapping({"/a", "/b", "/api/{version}/report", "/tenants/{id}/{part}/{more}"})
        String page() {
            return "ok";
        }
    }

    private static SmallApp start(String lines) {
        return new SmallApp(Routes.class, ("ratelimit.policy.p.rate=1/h;" + lines).split(";"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
            ratelimit.policy.p.paths=/actuator/*;management.server.port=0;management.server.address=127.0.0.1 -> served on the management port
            ratelimit.policy.p.paths=/api/*;spring.mvc.servlet.path=/app -> Begin it with /app
            ratelimit.policy.p.paths=/shop/a;server.servlet.context-path=/shop -> Leave /shop out
            ratelimit.policy.p.paths=/a;ratelimit.policy.p.stage=early;ratelimit.policy.p.key=user -> write key=basic
            ratelimit.policy.p.paths=/a;server.forward-headers-strategy=native;server.tomcat.remoteip.internal-proxies=.* -> Set ratelimit.trusted-proxies
            ratelimit.redis.url=spring;spring.data.redis.ssl.bundle=mine -> cannot use an SSL bundle
            """)
    void aLimitThatCannotHoldStopsTheStart(String lines, String cure) {
        assertThatThrownBy(() -> start(lines).close()).hasStackTraceContaining(cure);
    }

    @Test
    void aPathIsLimitedAsSpringRoutesIt() {
        try (SmallApp app = start(
                "ratelimit.policy.p.paths=/api/*;ratelimit.policy.t.paths=/tenants/{id}/*;ratelimit.policy.t.key=path:id;ratelimit.policy.t.rate=1/h;server.forward-headers-strategy=framework")) {
            assertThat(app.http.get("/api/../report").body()).isEqualTo("ok");
            assertThat(Stream.of("/api/v1/report", "/api/../report", "/api/%2e%2e/report")
                            .map(path -> app.http.get(path).status()))
                    .containsOnly(429);
            assertThat(app.http
                            .with("X-Forwarded-Prefix", "/edge")
                            .get("/api/../report")
                            .status())
                    .isEqualTo(429);
            assertThat(app.http.get("/tenants/acme/../other").status()).isEqualTo(400);
        }
    }

    @Test
    void variablesCanBeAListAndAPropertiesFileCanBeUtf8(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("application.properties"), "ratelimit.policy.p.message=Genug für José");
        try (SmallApp app =
                start("RATELIMIT_POLICY_P_PATHS_0=/a;RATELIMIT_POLICY_P_PATHS_1_=/b;spring.config.additional-location="
                        + file.toUri())) {
            assertThat(app.http.get("/a").status()).isEqualTo(200);
            assertThat(app.http.get("/b").body()).contains("Genug für José");
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void onlyARealChangeOfTheSettingsIsLogged(CapturedOutput log) {
        try (SmallApp app = start("ratelimit.refresh=100ms;server.port=0")) {
            app.context
                    .getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("another", Map.of("other", "1")));
            Local.sleep(Duration.ofMillis(500));
            assertThat(log.getAll()).doesNotContain("settings have changed");
            app.settings.put("ratelimit.policy.p.rate", "2/h");
            Local.await(
                    "the change is logged",
                    Duration.ofSeconds(10),
                    () -> log.getAll().contains("settings have changed"));
        }
    }

    @Test
    void oneLineSharesSpringsRedisAndHealthTellsOfAnOutage() {
        try (RedisProcess redis = new RedisProcess("user shop on >p@ss$ ~* +@all").start();
                SmallApp app = start(
                        "ratelimit.policy.p.paths=/a;ratelimit.redis.url=spring;management.endpoint.health.show-details=always;spring.data.redis.host=127.0.0.1;spring.data.redis.username=shop;spring.data.redis.password=p@ss$;spring.data.redis.database=2;spring.data.redis.port="
                                + redis.port)) {
            assertThat(app.http.statuses("/a", 2)).containsExactly(200, 429);
            assertThat(redis.call("CLIENT", "LIST")).containsPattern("db=2 .*user=shop");
            assertThat(app.http.get("/actuator/health").body())
                    .contains("\"ratelimit\"")
                    .doesNotContain("DEGRADED");

            redis.close();
            Local.await(
                    "health tells of it",
                    Duration.ofSeconds(20),
                    () -> app.http.get("/actuator/health").body().contains("DEGRADED"));
            Http.Answer health = app.http.get("/actuator/health");
            assertThat(health.status()).isEqualTo(200);
            assertThat(health.body()).contains("store is unavailable").doesNotContain("DOWN", "p@ss");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cluster", "sentinel"})
    void thatLineAlsoTakesSpringsClusterAndSentinels(String kind) {
        try (RedisFleet fleet = kind.equals("cluster") ? RedisFleet.cluster(1) : RedisFleet.sentinel()) {
            String nodes = (kind.equals("cluster") ? fleet.servers() : fleet.sentinels())
                    .stream().map(node -> Local.HOST + ":" + node.port).collect(joining(","));
            try (SmallApp app = start("ratelimit.redis.url=spring;ratelimit.redis.timeout=10s;spring.data.redis." + kind
                    + ".nodes=" + nodes + (kind.equals("cluster") ? "" : ";spring.data.redis.sentinel.master=main"))) {
                assertThat(app.weir().limiter.tryAcquire("p", "192.0.2.1").degraded())
                        .isFalse();
                assertThat(fleet.servers().get(0).call("KEYS", "*")).contains("192.0.2.1");
            }
        }
    }
}
