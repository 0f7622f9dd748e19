package dev.weir;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.memory.InMemoryStore;
import dev.weir.testing.Local;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting, beyond what {@link StoreContract} asks of every store. */
@Timeout(60)
class WaitingTest {
    private static final Key ANA = Key.of("ip", "ana");

    private final TestClock clock = new TestClock();
    private RateLimiter limiter;

    private void given(String... policies) {
        limiter = Fixtures.limiter(InMemoryStore.create(clock), policies);
    }

    private List<CompletableFuture<Decision>> waiters(int count, IntFunction<Key> key, Duration patience) {
        return IntStream.range(0, count)
                .mapToObj(i ->
                        limiter.acquireAsync("p", key.apply(i), 1, patience).toCompletableFuture())
                .toList();
    }

    @AfterEach
    void close() {
        limiter.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void tenThousandWaitingCallsHoldNoThread(int callers) {
        given("p.rate=" + 10_000 / callers + "/min", "p.max-wait=1h");
        IntFunction<Key> key = i -> Key.of("ip", "caller" + i % callers);
        assertThat(waiters(10_000, key, Duration.ZERO))
                .allMatch(call -> call.join().allowed());
        int threads = Thread.activeCount();
        List<CompletableFuture<Decision>> waiting = waiters(10_000, key, ofHours(1));
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(Thread.activeCount()).isLessThanOrEqualTo(threads + 1);
        clock.advance(ofMinutes(1));
        assertThat(waiting).allMatch(call -> call.join().allowed());
    }

    @Test
    void aBlockedThreadFollowsTheStoresClockAndIsRefusedOnClose() throws Exception {
        given("p.rate=1/h");
        limiter.tryAcquire("p", ANA);
        for (boolean closes : new boolean[] {false, true}) {
            FutureTask<Decision> call = new FutureTask<>(() -> limiter.acquire("p", "ana"));
            Thread thread = new Thread(call);
            thread.start();
            Local.await("it waits", ofSeconds(10), () -> thread.getState() == Thread.State.TIMED_WAITING);
            if (closes) {
                limiter.close();
            } else {
                clock.advance(ofHours(1));
            }
            assertThat(call.get().allowed()).isEqualTo(!closes);
        }
    }

    @Test
    void thoseWhoCannotOutlastTheLineAreRefusedWithItsWait() {
        given("p.rate=1/s");
        List<CompletableFuture<Decision>> calls = waiters(4, i -> ANA, ofMillis(1500));
        clock.advance(ofSeconds(1));
        assertThat(calls)
                .map(call -> call.join().retryAfter())
                .containsExactly(
                        Optional.empty(), Optional.empty(), Optional.of(ofSeconds(1)), Optional.of(ofSeconds(1)));
    }

    @Test
    void maxWaitingBoundsAsynchronousCallsAndNobodyPastItOvertakes() {
        given("p.rate=5/h", "p.max-waiting=2");
        limiter.tryAcquire("p", ANA, 2);
        CompletionStage<Decision> large = limiter.acquireAsync("p", ANA, 5, ofDays(1));
        List<CompletableFuture<Decision>> small = waiters(2, i -> ANA, ofDays(1));
        assertThat(small.get(1).join().retryAfter()).contains(ofHours(1));
        assertThat(small.get(0)).isNotDone();
        assertThat(large).isNotDone();
        assertThat(limiter.peek("p", ANA).remaining()).isEqualTo(3);
    }

    @Test
    void callbacksThatWaitForOtherCallsDoNotWedgeTheLimiter() {
        given("p.rate=100/min");
        limiter.tryAcquire("p", ANA, 100);
        limiter.tryAcquire("p", "bob", 100);
        CountDownLatch inside = new CountDownLatch(20);
        List<CompletableFuture<Decision>> nested = waiters(20, i -> ANA, ofHours(1)).stream()
                .map(call -> call.thenApply(first -> {
                    CompletableFuture<Decision> second = limiter.acquireAsync("p", Key.of("ip", "bob"), 5, ofHours(1))
                            .toCompletableFuture();
                    inside.countDown();
                    return second.join();
                }))
                .toList();
        limiter.reset("p", ANA);
        Local.await("all callbacks wait", ofSeconds(20), () -> inside.getCount() == 0);
        limiter.reset("p", "bob");
        assertThat(nested).allMatch(call -> call.join().allowed());
    }
}
