package dev.weir.redis.internal;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.redis.RedisStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slots and overruns on a real clock, while nodes and Redis fail. */
class LeasesTest extends FaultFixture {
    private static final Duration LEASE = ofSeconds(1);
    private static final String[] POLICIES = {
        "one.max-concurrent=1",
        "two.max-concurrent=2",
        "tokens.rate=100/h",
        "open.max-concurrent=1",
        "open.on-store-failure=allow",
        "shut.max-concurrent=1",
        "shut.on-store-failure=deny"
    };

    /** Takes a slot, and lives until it is killed. */
    public static final class Holder {
        public static void main(String[] arguments) {
            Fixtures.limiter(
                            RedisStore.builder()
                                    .lease(LEASE)
                                    .timeout(ofSeconds(10))
                                    .connect(arguments[0]),
                            POLICIES)
                    .tryAcquire("one", "ana");
            Local.sleep(ofMinutes(5));
        }

        private Holder() {}
    }

    private RateLimiter node(String url, Duration lease) {
        return keep(Fixtures.limiter(keep(RedisStore.builder().lease(lease).connect(url)), POLICIES));
    }

    private static long free(RateLimiter node, String policy) {
        Decision look = node.peek(policy, "ana");
        return look.degraded() ? -1 : look.remaining();
    }

    @Test
    void aLongCallKeepsItsSlotAndAKilledNodeFreesItWithinTheLease() {
        RedisProcess redis = keep(new RedisProcess()).start();
        RateLimiter other = node(redis.url(), LEASE);
        Process holder = Local.start(
                new ProcessBuilder(ChildJvm.command("64m", Holder.class, redis.url())),
                Local.folder("holder").resolve("log"));
        keep(() -> Local.kill(holder));
        Local.await("it holds the slot", ofSeconds(60), () -> free(other, "one") == 0);
        for (int i = 0; i < 100; i++) {
            Local.sleep(LEASE.dividedBy(20));
            assertThat(free(other, "one")).isNotEqualTo(1);
        }
        Local.signal(holder, "KILL");
        holder.onExit().join();
        Local.sleep(LEASE.plusMillis(20));
        assertThat(other.tryAcquire("one", "ana")).matches(decision -> decision.allowed() && !decision.degraded());
    }

    @Test
    void aSerialClientAlternatingBetweenNodesIsNeverRefused() {
        RedisProcess redis = keep(new RedisProcess()).start();
        List<RateLimiter> nodes = List.of(node(redis.url(), ofSeconds(30)), node(redis.url(), ofSeconds(30)));
        for (int call = 0; call < 1000; call++) {
            Decision decision = nodes.get(call % 2).tryAcquire("one", "ana");
            assertThat(decision.allowed()).isTrue();
            assertThat(nodes.get(call % 2).tryAcquire("one", "ana").allowed()).isFalse();
            nodes.get(call % 2).release(decision);
        }
    }

    @Test
    void aWaiterFindsASlotThatAnotherNodeHasReleased() {
        RedisProcess redis = keep(new RedisProcess()).start();
        RateLimiter here = node(redis.url(), ofHours(1));
        RateLimiter there = node(redis.url(), ofHours(1));
        Decision running = there.tryAcquire("one", "ana");
        CompletableFuture<Decision> waiting =
                here.acquireAsync("one", Key.of("ip", "ana"), 1, ofSeconds(30)).toCompletableFuture();
        assertThat(free(here, "one")).isZero();
        there.release(running);
        assertThat(waiting).succeedsWithin(ofSeconds(10)).matches(Decision::allowed);
    }

