package dev.weir.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.TestClock;
import dev.weir.config.internal.Settings;
import dev.weir.internal.account.CallResult;
import dev.weir.memory.InMemoryStore;
import jakarta.json.Json;
import java.io.ByteArrayInputStream;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LimitHeadersTest {
    private final TestClock clock = new TestClock();

    private static Map<String, String> refusalHeaders(Decision decision) {
        Map<String, String> headers = new HashMap<>();
        Rejection.of(CallResult.of(decision))
                .writeHeaders(new Settings.Http(true, false, true, false), new LimitHeaders(), headers::put);
        return headers;
    }

    @Test
    void aRefusalListsTheViolatedRatesAndRoundsItsWaitUp() {
        RateLimiter limiter = Fixtures.limiter(InMemoryStore.create(clock), "api.rate=1/s, 9/h, 5/1500ms, 99/month");
        limiter.tryAcquire("api", "ana");
        clock.advance(ofMillis(700));
        assertThat(refusalHeaders(limiter.tryAcquire("api", "ana")))
                .containsEntry(
                        "RateLimit-Policy",
                        "\"api-1s\";q=1;w=1, \"api-1h\";q=9;w=3600, \"api-1500ms\";q=5, \"api-1month\";q=99")
                .containsEntry("RateLimit", "\"api-1s\";r=0;t=1")
                .containsEntry("Retry-After", "1")
                .containsEntry("X-RateLimit-Limit", "1");
    }

    @Test
    void draft12HasOtherNamesForTheSameFigures() {
        Decision first =
                Fixtures.limiter(InMemoryStore.create(clock), "api.rate=9/s").tryAcquire("api", "ana");
        Map<String, String> headers = new HashMap<>();
        new LimitHeaders()
                .add(CallResult.of(first))
                .write(new Settings.Http(true, true, false, false), false, headers::put);
        assertThat(headers)
                .containsEntry("RateLimit", "\"api\";a=8;w=1")
                .containsEntry("RateLimit-Policy", "\"api\";q=9;w=1");
    }

    @Test
    void aBanShowsAsNothingLeft() {
        RateLimiter limiter = Fixtures.limiter(InMemoryStore.create(clock), "api.rate=9/s");
        limiter.ban("api", "ana", ofMinutes(1));
        assertThat(refusalHeaders(limiter.tryAcquire("api", "ana")))
                .containsEntry("RateLimit", "\"api\";r=0;t=60")
                .containsEntry("Retry-After", "60");
    }

    @Test
    void namesAndMessagesStayText() {
        String message = "\"a\"\r\n\\ <b>é🙂";
        Decision refusal = RateLimiter.builder(InMemoryStore.create())
                .policy(Policy.named("é\"\\").rate("0/s").message(message).build())
                .build()
                .tryAcquire("é", "ana");
        assertThat(refusalHeaders(refusal))
                .containsEntry("RateLimit", "\"%c3%a9\\\"\\\\\";r=0;t=0")
                .doesNotContainKey("Retry-After");
        byte[] problem = Rejection.of(CallResult.of(refusal)).problem(new LimitHeaders().add(CallResult.of(refusal)));
        assertThat(Json.createReader(new ByteArrayInputStream(problem))
                        .readObject()
                        .getString("detail"))
                .isEqualTo(message);
        assertThat(new String(Rejection.of(refusal).html(), UTF_8))
                .contains("&lt;b&gt;é🙂")
                .doesNotContain("<b>");
    }
}
