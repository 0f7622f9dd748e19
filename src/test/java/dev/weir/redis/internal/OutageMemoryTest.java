package dev.weir.redis.internal;

import static dev.weir.Fixtures.admitted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.OutageStory;
import dev.weir.RateLimiter;
import dev.weir.TestClock;
import dev.weir.internal.store.StoreOptions;
import dev.weir.redis.RedisStore;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node knows when Redis goes, and what Redis learns when it returns. */
class OutageMemoryTest extends FaultFixture {
    private final RedisProcess redis = keep(new RedisProcess()).start();

    /** An outage in which Redis keeps its data and surely runs nothing. */
    private void beginOutage() {
        redis.call("CONFIG", "SET", "maxmemory", "1");
        assertThat(limiter.tryAcquire("local", "first to notice").degraded()).isTrue();
    }

    private void endOutage() {
        redis.call("CONFIG", "SET", "maxmemory", "0");
        assertSharedAgain("outage");
    }

    private RateLimiter otherNode(String... policies) {
        return keep(Fixtures.limiter(RedisStore.connect(redis.url()), policies));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1000/month", "1000/h", "1/h burst 1000"})
    void theSpentStaySpentTheBannedStayBannedAndTenLeftAreTen(String rate) {
        String[] policy = {"p.rate=" + rate};
        connect(Connector.toUrl(redis.url()), policy);
        limiter.tryAcquire("p", "spent", 1000);
        otherNode(policy).ban("p", "banned", ofHours(1));
        limiter.tryAcquire("p", "banned");
        limiter.tryAcquire("p", "nearly", 990);
        limiter.refund(limiter.tryAcquire("p", "nearly", 4));
        redis.kill();
        // The refusal cache would answer for the banned caller's last call.
        assertThat(limiter.tryAcquire("p", "banned", 2)).matches(decision -> decision.banned() && decision.degraded());
        assertThat(admitted(limiter, "p", "spent", 5)).isZero();
        assertThat(admitted(limiter, "p", "nearly", 20)).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({
        "1000/month, auto, local",
        "1000/h, auto, local",
        "1000/h, fixed-window, local",
        "1/h burst 1000, auto, local",
        "1000/h, redisson, local",
        "1000/month, auto, allow"
    })
    void whatWasAdmittedMeanwhileReachesRedisOnceAndWithoutItsRefunds(String rate, String algorithm, String onFailure) {
        String[] policy = {"p.rate=" + rate, "p.algorithm=" + algorithm, "p.on-store-failure=" + onFailure};
        connect(Connector.toUrl(redis.url()), policy);
        RateLimiter other = otherNode(policy);
        limiter.tryAcquire("p", "ana", 10);
        for (int outage = 1; outage <= 2; outage++) {
            beginOutage();
            assertThat(admitted(limiter, "p", "ana", 5)).isEqualTo(5);
            limiter.refund(limiter.tryAcquire("p", "ana", 100));
            endOutage();
            long left = 990 - 5L * outage;
            Local.await(
                    "the other node sees the five",
                    ofSeconds(5),
                    () -> other.peek("p", "ana").remaining() == left);
        }
        Local.sleep(ofMillis(500));
        assertThat(limiter.peek("p", "ana").remaining()).isEqualTo(980);
    }

    @Test
    void aCallerWhoSpentOrWasBannedInAnOutageIsRefusedAtOnceAfterIt() {
        String[] policy = {"p.rate=2/h", "p.ban=1d"};
        connect(Connector.toUrl(redis.url()), policy);
        beginOutage();
        admitted(limiter, "local", "ana", 3);
        admitted(limiter, "p", "mallory", 3);
        endOutage();
        assertThat(limiter.tryAcquire("local", "ana")).matches(decision -> !decision.allowed() && !decision.degraded());
        RateLimiter other = otherNode(policy);
        Local.await(
                "the ban is shared",
                ofSeconds(5),
                () -> other.peek("p", "mallory").banned());
        Local.await(
                "the log sums it up",
                ofSeconds(5),
                () -> !log.containing("Decisions made without Redis").isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, 7, 50", "fixed-window, 7, 50", "token-bucket, 9, 2"})
    void onlyWhatIsStillInUseIsAddedAndItReturnsWhenItWouldHave(String algorithm, long remaining, long resetMinutes) {
        TestClock clock = new TestClock();
        use(
                RedisCounters.open(Connector.toUrl(redis.url()), StoreOptions.DEFAULTS, Script.Library.load(), clock),
                "p.rate=10/h",
                "p.algorithm=" + algorithm);
        beginOutage();
        limiter.tryAcquire("p", "ana", 5);
        clock.advance(ofMinutes(61));
        limiter.tryAcquire("p", "ana", 3);
        clock.advance(ofMinutes(algorithm.equals("token-bucket") ? 12 : 10));
        endOutage();
        Decision state = limiter.peek("p", "ana");
        assertThat(state.remaining()).isEqualTo(remaining);
        assertThat(state.resetAfter())
                .isBetween(ofMinutes(resetMinutes).minusSeconds(30), ofMinutes(Math.max(resetMinutes, 6)));
    }

    @Test
    void usageWhoseReplyIsLostOnItsWayToRedisIsNotSentAgain() {
        FaultyProxy proxy = keep(new FaultyProxy(redis.port));
        TestClock clock = new TestClock();
        use(
                RedisCounters.open(Connector.toUrl(proxy.url()), StoreOptions.DEFAULTS, Script.Library.load(), clock),
                "p.rate=10/h");
        limiter.peek("p", "ana");
        redis.call("CONFIG", "SET", "maxmemory", "1");
        assertThat(admitted(limiter, "p", "ana", 4)).isEqualTo(4);
        // A probe names the caller too, but none of its counters.
        proxy.loseNextReplyAbout("ip=ana}:sw");
        redis.call("CONFIG", "SET", "maxmemory", "0");
        Local.await("a second outage has come and gone", ofSeconds(10), () -> health.outages() == 2 && health.isUp());
        assertThat(limiter.peek("p", "ana")).matches(state -> !state.degraded() && state.remaining() == 6);
    }

    @Test
    void anHoursOutageWithAMillionCallersStaysWithinMaxKeys() {
        TestClock clock = new TestClock();
        StoreOptions options = StoreOptions.DEFAULTS.withMaxLocalKeys(2000);
        use(RedisCounters.open(Connector.toUrl(redis.url()), options, Script.Library.load(), clock), "p.rate=10/d");
        limiter.tryAcquire("p", "spent", 10);
        beginOutage();
        long before = heapInUse();
        for (int second = 0; second < 3600; second++) {
            int from = second * 280;
            IntStream.range(from, from + 280).forEach(caller -> limiter.tryAcquire("p", "caller" + caller));
            clock.advance(ofSeconds(1));
        }
        assertThat(heapInUse() - before).isLessThan(10_000_000);
        assertThat(admitted(limiter, "p", "spent", 1)).isZero();
        assertThat(health.warnings.list()).singleElement().asString().contains("memory.max-keys");
        endOutage();
        Local.await("the rest is sent", ofSeconds(10), () -> Long.parseLong(redis.call("DBSIZE")) > 1900);
    }

    private static long heapInUse() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    @Test
    void forgettingWhatRedisSaidIsNoDroppedUsageAndKeepsTheSpent() {
        use(
                RedisCounters.open(Connector.toUrl(redis.url()), StoreOptions.DEFAULTS.withMaxLocalKeys(2000)),
                "p.rate=10/d");
        limiter.tryAcquire("p", "spent", 10);
        Local.race(
                16,
                thread -> IntStream.range(0, 1000)
                        .filter(i -> limiter.tryAcquire("p", thread + "-" + i).allowed())
                        .count());
        assertNothingWasDegraded();
        assertThat(health.droppedCallers.sum()).isZero();
        redis.kill();
        assertThat(admitted(limiter, "p", "spent", 1)).isZero();
    }

    @Test
    void aCallThatTimesOutCountsInTheLatencies() {
        connect(Connector.toUrl(redis.url()));
        limiter.tryAcquire("local", "ana");
        double before = health.callSeconds();
        redis.freeze();
        assertThat(limiter.tryAcquire("local", "ana").degraded()).isTrue();
        assertThat(health.callSeconds() - before).isGreaterThanOrEqualTo(0.25);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket", "calendar"})
    void aRefundOnTheOtherSideOfAnOutagesStartOrEndIsGivenBack(String algorithm) {
        OutageStory.play(
                keep(RedisStore.connect(redis.url())),
                keep(RedisStore.connect(redis.url())),
                algorithm,
                () -> redis.call("CLIENT", "PAUSE", 60_000, "WRITE"),
                () -> redis.call("CLIENT", "UNPAUSE"));
    }
}
