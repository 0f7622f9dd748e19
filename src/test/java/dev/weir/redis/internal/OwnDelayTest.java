package dev.weir.redis.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.internal.account.CallResult;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.redis.RedisStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.FaultyProxy;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Redis is healthy, and the delay is the node's own or the link's. None of it is an outage. */
@Timeout(120)
class OwnDelayTest extends FaultFixture {
    @ParameterizedTest
    @ValueSource(strings = {"url", "own client"})
    void pausesOfTheJvmAdmitNothingForTheSpentOrBannedAndDenyNobody(String client) throws Exception {
        RedisProcess redis = keep(new RedisProcess()).start();
        Path output = Local.folder("paused").resolve("log");
        Process node = Local.start(
                new ProcessBuilder(ChildJvm.command("128m", PausedNode.class, redis.url(), client)), output);
        keep(() -> Local.kill(node));
        Local.await(
                "the node is busy",
                ofSeconds(60),
                () -> Files.readString(output).contains("busy"));
        for (int i = 0; i < 10; i++) {
            Local.signal(node, "STOP");
            Local.sleep(ofMillis(400));
            Local.signal(node, "CONT");
            Local.sleep(ofMillis(150));
        }
        node.getOutputStream().close();
        node.waitFor();
        assertThat(output).content(UTF_8).contains("wrongly admitted 0, degraded 0, outages 0");
    }

    static final class PausedNode {
        private static volatile boolean running = true;

        public static void main(String[] arguments) {
            Config config = new Config().setCodec(StringCodec.INSTANCE);
            config.useSingleServer().setAddress(arguments[0]);
            RedisStore.Builder builder = RedisStore.builder().refusalCache(Duration.ZERO);
            Store store =
                    arguments[1].equals("url") ? builder.connect(arguments[0]) : builder.using(Redisson.create(config));
            RateLimiter limiter =
                    Fixtures.limiter(store, "p.rate=1/h", "deny.rate=1000000/s", "deny.on-store-failure=deny");
            limiter.tryAcquire("p", "spent");
            limiter.ban("p", "banned", ofHours(1));
            int admitted = Local.race(9, thread -> thread == 0 ? awaitEndOfInput() : work(limiter)).stream()
                    .mapToInt(count -> count)
                    .sum();
            StoreHealth health = store.backend().health();
            System.out.println(
                    "wrongly admitted " + admitted + ", degraded " + health.degraded + ", outages " + health.outages());
            System.exit(0);
        }

        private static int awaitEndOfInput() {
            System.out.println("busy");
            Local.io(System.in::read);
            running = false;
            return 0;
        }

        private static int work(RateLimiter limiter) {
            int admitted = 0;
            while (running) {
                admitted += admitted(limiter, "p", "spent", 1) + admitted(limiter, "p", "banned", 1);
                limiter.tryAcquire("deny", "anyone");
            }
            return admitted;
        }

        private PausedNode() {}
    }

    @Test
    void overASlowLinkExactlyTheLimitIsAdmitted() {
        FaultyProxy proxy = keep(new FaultyProxy(keep(new RedisProcess()).start().port));
        proxy.setRoundTrip(ofMillis(100));
        connect(Connector.toUrl(proxy.url()), "p.rate=100/h");
        assertThat(admittedInRace(64, 5, thread -> limiter.tryAcquire("p", "ana")))
                .isEqualTo(100);
        assertNothingWasDegraded();
    }

    @Test
    void mergedRequestsThatDoNotAllFitTakeOneRoundTripAndStartOneBan() {
        RedisProcess redis = keep(new RedisProcess()).start();
        use(
                RedisCounters.open(Connector.toUrl(redis.url()), StoreOptions.DEFAULTS.withTimeout(ofSeconds(10))),
                "p.rate=100/h",
                "p.ban=2h");
        RedisCli cli = keep(new RedisCli(redis.port));
        limiter.peek("p", "ana");
        long before = cli.scriptCalls();
        redis.freeze();
        List<CompletableFuture<Decision>> calls = Stream.generate(
                        () -> limiter.acquireAsync("p", Key.of("ip", "ana"), 3, Duration.ZERO)
                                .toCompletableFuture())
                .limit(500)
                .toList();
        Local.sleep(ofMillis(200));
        redis.thaw();
        List<Decision> decisions = calls.stream().map(CompletableFuture::join).toList();
        assertThat(decisions.subList(0, 33)).allMatch(Decision::allowed);
        assertThat(decisions.subList(33, 500))
                .allMatch(Decision::banned)
                .filteredOn(decision -> CallResult.of(decision).policyResults[0].banStarted)
                .hasSize(1);
        // Up to eight leave at once and alone, and all the others in one more.
        assertThat(cli.scriptCalls() - before).isLessThanOrEqualTo(9);
    }

    @Test
    void aBurstOfTenThousandThreadsOnABusyMachineGetsExactlyTheLimit() {
        assertThat(Local.run(ChildJvm.commandOnNewestJava(
                        "512m", Burst.class, keep(new RedisProcess()).start().url())))
                .contains("admitted 100, degraded 0");
    }

    static final class Burst {
        public static void main(String[] arguments) throws Exception {
            Store store = RedisStore.connect(arguments[0]);
            RateLimiter limiter = Fixtures.limiter(store, "p.rate=100/h");
            for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
                new Thread(() -> System.out.println(
                                LongStream.iterate(1, n -> n + 1).sum()))
                        .start();
            }
            Callable<Boolean> call = () -> limiter.tryAcquire("p", "ana").allowed();
            long admitted = ChildJvm.threadForEachTask().invokeAll(Collections.nCopies(10_000, call)).stream()
                    .filter(done -> Local.io(done::get))
                    .count();
            System.out.println(
                    "admitted " + admitted + ", degraded " + store.backend().health().degraded);
            System.exit(0);
        }

        private Burst() {}
    }

    @Test
    void aFreezeWithinALongTimeoutIsWaitedOut() {
        RedisProcess redis = keep(new RedisProcess()).start();
        use(RedisCounters.open(Connector.toUrl(redis.url()), StoreOptions.DEFAULTS.withTimeout(ofSeconds(8))));
        admitted(limiter, "local", "ana", 3);
        redis.freeze();
        CompletionStage<Decision> call = limiter.acquireAsync("local", Key.of("ip", "ana"), 1, Duration.ZERO);
        Local.sleep(ofSeconds(3));
        assertThat(call).isNotDone();
        redis.thaw();
        assertThat(call).succeedsWithin(ofSeconds(3)).matches(decision -> !decision.allowed());
        assertNothingWasDegraded();
    }
}
