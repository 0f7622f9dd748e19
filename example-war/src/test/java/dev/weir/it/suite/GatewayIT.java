package dev.weir.it.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.Wars;
import dev.weir.testing.Http;
import dev.weir.testing.Local;
import java.net.URL;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example's chat and its slow export. */
class GatewayIT extends ServerTest {
    @ArquillianResource
    URL url;

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.example("ratelimit.trusted-proxies=private\n");
    }

    private Http visitor(int number) {
        return Wars.client(url).with("X-Forwarded-For", "192.0.2." + number);
    }

    @Test
    void aChatIsChargedWhatItUsed() {
        Http http = visitor(1);
        assertThat(http.get("/api/chat?words=2").body()).isEqualTo("word word ");
        assertThat(http.get("/api/chat?words=40").header("RateLimit"))
                .contains("\"chat-1min\";r=1700;", "\"chat-1month\";r=999700;", "\"chat-concurrent\";r=1");
        assertThat(json(http.get("/api/chat")).getJsonArray("violated-policies").getString(0))
                .isEqualTo("chat-1min");
    }

    @ParameterizedTest
    @CsvSource({"/api/chat?words=15, 2", "/api/archive, 3"})
    void soManyRunAtOnce(String path, int slots) {
        assertThat(Local.race(slots + 1, client -> visitor(2).get(path).status()))
                .containsOnly(200, 429)
                .containsOnlyOnce(429);
    }
}
