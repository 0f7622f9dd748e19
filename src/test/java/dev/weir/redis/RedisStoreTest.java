package dev.weir.redis;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Two nodes on one Redis, on its real clock, with group commit and the refusal cache on. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisStoreTest {
    private final RedisProcess redis = new RedisProcess().start();
    private final RedisCli cli = new RedisCli(redis.port);
    private final List<RedisStore> stores = Stream.generate(
                    () -> RedisStore.builder().timeout(ofSeconds(10)).connect(redis.url()))
            .limit(2)
            .toList();

    @AfterAll
    void stop() {
        stores.forEach(RedisStore::close);
        cli.close();
        redis.close();
    }

    @BeforeEach
    void empty() {
        cli.call("FLUSHALL");
    }

    private RateLimiter node(int index, String... policies) {
        return Fixtures.limiter(stores.get(index), policies);
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void fourHundredParallelCallsGetExactlyAHundred(Algorithm algorithm) {
        List<RateLimiter> nodes = Stream.of(0, 1)
                .map(i -> node(i, "p.rate=100/week", "p.algorithm=" + algorithm))
                .toList();
        assertThat(admittedInRace(400, 1, thread -> nodes.get(thread % 2).tryAcquire("p", "ana")))
                .isEqualTo(100);
    }

    @Test
    void waitingDecisionsShareAScriptCall() {
        RateLimiter limiter = node(0, "p.rate=1000/h");
        long before = cli.scriptCalls();
        cli.call("CLIENT", "PAUSE", 1000);
        assertThat(admittedInRace(100, 1, thread -> limiter.tryAcquire("p", "caller" + thread)))
                .isEqualTo(100);
        assertThat(cli.scriptCalls() - before).isLessThan(50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket"})
    void requestsThatAreMergedAreEachAnsweredAndRefundedAsTheirOwn(String algorithm) {
        RateLimiter limiter = node(0, "p.rate=100/week", "p.algorithm=" + algorithm);
        cli.call("CLIENT", "PAUSE", 500);
        List<Decision> decisions = Local.race(40, thread -> limiter.tryAcquire("p", "ana", 2));
        assertThat(decisions)
                .extracting(Decision::remaining)
                .doesNotHaveDuplicates()
                .contains(98L, 20L);
        decisions.forEach(limiter::refund);
        assertThat(limiter.peek("p", "ana").remaining()).isEqualTo(100);
    }

    @Test
    void aFloodOfRefusalsStaysOffRedisAndItsWaitShrinks() {
        RateLimiter limiter = node(0, "p.rate=1/h");
        limiter.tryAcquire("p", "ana");
        Duration first = limiter.tryAcquire("p", "ana").retryAfter().orElseThrow();
        long before = cli.scriptCalls();
        assertThat(admitted(limiter, "p", "ana", 10_000)).isZero();
        assertThat(cli.scriptCalls() - before).isLessThan(20);
        assertThat(limiter.tryAcquire("p", "ana").retryAfter().orElseThrow()).isLessThan(first);
    }

    @Test
    void aRepeatedRefusalEndsAtOnceOnThisNodeAndWithinASecondOnOthers() {
        RateLimiter here = node(0, "p.rate=2/h", "p.rate.pro=3/h");
        RateLimiter there = node(1, "p.rate=2/h");
        here.tryAcquire("p", "ana");
        assertThat(here.tryAcquire("p", "ana", 2).allowed()).isFalse();
        Decision cheaper = here.tryAcquire("p", "ana");
        assertThat(cheaper.allowed()).isTrue();
        assertThat(admitted(here, "p", "ana", 2)).isZero();
        here.refund(cheaper);
        assertThat(admitted(here, "p", "ana", 2)).isEqualTo(1);
        assertThat(here.tryAcquire("p", Key.of("ip", "ana").withPlan("pro")).allowed())
                .isTrue();

        assertThat(admitted(there, "p", "ana", 2)).isZero();
        here.reset("p", "ana");
        assertThat(admitted(here, "p", "ana", 1)).isEqualTo(1);
        Local.sleep(ofSeconds(1));
        assertThat(admitted(there, "p", "ana", 2)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket", "redisson"})
    void aPunctualRetryIsAdmittedAndTheKeyThenExpires(String algorithm) {
        RateLimiter limiter = node(0, "p.rate=1/300ms", "p.algorithm=" + algorithm);
        Decision refused = Stream.generate(() -> limiter.tryAcquire("p", "ana"))
                .filter(decision -> !decision.allowed())
                .findFirst()
                .orElseThrow();
        Local.sleep(refused.retryAfter().orElseThrow());
        assertThat(limiter.tryAcquire("p", "ana").allowed()).isTrue();
        Local.await("the keys expire", ofSeconds(5), () -> cli.list("KEYS", "*").isEmpty());
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "TOKEN_BUCKET", "REDISSON"})
    void oneThreadKeepsAThousandCallsInFlightAndExactlyTheLimitIsAdmitted(Algorithm algorithm) {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        RateLimiter limiter = RateLimiter.builder(stores.get(0))
                .policy(Policy.named("p").rate("100/week").algorithm(algorithm).build())
                .listener(new RateLimitListener() {
                    @Override
                    public void onGranted(String policy, String caller, Decision decision) {
                        threads.add(Thread.currentThread().getName());
                    }
                })
                .build();
        redis.freeze();
        List<CompletableFuture<Boolean>> calls = Stream.generate(() -> limiter.acquireAsync(
                                "p", Key.global(), 1, Duration.ZERO)
                        .thenApply(decision -> {
                            threads.add(Thread.currentThread().getName());
                            return decision.allowed() && !decision.degraded();
                        })
                        .toCompletableFuture())
                .limit(1000)
                .toList();
        long answeredEarly = calls.stream().filter(CompletableFuture::isDone).count();
        redis.thaw();
        Local.await("all are answered", ofSeconds(30), () -> calls.stream().allMatch(CompletableFuture::isDone));
        assertThat(answeredEarly).isZero();
        assertThat(calls).filteredOn(CompletableFuture::join).hasSize(100);
        assertThat(threads).containsOnly("weir-callbacks");
    }

    @Test
    void theRedissonAlgorithmNamesItsTrueWait() throws InterruptedException {
        RateLimiter limiter = node(0, "p.rate=1/3s", "p.algorithm=redisson");
        limiter.tryAcquire("p", "ana");
        Local.sleep(ofSeconds(2));
        assertThat(limiter.acquire("p", "ana", 1, ofMillis(1500)).allowed()).isTrue();
    }

    @Test
    void closingWakesWaitersAndThenEveryDecisionIsAnError() {
        RateLimiter limiter = Fixtures.limiter(RedisStore.connect(redis.url()), "p.rate=1/h");
        Decision granted = limiter.tryAcquire("p", "ana");
        CompletionStage<Decision> waiting = limiter.acquireAsync("p", Key.of("ip", "ana"), 1, ofDays(1));
        limiter.close();
        assertThat(waiting).succeedsWithin(ofSeconds(5)).matches(decision -> !decision.allowed());
        assertThatIllegalStateException()
                .isThrownBy(() -> limiter.tryAcquire("p", "bob"))
                .withMessageContaining("closed");
        assertThat(limiter.acquireAsync("p", Key.of("ip", "bob"), 1, Duration.ZERO))
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withCauseInstanceOf(IllegalStateException.class);
        assertThatNoException().isThrownBy(() -> limiter.refund(granted));
    }

    @Test
    void aBanHoldsAcrossTheFleet() {
        admitted(node(0, "p.rate=1/min", "p.ban=1h"), "p", "ana", 2);
        assertThat(node(1, "p.rate=100/min").tryAcquire("p", "ana").banned()).isTrue();
    }

    @Test
    void keysAreReadableAndSecretsAreNot() {
        RateLimiter limiter = node(0, "My-Api.rate=1/h", "My-Api.key=header:X-Api-Key|user|ip");
        Stream.of(
                        Key.of("header:x-api-key", "hunter2"),
                        Key.of("user", "alice@example.com"),
                        Key.of("ip", "[2001:DB8::1]:443"))
                .forEach(key -> limiter.tryAcquire("my-api", key));
        assertThat(cli.list("KEYS", "*"))
                .hasSize(3)
                .noneMatch(key -> key.contains("hunter2"))
                .contains(
                        "ratelimit:v1:{myapi:user=alice@example.com}:sw:1h",
                        "ratelimit:v1:{myapi:ip=2001:db8::/64}:sw:1h");
    }

    @Test
    void tenThousandPermitsTakenTogetherFitInTwoHundredBytes() {
        RateLimiter limiter = node(0, "p.rate=10000/h");
        assertThat(admittedInRace(20, 501, thread -> limiter.tryAcquire("p", "203.0.113.7")))
                .isEqualTo(10_000);
        assertThat(Long.parseLong(cli.call("MEMORY", "USAGE", cli.call("KEYS", "*"))))
                .isLessThan(200);
    }

    @Test
    void waitersDoNotPoll() {
        RateLimiter limiter = node(0, "p.rate=5/s burst 1", "p.max-wait=1min");
        long before = cli.scriptCalls();
        assertThat(admittedInRace(8, 1, thread -> Local.io(() -> limiter.acquire("p", "ana"))))
                .isEqualTo(8);
        assertThat(cli.scriptCalls() - before).isLessThanOrEqualTo(3 * 8);
    }

    @Test
    void anInterruptedThreadIsStillLimitedAndStaysInterrupted() {
        RateLimiter limiter = node(0, "p.rate=1/h");
        Thread.currentThread().interrupt();
        Decision decision = limiter.tryAcquire("p", "ana");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(decision.degraded()).isFalse();
    }

    @Test
    void theApplicationsClientIsUsedAndLeftOpen() {
        Config config = new Config().setCodec(StringCodec.INSTANCE).setLazyInitialization(true);
        config.useSingleServer().setAddress(redis.url());
        RedissonClient client = Redisson.create(config);
        try {
            try (RateLimiter limiter = Fixtures.limiter(RedisStore.using(client), "p.rate=2/h")) {
                limiter.tryAcquire("p", "ana");
            }
            assertThat(node(0, "p.rate=2/h").peek("p", "ana").remaining()).isEqualTo(1);
            assertThat(client.getKeys().count()).isEqualTo(1);
        } finally {
            client.shutdown();
        }
    }

    @Test
    void closingLeavesNoThreadOrConnection() {
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        long clients = cli.otherClients();
        try (RateLimiter limiter = Fixtures.limiter(RedisStore.connect(redis.url()), "p.rate=2/h")) {
            limiter.acquireAsync("p", Key.of("ip", "ana"), 2, ofDays(1))
                    .toCompletableFuture()
                    .join();
            assertThat(limiter.acquireAsync("p", Key.of("ip", "ana"), 2, ofDays(1)))
                    .isNotDone();
        }
        assertThat(threads).containsAll(Thread.getAllStackTraces().keySet());
        assertThat(cli.otherClients()).isLessThanOrEqualTo(clients);
    }

    /** The other node is a JVM of its own, whose clock libfaketime moves. */
    @ParameterizedTest
    @ValueSource(strings = {"+7m", "-7m"})
    void nodesWhoseClocksDifferByMinutesEnforceOneLimit(String skew) {
        RateLimiter here = node(0, SkewedNode.POLICIES);
        SkewedNode.NAMES.forEach(policy -> admitted(here, policy, "ana", 2));
        String output = Local.run(
                "env",
                "DONT_FAKE_MONOTONIC=1",
                "FAKETIME_FORCE_MONOTONIC_FIX=0",
                "faketime",
                "-m",
                "-f",
                skew,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                SkewedNode.class.getName(),
                redis.url(),
                Long.toString(System.currentTimeMillis()));
        assertThat(output).contains("minutes off: 7", "admitted: [1, 1, 1, 1]");
        assertThat(SkewedNode.NAMES).allMatch(policy -> admitted(here, policy, "ana", 1) == 0);
    }

    static final class SkewedNode {
        static final List<String> NAMES = List.of("sliding", "fixed", "bucket", "calendar");
        static final String[] POLICIES = {
            "sliding.rate=3/5min",
            "fixed.rate=3/5min",
            "fixed.algorithm=fixed-window",
            "bucket.rate=1/5min burst 3",
            "calendar.rate=3/month"
        };

        public static void main(String[] arguments) {
            System.out.println("minutes off: "
                    + Math.round(Math.abs(System.currentTimeMillis() - Long.parseLong(arguments[1])) / 60_000.0));
            try (RateLimiter limiter =
                    Fixtures.limiter(RedisStore.builder().timeout(ofSeconds(10)).connect(arguments[0]), POLICIES)) {
                System.out.println("admitted: "
                        + NAMES.stream()
                                .map(policy -> admitted(limiter, policy, "ana", 3))
                                .toList());
            }
        }

        private SkewedNode() {}
    }
}
