package dev.weir;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.memory.InMemoryStore;
import dev.weir.redis.RedisStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.Local;
import dev.weir.testing.SharedRedis;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can wedge a limiter, or swell it. Each runs in a JVM of its own, which it may harm. */
@Timeout(180)
class HardshipTest {
    @Test
    void threadsThatAreInterruptedAmidDecisionsAllEnd() {
        assertThat(Local.run(ChildJvm.commandOnNewestJava("256m", Interrupted.class)))
                .contains("all ended: true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "redis"})
    void aLimiterWorksAgainOnceAFullHeapIsFree(String store) {
        String url = store.equals("redis") ? SharedRedis.URL : "";
        assertThat(Local.run(ChildJvm.command("48m", FullHeap.class, url, SharedRedis.namespace())))
                .contains("every thread decides again", "admitted of 5: 3");
    }

    @Test
    void aHundredThousandBusyCallersTakeUnderEightyMegabytesAndGiveThemBack() {
        String output = Local.run(ChildJvm.command("512m", BusyCallers.class));
        System.out.print(output);
        assertThat(Integer.parseInt(output.replaceFirst("(?s).*busy: (\\d+).*", "$1")))
                .isBetween(20, 80);
        assertThat(output).contains("freed");
    }

    static final class Interrupted {
        public static void main(String[] arguments) throws InterruptedException {
            RateLimiter limiter = Fixtures.limiter(InMemoryStore.create(), "a.rate=1000000/s", "b.rate=1000000/s");
            Map<String, Key> both = Map.of("a", Key.of("ip", "x"), "b", Key.of("ip", "x"));
            ExecutorService threads = ChildJvm.threadForEachTask();
            for (int round = 0; round < 20; round++) {
                List<Future<?>> tasks = new ArrayList<>();
                for (int i = 0; i < 50; i++) {
                    tasks.add(threads.submit(() -> IntStream.range(0, 2000).forEach(call -> limiter.tryAcquire(both))));
                }
                Local.sleep(ofMillis(20));
                IntStream.range(0, 25).forEach(i -> tasks.get(2 * i).cancel(true));
            }
            threads.shutdown();
            System.out.println("all ended: " + threads.awaitTermination(60, TimeUnit.SECONDS));
            System.exit(0);
        }

        private Interrupted() {}
    }

    static final class FullHeap {
        private static final int THREADS = 8;
        private static final AtomicIntegerArray EXACT_DECISIONS = new AtomicIntegerArray(THREADS);
        private static volatile Object[] ballast;

        public static void main(String[] arguments) {
            Store store = arguments[0].isEmpty()
                    ? InMemoryStore.create()
                    : RedisStore.builder().namespace(arguments[1]).connect(arguments[0]);
            RateLimiter limiter = Fixtures.limiter(store, "a.rate=1000000/s", "b.rate=1000000/s", "check.rate=3/h");
            IntStream.range(0, THREADS).forEach(thread -> new Thread(() -> decideForever(limiter, thread)).start());
            try {
                for (int i = 0; i < 4; i++) {
                    Local.sleep(ofMillis(700));
                    fillHeap();
                }
                IntStream.range(0, THREADS).forEach(thread -> EXACT_DECISIONS.set(thread, 0));
                Duration took = Local.await(
                        "all decide",
                        ofSeconds(60),
                        () -> IntStream.range(0, THREADS).allMatch(thread -> EXACT_DECISIONS.get(thread) > 100));
                System.out.println("every thread decides again after " + took);
                System.out.println("admitted of 5: " + Fixtures.admitted(limiter, "check", "ana", 5));
            } catch (AssertionError e) {
                System.out.println(e + " " + EXACT_DECISIONS);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        }

        private static void decideForever(RateLimiter limiter, int thread) {
            while (true) {
                try {
                    Key key =
                            Key.of("ip", "caller" + ThreadLocalRandom.current().nextInt(20));
                    if (!limiter.tryAcquire(Map.of("a", key, "b", key)).degraded()) {
                        EXACT_DECISIONS.incrementAndGet(thread);
                    }
                } catch (OutOfMemoryError whileTheHeapIsFull) {
                    // As a server does, this thread goes on to its next request.
                }
            }
        }

        private static void fillHeap() {
            for (int size = 1 << 16; size > 0; ) {
                try {
                    ballast = new Object[] {ballast, new byte[size]};
                } catch (OutOfMemoryError full) {
                    size /= 16;
                }
            }
            for (long until = System.nanoTime() + 100_000_000; System.nanoTime() < until; ) {
                try {
                    ballast = new Object[] {ballast};
                } catch (OutOfMemoryError full) {
                    // What the others free is taken again at once.
                }
            }
            ballast = null;
        }

        private FullHeap() {}
    }

    static final class BusyCallers {
        public static void main(String[] arguments) {
            TestClock clock = new TestClock();
            List<String> callers =
                    IntStream.range(0, 100_000).mapToObj(i -> "user" + i).toList();
            RateLimiter limiter = Fixtures.limiter(InMemoryStore.create(clock), "p.rate=100/min", "p.key=user");
            long before = megabytesInUse();
            for (int i = 0; i < 100; i++) {
                // A request brings its own copy of the name, which the store then keeps.
                callers.forEach(caller -> limiter.tryAcquire("p", new String(caller.toCharArray())));
                clock.advance(ofMillis(599));
            }
            System.out.println("busy: " + (megabytesInUse() - before) + " MB");
            clock.advance(ofMinutes(2));
            Local.await("the memory is freed", ofSeconds(20), () -> megabytesInUse() - before <= 3);
            System.out.println(
                    "freed, with " + limiter.peek("p", callers.get(0)).remaining() + " left");
        }

        private static long megabytesInUse() {
            ManagementFactory.getMemoryMXBean().gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1_000_000;
        }

        private BusyCallers() {}
    }
}
