package dev.weir.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.TestClock;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.SharedRedis;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keys that expire in Redis, and replies that go wrong. */
class LostStateTest extends FaultFixture {
    @Test
    void aChargeThatWasNeverSettledKeepsNoBanAwayOnceItsKeyHasExpired() {
        ClockedRedis store =
                keep(new ClockedRedis(Connector.toUrl(SharedRedis.URL), List.of(SharedRedis.PORT), "lost"));
        TestClock clock = store.restart();
        limiter = Fixtures.limiter(store, "p.rate=5/h", "p.ban=1h", "p.refund-on=2xx");
        limiter.tryAcquire("p", "ana");
        for (int i = 0; i < 4; i++) {
            clock.advance(Duration.ofSeconds(25));

            limiter.settle(limiter.tryAcquire("p", "ana"), 401);
        }

        assertThat(limiter.tryAcquire("p", "ana").banned()).isTrue();
    }

    @Test
    void aReplyThatCannotBeReadIsLoggedAndItsCallerIsAnsweredWithoutTheBackstop() {
        String cutShort = """
                local time = redis.call('TIME')
                local now = time[1] * 1000000 + time[2]
                if KEYS[1] and KEYS[1]:find('broken') then return struct.pack('>dB', now, 0) end
                """;
        use(RedisCounters.open(
                Connector.toUrl(keep(new RedisProcess()).start().url()),
                StoreOptions.DEFAULTS.withTimeout(Duration.ofSeconds(10)),
                Script.Library.withClock(cutShort),
                InstantSource.system()));

        assertThat(limiter.tryAcquire("local", "broken").degraded()).isTrue();
        assertThat(log.containing("could not be handled")).hasSize(1);
        assertThat(limiter.tryAcquire("local", "ana").degraded()).isFalse();
    }
}
