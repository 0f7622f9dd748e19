package dev.weir.memory.internal;

import static dev.weir.Fixtures.admitted;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Algorithm;
import dev.weir.Bill;
import dev.weir.Fixtures;
import dev.weir.Rate;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.internal.account.Account;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.MemoryLimits;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.usage.Gap;
import dev.weir.memory.InMemoryStore;
import dev.weir.redis.RedisStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetTest {
    private static final long BUDGET = 16 << 20;

    private final TestClock clock = new TestClock();

    private static Store budgeted(TestClock clock) {
        return Fixtures.storeOf(new MemoryBackend(clock, new MemoryLimits(BUDGET, null), new StoreHealth("memory")));
    }

    /** Takes the numbers of policies, callers and rounds, and a Redis URL or none. Each caller may make one call. */
    public static final class Crowd {
        public static void main(String[] arguments) {
            int policies = Integer.parseInt(arguments[0]);
            int callers = Integer.parseInt(arguments[1]);
            int rounds = Integer.parseInt(arguments[2]);
            String[] settings = IntStream.range(0, policies)
                    .mapToObj(i -> "p" + i + ".rate=1/day")
                    .toArray(String[]::new);
            try (Store store = arguments.length > 3
                    ? RedisStore.builder().timeout(Duration.ofSeconds(10)).connect(arguments[3])
                    : InMemoryStore.create()) {
                RateLimiter limiter = Fixtures.limiter(store, settings);
                int threads = arguments.length > 3 ? 50 : 2;
                long admitted = Local.race(
                                threads,
                                Duration.ofMinutes(5),
                                thread -> IntStream.range(0, rounds * callers / threads * policies)
                                        .filter(i -> limiter.tryAcquire(
                                                        "p" + i % policies,
                                                        thread + "-" + i / policies % (callers / threads))
                                                .allowed())
                                        .count())
                        .stream()
                        .mapToLong(Long::longValue)
                        .sum();
                System.out.println("admitted: " + admitted + ".");
            }
        }

        private Crowd() {}
    }

    @Test
    void manyPoliciesWithManyCallersFitASmallHeap() {
        assertThat(Local.run(ChildJvm.command("64m", Crowd.class, "12", "100000", "1")))
                .contains("admitted: 1200000.");
    }

    @Test
    void soDoesTheCopyOfWhatAHealthyRedisAnswers() {
        try (RedisProcess redis = new RedisProcess().start()) {
            assertThat(Local.run(ChildJvm.command("48m", Crowd.class, "8", "20000", "1", redis.url())))
                    .contains("admitted: 160000.");
        }
    }

    @Test
    void aLargeHeapForgetsNobodyWhomItHasRoomFor() {
        assertThat(Local.run(ChildJvm.command("1g", Crowd.class, "1", "250000", "2")))
                .contains("admitted: 250000.");
    }

    @Test
    void aFloodUnderOnePolicyLeavesTheCallersOfASmallerOneAlone() {
        try (Store store = budgeted(clock)) {
            RateLimiter limiter = Fixtures.limiter(store, "login.rate=1/min", "api.rate=1/month");
            IntStream.range(0, 5000).forEach(i -> limiter.tryAcquire("login", "user" + i));
            Local.race(
                    4,
                    thread -> IntStream.range(0, 50_000)
                            .filter(i ->
                                    limiter.tryAcquire("api", thread + "-" + i).allowed())
                            .count());

            assertThat(IntStream.range(0, 5000)
                            .map(i -> admitted(limiter, "login", "user" + i, 1))
                            .sum())
                    .isZero();
            assertThat(store.backend().health().warnings.list())
                    .singleElement()
                    .asString()
                    .contains("\"api\"", "memory.budget");
        }
    }

    @Test
    void theIdleOfAnotherPolicyGoBeforeAnyUsage() {
        try (Store store = budgeted(clock)) {
            RateLimiter limiter = Fixtures.limiter(store, "brief.rate=1/s", "long.rate=1/month");
            IntStream.range(0, 35_000).forEach(i -> limiter.tryAcquire("brief", "user" + i));
            clock.advance(Duration.ofSeconds(2));
            IntStream.range(0, 35_000).forEach(i -> limiter.tryAcquire("long", "user" + i));

            assertThat(store.backend().health().droppedCallers.sum()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1/day, sliding-window, 1, 0",
        "'5/h, 9/day, 20/week', token-bucket, 1, 0",
        "1/day, fixed-window, 1, 100",
        "100/day, sliding-window, 30, 0"
    })
    void theHeapThatIsReallyTakenIsNearTheBudget(String rate, String algorithm, String calls, String padding) {
        String taken = Local.run(ChildJvm.command("128m", Weighed.class, rate, algorithm, calls, padding));

        assertThat(Long.parseLong(taken.replaceAll("(?s).*taken: (\\d+).*", "$1")))
                .isBetween(BUDGET * 7 / 10, BUDGET * 13 / 10);
    }

    /** It has a JVM of its own, where no other test's objects come and go. */
    public static final class Weighed {
        public static void main(String[] arguments) {
            TestClock clock = new TestClock();
            try (Store store = budgeted(clock)) {
                RateLimiter limiter = Fixtures.limiter(store, "p.rate=" + arguments[0], "p.algorithm=" + arguments[1]);
                String padding = "x".repeat(Integer.parseInt(arguments[3]));
                long before = heapInUse();
                for (int i = 0; i < 120_000; i++) {
                    for (int call = 0; call < Integer.parseInt(arguments[2]); call++) {
                        clock.advance(Duration.ofMillis(15));
                        limiter.tryAcquire("p", padding + i);
                    }
                }
                // This ends the eviction that may be under way, with its list of all accounts.
                store.backend().close();
                System.out.println("taken: " + (heapInUse() - before));
            }
        }

        private static long heapInUse() {
            System.gc();
            return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        }

        private Weighed() {}
    }

    @Test
    void aCallerWhoseOwnRatesHaveEverNewPeriodsKeepsItsAccountSmall() {
        Account account = new Account(new MicroClock(clock));
        PermitRequest asked = PermitRequest.of(Fixtures.compiled("p"), CallerId.GLOBAL, null, 1);
        for (int seconds = 1; seconds <= 30_000; seconds++) {
            CompiledRate[] own = {
                new CompiledRate(Rate.of(5, Duration.ofSeconds(seconds)), Algorithm.AUTO, ZoneOffset.UTC)
            };
            Account.decide(
                    new Account[] {account},
                    new PermitRequest[] {asked.withRates(own)},
                    true,
                    0,
                    (charge, settlement) -> completedFuture(true));
        }
        assertThat(account.bytes()).isBetween(1000, 4000);
    }

    @Test
    void usageByDayStaysWithinTheBudgetAndNamesTheDaysThatItDropped() {
        String[] policy = {"p.rate=5/min", "p.keep-usage=90d"};
        try (Store store = budgeted(clock)) {
            RateLimiter limiter = Fixtures.limiter(store, policy);
            LocalDate first = LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
            for (int day = 0; day < 10; day++) {
                IntStream.range(0, 20_000).forEach(i -> limiter.tryAcquire("p", "user" + i));
                clock.advance(Duration.ofDays(1));
            }
            Bill bill = Bill.read(store, first, first.plusDays(9), policy);
            assertThat(bill.rows())
                    .hasSize(40_000)
                    .containsKeys(first.plusDays(8) + " ip=user0", first.plusDays(9) + " ip=user19999");
            assertThat(bill.gaps())
                    .hasSize(2)
                    .contains(first + " to " + first.plusDays(7) + ": " + Gap.NO_ROOM)
                    .anyMatch(gap -> gap.startsWith(first + ": a restart forgets"));
        }
    }
}
