package dev.weir.memory.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.Logged;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.memory.InMemoryStore;
import dev.weir.testing.Local;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvictionTest {
    private final TestClock clock = new TestClock();
    private final Store store = InMemoryStore.create(clock, 1000);
    private final RateLimiter limiter = Fixtures.limiter(store, "p.rate=3/h", "q.rate=1000/h");

    private int keysKept() {
        return ((MemoryBackend) store.backend()).table(Fixtures.compiled("p")).size();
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
    void idleCallersMakeRoomAndNothingIsSaid() {
        for (int i = 0; i < 5000; i++) {
            limiter.tryAcquire("p", "caller" + i);
            clock.advance(ofMinutes(10));
        }
        assertThat(keysKept()).isLessThanOrEqualTo(1000);
        assertThat(store.backend().health().droppedCallers.sum()).isZero();
        assertThat(store.backend().health().warnings.list()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"100/month, 100", "'1/min, 100/month', 99", "5/15min, 5"})
    void aFloodPushesOutNeitherTheBannedNorThoseWhoHaveUsedMuch(String rate, int used) {
        RateLimiter large = Fixtures.limiter(InMemoryStore.create(clock, 100_000), "p.rate=" + rate);
        List<String> spent =
                IntStream.range(0, 250).mapToObj(i -> "192.0.2." + i).toList();
        List<String> banned =
                IntStream.range(0, 250).mapToObj(i -> "198.51.100." + i).toList();
        for (int i = 0; i < used; i++) {
            spent.forEach(caller -> large.tryAcquire("p", caller));
            clock.advance(ofMinutes(1));
        }
        banned.forEach(caller -> large.ban("p", caller, ofMinutes(1)));
        Supplier<List<Long>> left = () -> spent.stream()
                .map(caller -> large.peek("p", caller).limits())
                .map(limits -> limits.get(limits.size() - 1).remaining())
                .toList();
        assertThat(left.get()).allMatch(remaining -> remaining <= 1);
        IntStream.range(0, 300_000)
                .forEach(i -> large.tryAcquire("p", "10." + (i >> 16) + "." + (i >> 8 & 255) + "." + (i & 255)));
        assertThat(left.get()).allMatch(remaining -> remaining <= 1);
        assertThat(banned).allMatch(caller -> large.peek("p", caller).banned());
        large.close();
    }

    @Test
    void usageThatMustBeDroppedIsCountedAndWarnedOfOnce() {
        try (Logged log = new Logged();
                Store large = InMemoryStore.create(clock, 100_000)) {
            RateLimiter monthly = Fixtures.limiter(large, "p.rate=1/month");
            IntStream.range(0, 120_000).forEach(i -> monthly.tryAcquire("p", "caller" + i));
            long forgotten = IntStream.range(0, 120_000)
                    .filter(i -> monthly.peek("p", "caller" + i).allowed())
                    .count();
            assertThat(large.backend().health().droppedCallers.sum())
                    .isEqualTo(forgotten)
                    .isBetween(20_000L, 24_000L);
            assertThat(log.lines).singleElement().asString().contains("\"p\"", "dropped", "memory.max-keys");
        }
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