    @Test
    void closingAStoreReleasesItsSlots() {
        RedisProcess redis = keep(new RedisProcess()).start();
        try (RedisStore store = RedisStore.connect(redis.url())) {
            assertThat(Fixtures.limiter(store, POLICIES)
                            .tryAcquire("one", "ana")
                            .allowed())
                    .isTrue();
        }
        assertThat(redis.call("DBSIZE")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterARestartRedisHasTheRunningCallsAndNoOthers(boolean keepsData) {
        RedisProcess redis = keep(new RedisProcess()).start();
        RateLimiter node = node(redis.url(), ofHours(1));
        Decision ends = node.tryAcquire("two", "ana");
        Decision lasts = node.tryAcquire("two", "ana");
        Decision estimate = node.tryAcquire("tokens", "ana", 10);
        redis.call(keepsData ? "SAVE" : "PING");
        redis.kill();

        assertThat(node.tryAcquire("two", "ana")).matches(decision -> decision.degraded() && !decision.allowed());
        node.release(ends);
        node.settleCost(estimate, 70);
        assertThat(node.peek("tokens", "ana").remaining()).isEqualTo(30);
        assertThat(Fixtures.admitted(node, "one", "ana", 2)).isEqualTo(1);
        assertThat(Fixtures.admitted(node, "open", "ana", 2)).isEqualTo(2);
        assertThatThrownBy(() -> node.tryAcquire("shut", "ana")).isInstanceOf(RateLimiterUnavailableException.class);

        redis.start();
        RateLimiter other = node(redis.url(), ofHours(1));
        List<Long> expected = List.of(1L, 0L, 0L, 1L, keepsData ? 30L : 40L);
        Local.await(
                "Redis is told",
                ofSeconds(15),
                () -> Stream.of("two", "one", "open", "shut", "tokens")
                        .map(policy -> free(other, policy))
                        .toList()
                        .equals(expected));
        node.release(lasts);
        assertThat(free(other, "two")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"one", "shut"})
    void aSlotWhoseReplyWasLostIsReleased(String policy) {
        RedisProcess redis = keep(new RedisProcess()).start();
        FaultyProxy proxy = keep(new FaultyProxy(redis.port));
        RateLimiter node = node(proxy.url(), ofHours(1));
        RateLimiter other = node(redis.url(), ofHours(1));
        node.release(node.tryAcquire(policy, "ana"));
        proxy.loseNextReplyAbout("ip=ana");
        if (policy.equals("shut")) {
            assertThatThrownBy(() -> node.tryAcquire(policy, "ana"))
                    .isInstanceOf(RateLimiterUnavailableException.class);
        } else {
            Decision decision = node.tryAcquire(policy, "ana");
            assertThat(List.of(decision.allowed(), decision.degraded(), free(other, policy)))
                    .containsExactly(true, true, 0L);
            node.release(decision);
        }
        Local.await("the slot returns", ofSeconds(15), () -> free(other, policy) == 1);
    }

    @Test
    void aNodeThatHoldsManySlotsOfOneCallerReleasesThemAllAsItCloses() {
        RedisProcess redis = keep(new RedisProcess()).start();
        try (RedisStore store = RedisStore.builder().timeout(ofSeconds(2)).connect(redis.url())) {
            RateLimiter node = Fixtures.limiter(store, "many.max-concurrent=10000");
            List<Long> taken = Local.race(50, thread -> (long) Fixtures.admitted(node, "many", "ana", 200));
            assertThat(taken).containsOnly(200L);
            redis.call("CONFIG", "RESETSTAT");
        }
        assertThat(redis.call("DBSIZE")).isEqualTo("0");
        assertThat(figure(redis, "cmdstat_set:calls="))
                .as("they leave many at a time")
                .isLessThan(200);
    }

    @Test
    void manyCallersWhoWaitForSlotsAskSeldom() {
        RedisProcess redis = keep(new RedisProcess()).start();
        RateLimiter here = node(redis.url(), ofHours(1));
        RateLimiter there = node(redis.url(), ofHours(1));
        List<Key> callers = IntStream.range(0, 1600)
                .mapToObj(i -> Key.of("ip", "caller" + i))
                .toList();
        List<Decision> running =
                callers.stream().map(caller -> there.tryAcquire("one", caller)).toList();
        List<CompletableFuture<Decision>> waiting = callers.stream()
                .map(caller -> here.acquireAsync("one", caller, 1, ofMinutes(1)).toCompletableFuture())
                .toList();
        Local.sleep(ofSeconds(3));
        long before = bytesIn(redis);
        Local.sleep(ofSeconds(2));
        assertThat(bytesIn(redis) - before)
                .as("a question takes about 160 bytes")
                .isLessThan(4 * 1600 * 160);
        running.forEach(there::release);
        assertThat(waiting)
                .allSatisfy(
                        call -> assertThat(call).succeedsWithin(ofSeconds(20)).matches(Decision::allowed));
    }

    private static long bytesIn(RedisProcess redis) {
        return figure(redis, "total_net_input_bytes:");
    }

    private static long figure(RedisProcess redis, String label) {
        Matcher found = Pattern.compile(label + "(\\d+)").matcher(redis.call("INFO", "all"));
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }
}
