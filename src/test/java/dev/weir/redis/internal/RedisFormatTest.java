package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Bill;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.TestClock;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.Overrides;
import dev.weir.internal.usage.Gap;
import dev.weir.testing.SharedRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Format version 1, which every later build must read. The fixture is what users' Redis servers hold: never change
 * its lines, only add to them.
 */
class RedisFormatTest {
    private static final String[] POLICIES = {
        "sliding.rate=10/min",
        "sliding.key=user",
        "Large-Sliding.rate=10000/h",
        "Large-Sliding.key=global",
        "fixed.rate=10/90s",
        "fixed.algorithm=fixed-window",
        "bucket.rate=1/s burst 10",
        "bucket.key=header:X-Api-Key",
        "calendar.rate=10/month",
        "calendar.key=department+user",
        "login.rate=1/h",
        "login.ban=2h",
        "login.refund-on=2xx",
        "login.key=lower(user)",
        "slots.max-concurrent=3",
        "slots.key=user",
        "notices.rate=10/month",
        "notices.key=user",
        "notices.notify-at=80%, 90%",
        "rr.rate=10/366d",
        "rr.algorithm=redisson"
    };
    private static final Key IN_SALES = Key.of("user", "Zoë {x}").and("department", "sales");

    private final ClockedRedis store =
            new ClockedRedis(Connector.toUrl(SharedRedis.URL), List.of(SharedRedis.PORT), "ratelimit");
    private final TestClock clock = store.restart();
    private final List<Integer> notices = new ArrayList<>();
    private final RateLimiter limiter = Fixtures.limiter(
            store,
            new RateLimitListener() {
                @Override
                public void onThreshold(String policy, String caller, int percent, Decision decision) {
                    notices.add(percent);
                }
            },
            POLICIES);

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void storedStateIsReadRightly() throws IOException {
        for (String line : Files.readAllLines(Path.of("test/resources/format-v1.txt"))) {
            if (!line.startsWith("#")) {
                SharedRedis.CLI.call(Stream.of(line.split(" ", -1))
                        .map(RedisFormatTest::bytes)
                        .toArray());
            }
        }
        clock.advance(ofMillis(2500));

        assertState(limiter.peek("sliding", "alice"), 5, ofMillis(59_500));
        assertState(limiter.peek("large-sliding", Key.global()), 9000, ofMillis(3_599_500));
        assertState(limiter.peek("fixed", "2001:db8::1"), 5, ofMillis(87_500));
        assertState(limiter.peek("bucket", "secret"), 7, ofMillis(2500));
        assertState(
                limiter.peek("calendar", IN_SALES),
                5,
                Duration.between(clock.instant(), Instant.parse("2096-02-01T00:00:00Z")));
        assertThat(limiter.peek("login", "MALLORY").retryAfter())
                .contains(ofHours(2).minusMillis(500));
        assertThat(limiter.tryAcquire("login", "pending"))
                .matches(decision -> !decision.allowed() && !decision.banned());
        assertThat(limiter.peek("rr", "192.0.2.1").remaining()).isEqualTo(5);
        assertThat(store.backend().shared().overrides().ofPolicies())
                .isEqualTo(Map.of("sliding", new LiveOverride("20/min", "shadow", 0, "operator")));

        limiter.tryAcquire("notices", "told");
        assertThat(notices).containsExactly(90);
        assertThat(store.backend().shared().overrides().ofCallersSince(0))
                .isEqualTo(new Overrides.Update(
                        3977631687654321L,
                        true,
                        Map.of(
                                new PolicyCaller("notices", CallerId.parse("user=billed")),
                                Optional.of(new LiveOverride("50/month", "", 0, "operator")))));
        assertThat(store.backend().shared().board().read("bans"))
                .isEqualTo(Map.of("login:user=mallory", new Board.Entry(4009254087654L, "3977631687654 operator")));
        LocalDate day = LocalDate.of(2096, 1, 17);
        assertThat(Bill.read(store, day, day, "notices.rate=1/s").rows()).isEqualTo(Map.of(day + " user=billed", 12L));
        assertThat(Bill.read(store, day, day, "ledger.rate=1/s").gaps()).containsExactly(day + ": " + Gap.NO_ROOM);

        assertThat(limiter.tryAcquire("login", "lapsed").banned()).isFalse();
        assertThat(limiter.peek("slots", "busy").remaining()).isEqualTo(1);
        clock.advance(ofSeconds(58));
        assertThat(limiter.peek("slots", "busy").remaining()).isEqualTo(2);
        assertThat(limiter.tryAcquire("login", "lapsed").retryAfter())
                .contains(ofHours(2).minusMillis(30_500));
    }

    private static void assertState(Decision decision, long remaining, Duration resetAfter) {
        assertThat(List.of(decision.remaining(), decision.resetAfter())).containsExactly(remaining, resetAfter);
    }

    private static String bytes(String word) {
        return word.startsWith("0x")
                ? new String(HexFormat.of().parseHex(word.substring(2)), ISO_8859_1)
                : new String(word.getBytes(UTF_8), ISO_8859_1);
    }
}
