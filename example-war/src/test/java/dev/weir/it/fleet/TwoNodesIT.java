package dev.weir.it.fleet;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Algorithm;
import dev.weir.it.Wars;
import dev.weir.testing.AppServer;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Tomcat and a WildFly that share one Redis. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TwoNodesIT {
    private Path war;
    private AppServer tomcat;
    private AppServer wildfly;

    @BeforeAll
    void start() {
        StringBuilder settings = new StringBuilder(Wars.redis()).append("""
                ratelimit.redis.timeout=10s
                ratelimit.admin.role=operator
                ratelimit.trusted-proxies=private
                ratelimit.policy.everyone.mode=off
                """);
        for (Algorithm algorithm : Algorithm.values()) {
            settings.append(
                    "ratelimit.policy.%1$s.paths=/race/%1$s\nratelimit.policy.%1$s.algorithm=%1$s\nratelimit.policy.%1$s.rate=100/week\n"
                            .formatted(algorithm));
        }
        war = Wars.export(Wars.example(settings.toString()));
        tomcat = startTomcat();
        wildfly = new AppServer("wildfly", war, environment()).ready("/example.js");
        tomcat.ready("/example.js");
    }

    private AppServer startTomcat() {
        return new AppServer("tomcat", war, environment());
    }

    /** A policy that is named nowhere else, and a variable of the kind that Kubernetes injects. */
    private static Map<String, String> environment() {
        return Map.of(
                "RATELIMIT_POLICY_ENV_ONLY_RATE",
                "1/h",
                "RATELIMIT_POLICY_ENV_ONLY_PATHS",
                "/env/*",
                "RATELIMIT_POLICY_ENV_ONLY_EXCLUDE_PATHS",
                "/env/free",
                "RATELIMIT_REDIS_PORT",
                "6379");
    }

    @AfterAll
    void stop() {
        Stream.of(tomcat, wildfly).filter(Objects::nonNull).forEach(AppServer::close);
    }

    private Http node(int index) {
        return index % 2 == 0 ? tomcat.http : wildfly.http;
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void sixtyFourThreadsRacingForAHundredGetExactlyAHundred(Algorithm algorithm) {
        // Nothing is served at these paths, so an admitted request is a 404.
        assertThat(Local.race(64, i -> node(i).statuses("/race/" + algorithm, 5)).stream()
                        .flatMap(List::stream))
                .containsOnly(404, 429)
                .filteredOn(status -> status == 404)
                .hasSize(100);
    }

    @Test
    void twoHundredParallelGuessesReachThePasswordCheckFiveTimes() {
        IntFunction<Http> from = i -> node(i).with("X-Forwarded-For", "192.0.2." + i);
        assertThat(IntStream.range(0, 20)
                        .mapToObj(i -> from.apply(i)
                                .form("/api/login", "username", "bob", "password", "demo")
                                .status()))
                .containsOnly(200);
        Local.sleep(ofMillis(200));
        List<String> spellings = List.of("bob", "Bob", "BOB");
        assertThat(Local.race(
                        200,
                        i -> from.apply(i)
                                .form("/api/login", "username", spellings.get(i % 3), "password", "wrong")
                                .status()))
                .containsOnly(401, 429)
                .filteredOn(status -> status == 401)
                .hasSize(5);
    }

    @Test
    void aPolicyFromTheEnvironmentAloneHoldsOnEveryServer() {
        try (AppServer payara = new AppServer("payara", war, environment()).ready("/example.js")) {
            assertThat(Stream.of(payara.http, tomcat.http, wildfly.http)
                            .map(http -> http.get("/env/a").status()))
                    .containsExactly(404, 429, 429);
            assertThat(payara.http.get("/env/free").status()).isEqualTo(404);
        }
    }

    @Test
    void anOverrideReachesTheOtherNodeAndOutlivesItsRestart() {
        String session = wildfly.http
                .form("/api/login", "username", "operator", "password", "demo")
                .header("Set-Cookie")
                .replaceFirst(";.*", "");
        Http operator = wildfly.http.with("Cookie", session).with("X-Weir-Admin", "1");
        assertThat(operator.form("/ratelimit/api/override", "policy", "export", "rate", "7777/h", "for", "1h")
                        .status())
                .isEqualTo(200);
        Duration spread = Local.await(
                "Tomcat has the override", ofSeconds(5), () -> exportLimit().contains("q=7777;"));
        System.out.println("The override reached the other node in " + spread.toMillis() + " ms");
        assertThat(wildfly.log()).contains("Operator \"operator\" set rate \"7777/h\"");

        tomcat.close();
        tomcat = startTomcat().ready("/example.js");
        assertThat(exportLimit()).contains("q=7777;");

        operator.form("/ratelimit/api/revert", "policy", "export");
        Local.await(
                "Tomcat is back on its settings",
                ofSeconds(5),
                () -> exportLimit().contains("q=10;"));
    }

    private String exportLimit() {
        return tomcat.http.get("/api/export").header("RateLimit-Policy");
    }
}
