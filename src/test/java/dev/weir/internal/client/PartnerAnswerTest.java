package dev.weir.internal.client;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartnerAnswerTest {
    private static final Instant NOW = Instant.parse("2030-01-31T18:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '`', textBlock = """
        429 -> Retry-After: 4 -> 4000
        503 -> retry-after: 1.5 -> 1500
        200 -> Retry-After: 4 -> 0
        429 -> Retry-After: Thu, 31 Jan 2030 18:00:09 GMT -> 9000
        429 -> Retry-After: Thu, 31 Jan 2030 17:00:09 GMT ~ Date: Thu, 31 Jan 2030 17:00:00 GMT -> 9000
        429 -> Retry-After: Thu, 31 Jan 2030 17:00:09 GMT -> 0
        429 -> Retry-After: 1 ~ retry-after-ms: 250 -> 250
        429 -> Retry-After: 99999999999999999999 -> 300000
        429 -> Retry-After: soon -> 0
        429 -> Retry-After: -5 -> 0
        429 -> Retry-After: NaN ~ X-RateLimit-Remaining: 0 ~ X-RateLimit-Reset: 7 -> 7000
        200 -> RateLimit: "min";r=0;t=30, "day";r=5;t=200 -> 30000
        200 -> RateLimit: "a,b;r=0;t=9";r=1;t=30 -> 0
        200 -> RateLimit: "min";a=0;w=12 -> 12000
        200 -> RateLimit: limit=10, remaining=0, reset=5 -> 5000
        200 -> RateLimit: limit=10, remaining=10, reset=5 -> 0
        200 -> RateLimit-Remaining: 0 ~ RateLimit-Reset: 6 -> 6000
        403 -> X-RateLimit-Remaining: 0 ~ X-RateLimit-Reset: 1896112860 -> 60000
        200 -> X-Rate-Limit-Remaining: 0 ~ X-Rate-Limit-Reset: 1896112802000 -> 2000
        200 -> X-RateLimit-Remaining: 1 ~ X-RateLimit-Reset: 60 -> 0
        200 -> X-RateLimit-Remaining: 0 -> 0
        200 -> X-RateLimit-Remaining: 0 ~ X-RateLimit-Reset: 1896112860.5 ~ X-RateLimit-Reset-After: 0.5 -> 500
        200 -> x-ratelimit-remaining-tokens: 0 ~ x-ratelimit-reset-tokens: 1m2.5s ~ x-ratelimit-reset-requests: 4m0s -> 62500
        200 -> anthropic-ratelimit-requests-remaining: 0 ~ anthropic-ratelimit-requests-reset: 2030-01-31T18:00:20Z -> 20000
        """)
    void eachFormGivesItsPause(int status, String lines, long millis) {
        Map<String, List<String>> headers = Stream.of(lines.split(" ~ "))
                .map(line -> line.split(": ", 2))
                .collect(Collectors.toMap(line -> line[0], line -> List.of(line[1])));
        assertThat(new PartnerAnswer(status, headers).pause(NOW, ofMinutes(5))).isEqualTo(ofMillis(millis));
    }
}
