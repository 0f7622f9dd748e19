package dev.weir.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.RateLimitListener;
import dev.weir.config.internal.Settings;
import dev.weir.internal.key.Network;
import dev.weir.internal.support.Text;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import jakarta.servlet.ServletContext;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Whatever Boot has the server or a filter make of the forwarded headers, a client cannot choose its address. */
class AddressTest {
    @RestController
    static class Echo implements RateLimitListener {
        private volatile String counted;

        @Override
        public void onGranted(String policy, String caller, Decision decision) {
            counted = caller;
        }

        @GetMapping("/who")
        String who() {
            return counted;
        }
    }

    private static SmallApp start(String... more) {
        return new SmallApp(
                Echo.class,
                Stream.concat(
                                Stream.of(
                                        "ratelimit.refresh=100ms",
                                        "ratelimit.policy.p.paths=/who",
                                        "ratelimit.policy.p.rate=1000/s"),
                                Stream.of(more).filter(line -> !line.endsWith("=")))
                        .toArray(String[]::new));
    }

    private static void trust(SmallApp app, String proxies, String header) {
        app.settings.putAll(Map.of("ratelimit.trusted-proxies", proxies, "ratelimit.forwarded-header", header));
        Local.await(
                "the settings are in force",
                Duration.ofSeconds(10),
                () -> app.weir()
                        .settings
                        .active()
                        .settings
                        .proxies()
                        .equals(new Settings.Proxies(Network.parseAll(proxies), header, 64)));
    }

    private static String countedAs(Http http, String forwardedFor) {
        return http.with("X-Forwarded-For", forwardedFor).get("/who").body();
    }

    @ParameterizedTest
    @CsvSource({
        "'', false",
        "'', true",
        "none, false",
        "none, true",
        "native, false",
        "native, true",
        "framework, false",
        "framework, true"
    })
    void theAddressComesFromTheRealPeerAndTheRawHeader(String strategy, boolean onKubernetes) {
        String variable = onKubernetes ? "kubernetes" : "";
        try (SmallApp app = start(
                "server.forward-headers-strategy=" + strategy,
                "KUBERNETES_SERVICE_HOST=" + variable,
                "KUBERNETES_SERVICE_PORT=" + variable)) {
            assertThat(Text.lower(app.context.getBean(ServletContext.class).getServerInfo()))
                    .contains(System.getProperty("server", "tomcat"));
            boolean isBehindProxy = strategy.isEmpty() ? onKubernetes : !strategy.equals("none");
            String client = isBehindProxy ? "ip=203.0.113.7" : "ip=127.0.0.1";
            assertThat(countedAs(app.http, "198.51.100.1, 203.0.113.7")).isEqualTo(client);
            assertThat(countedAs(app.http, "127.0.0.1, 203.0.113.7, 10.0.0.9")).isEqualTo(client);
            assertThat(countedAs(app.http.with("Forwarded", "for=198.51.100.2"), "203.0.113.7"))
                    .isEqualTo(client);

            trust(app, "127.0.0.1", "X-Forwarded-For");
            assertThat(countedAs(app.http, "198.51.100.1, 10.1.2.3"))
                    .as("a client on the intranet")
                    .isEqualTo("ip=10.1.2.3");

            trust(app, "private", "CF-Connecting-IP");
            assertThat(countedAs(app.http.with("CF-Connecting-IP", "203.0.113.8"), "203.0.113.8, 198.51.100.99"))
                    .as("behind a CDN")
                    .isEqualTo("ip=203.0.113.8");
        }
    }
}
