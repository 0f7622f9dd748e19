package dev.weir.memory.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.memory.InMemoryStore;
import dev.weir.testing.Local;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvictionTest {
    private final TestClock clock = new TestClock();
    private final Store store = InMemoryStore.create(clock, 1000);
    private final RateLimiter limiter = Fixtures.limiter(store, "p.rate=3/h", "q.rate=1000/h");

    private int keysKept() {
        return ((AccountTable) store.backend().ledger("p", "ip")).size();
    }

    @Test
    void aMillionCallersStayWithinTheBoundAndPushOutNobodyWhoMatters() {
        admitted(limiter, "p", "spent", 3);
        limiter.ban("p", "banned", ofHours(1));
        Local.race(
                4,
                thread -> IntStream.range(0, 250_000)
                        .filter(i -> limiter.tryAcquire("p", thread + "-" + i).allowed())
                        .count());
        assertThat(keysKept()).isLessThanOrEqualTo(1000);
        assertThat(admitted(limiter, "p", "spent", 1) + admitted(limiter, "p", "banned", 1))
                .isZero();
    }

    @Test
    void idleCallersGoBeforeTheTableIsFull() {
        for (int i = 0; i < 5000; i++) {
            limiter.tryAcquire("p", "caller" + i);
            clock.advance(ofMinutes(10));
        }
        assertThat(keysKept()).isLessThan(100);
    }

    @Test
    void policiesNamedInOppositeOrdersDoNotDeadlock() {
        Key key = Key.of("ip", "a");
        assertThat(admittedInRace(8, 20_000, thread -> {
                    Map<String, Key> keys = new TreeMap<>(
                            thread % 2 == 0 ? Comparator.<String>naturalOrder() : Comparator.<String>reverseOrder());
                    keys.putAll(Map.of("p", key, "q", key));
                    return limiter.tryAcquire(keys);
                }))
                .isEqualTo(3);
        assertThat(limiter.peek("q", key).remaining()).isEqualTo(997);
    }
}
