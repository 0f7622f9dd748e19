package dev.weir;

import static dev.weir.Fixtures.admitted;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.testing.Local;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of {@link StoreContract} that a call's end settles: its slot and its true cost. */
public abstract class CallEndContract extends ContractFixture {
    @Test
    void racingCallsNeverExceedTheirSlotsAndFillThem() {
        given("p.max-concurrent=3");
        assertThat(Fixtures.admittedInRace(64, 3, thread -> take(1))).isEqualTo(3);
        releaseSlots();
        AtomicInteger running = new AtomicInteger();
        assertThat(Local.race(
                        32,
                        thread -> IntStream.range(0, 20)
                                .map(i -> {
                                    Decision decision = take(1);
                                    int seen = decision.allowed() ? running.incrementAndGet() : 0;
                                    Local.sleep(ofMillis(1));
                                    running.addAndGet(decision.allowed() ? -1 : 0);
                                    limiter.release(decision);
                                    return seen;
                                })
                                .max()
                                .orElseThrow()))
                .anyMatch(most -> most > 0)
                .allMatch(most -> most <= 3);
        assertThat(remaining()).isEqualTo(3);
    }

    @Test
    void aCallTakesOneSlotWhateverItsCostAndGivesItBackOnce() {
        given("p.max-concurrent=2", "p.rate=100/h");
        Decision first = take(0);
        take(50);
        Decision refused = take(1);
        assertThat(refused.retryAfter()).contains(ofSeconds(1));
        assertThat(refused.message()).contains("Too many calls are in progress. Try again in 1 s.");
        assertThat(refused.violatedPolicies()).containsExactly("p");
        Stream.of(refused, first, first).forEach(limiter::release);
        assertThat(admitted(3)).isEqualTo(1);
        assertThat(remaining()).isEqualTo(49);
    }

    @Test
    void everyWayOfSettlingReleases() {
        given("p.max-concurrent=1", "p.rate=100/h");
        Stream.<Consumer<Decision>>of(
                        limiter::release,
                        limiter::refund,
                        decision -> limiter.settle(decision, 200),
                        decision -> limiter.settleCost(decision, 5))
                .forEach(end -> {
                    Decision decision = take(1);
                    assertThat(List.of(decision.allowed(), take(1).allowed())).containsExactly(true, false);
                    end.accept(decision);
                });
        assertThat(take(0).allowed()).isTrue();
        assertThat(remaining()).isEqualTo(93);
    }

    @Test
    void aRefusalForASlotSpendsNoRateAndTheReverse() {
        given("p.max-concurrent=1", "rate.rate=2/h", "rate.ban=1h");
        Map<String, Key> both = Map.of("p", Key.of("ip", "ana"), "rate", Key.of("ip", "ana"));
        for (int call = 0; call < 2; call++) {
            Decision running = kept(limiter.tryAcquire(both));
            assertThat(running.allowed()).isTrue();
            assertThat(limiter.tryAcquire(both).violatedPolicies()).contains("p");
            limiter.release(running);
        }
        assertThat(limiter.tryAcquire(both).violatedPolicies()).containsExactly("rate");
        assertThat(remaining()).isEqualTo(1);
    }

    @Test
    void aRefusalForASlotStartsNoBan() {
        given("p.max-concurrent=1", "p.rate=1/h", "p.ban=1day");
        Decision running = take(1);
        assertThat(take(1).banned()).isFalse();
        limiter.release(running);
        assertThat(take(1).banned()).isTrue();
    }

    @Test
    void aSlotReturnsAfterMaxHoldAndALateReleaseFreesNoOther() {
        given("p.max-concurrent=1", "p.max-hold=5min");
        try (Logged log = new Logged()) {
            Decision forgotten = take(1);
            clock.advance(ofMinutes(5).minus(Fixtures.MICROSECOND));
            assertThat(admitted(1)).isZero();
            clock.advance(Fixtures.MICROSECOND);
            assertThat(admitted(1)).isEqualTo(1);
            Local.await(
                    "it is logged",
                    ofSeconds(10),
                    () -> !log.containing("max-hold").isEmpty()
                            || store.backend().health().warnings.list().stream()
                                    .anyMatch(warning -> warning.contains("max-hold of 5min")));
            limiter.release(forgotten);
            assertThat(admitted(1)).isZero();
        }
    }

    @Test
    void aPlanHasItsOwnSlotsAndAResetLeavesRunningCallsCounted() {
        given(
                "p.max-concurrent=1",
                "p.Max_Concurrent.Pro=3",
                "p.max-concurrent.staff=unlimited",
                "p.max-concurrent.closed=0",
                "p.rate=9/h");
        Function<String, Decision> onPlan =
                plan -> kept(limiter.tryAcquire("p", Key.of("ip", "ana").withPlan(plan)));
        assertThat(Stream.of("free", "free", "pro", "pro", "pro", "staff")
                        .map(onPlan)
                        .map(Decision::allowed))
                .containsExactly(true, false, true, true, false, true);
        assertThat(remaining()).isEqualTo(5);
        assertThat(onPlan.apply("closed").retryAfter()).isEmpty();
        limiter.reset("p", "ana");
        assertThat(onPlan.apply("pro").allowed()).isFalse();
    }

    @Test
    void aShadowPolicyCountsSlotsAndRefusesNothing() {
        given("p.max-concurrent=1", "p.mode=shadow", "p.rate=9/h");
        assertThat(admitted(3)).isEqualTo(3);
        given("p.max-concurrent=2", "p.rate=9/h");
        assertThat(remaining()).isEqualTo(8);
        assertThat(admitted(2)).isEqualTo(1);
    }

    @Test
    void callsWaitForASlotInTheirOrder() {
        given("p.max-concurrent=1");
        Decision running = take(1);
        List<CompletableFuture<Decision>> line = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            line.add(limiter.acquireAsync("p", Key.of("ip", "ana"), 1, ofMillis(500))
                    .toCompletableFuture());
            // A look travels behind the waiter's question, so the waiter has its place when it returns.
            assertThat(remaining()).isZero();
        }
        for (int i = 0; i < 2; i++) {
            assertThat(line.subList(i, 3)).noneMatch(CompletableFuture::isDone);
            limiter.release(running);
            running = kept(line.get(i).orTimeout(10, TimeUnit.SECONDS).join());
            assertThat(running.allowed()).isTrue();
        }
        clock.advance(ofSeconds(1));
        assertThat(line.get(2).orTimeout(10, TimeUnit.SECONDS).join().violatedPolicies())
                .containsExactly("p");
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void parallelCallsLeaveExactlyTheSumOfTheirTrueCosts(String algorithm) {
        given("p.rate=1000000/day", "p.algorithm=" + algorithm);
        long[] costs = new Random(1).longs(200, 0, 300).toArray();
        Local.race(200, call -> {
            Decision decision = take(call % 10 == 0 ? 0 : 100);
            limiter.settleCost(decision, costs[call]);
            limiter.settleCost(decision, 7);
            limiter.refund(decision);
            return true;
        });
        assertThat(remaining()).isEqualTo(1_000_000 - LongStream.of(costs).sum());
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void anOverrunIsWaitedOut(String algorithm) {
        given("p.rate=1000/min", "p.algorithm=" + algorithm);
        Decision decision = take(100);
        clock.advance(ofSeconds(1));
        limiter.settleCost(decision, 9000);
        Duration wait = take(100).retryAfter().orElseThrow();
        clock.advance(wait.minus(Fixtures.MICROSECOND));
        assertThat(take(100).allowed()).isFalse();
        clock.advance(Fixtures.MICROSECOND);
        assertThat(take(100).allowed()).isTrue();
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void whatWasNotUsedReturnsOnlyToTheWindowThatTookIt(String algorithm) {
        given("p.rate=1000/min", "p.algorithm=" + algorithm);
        Decision old = take(900);
        clock.advance(ofMinutes(2));
        take(1000);
        limiter.settleCost(old, 1);
        assertThat(remaining()).isZero();
    }

    @Test
    void aTokenBucketGivesBackAllThatTimeHasNotReturned() {
        given("p.rate=1/s burst 1000");
        Decision first = take(500);
        Decision second = take(100);
        take(100);
        limiter.settleCost(second, 0);
        clock.advance(ofSeconds(50));
        limiter.settleCost(first, 100);
        assertThat(remaining()).isEqualTo(850);
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void debtSaturates(String algorithm) {
        given("p.rate=5/day", "p.algorithm=" + algorithm);
        Stream.generate(() -> take(1))
                .limit(5)
                .toList()
                .forEach(decision -> limiter.settleCost(decision, 1_000_000_000_000L));
        assertThat(take(1).retryAfter().orElseThrow()).isPositive();
        given("p.rate=1000000000000/day", "p.algorithm=" + algorithm);
        assertThat(List.of(remaining(), take(0).remaining())).containsOnly(0L);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, Long.MIN_VALUE, 1_000_000_000_001L})
    void aBadTrueCostIsRefusedAndTheEstimateStands(long cost) {
        given("p.rate=100/h", "p.max-concurrent=1");
        Decision decision = take(40);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limiter.settleCost(decision, cost))
                .withMessage("the true cost must be from 0 to 10^12");
        assertThat(take(0))
                .matches(Decision::allowed)
                .extracting(Decision::remaining)
                .isEqualTo(60L);
    }

    @Test
    void aRefusalALookAndARefundedCallHaveNoTrueCost() {
        given("p.rate=10/h");
        Decision refunded = take(1);
        limiter.refund(refunded);
        Stream.of(refunded, take(11), limiter.peek("p", "ana")).forEach(decision -> limiter.settleCost(decision, 5));
        assertThat(remaining()).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"15min", "off"})
    void aCallThatOnlyOpenChargesKeepOutIsNotToldThatItIsLockedOut(String ban) {
        given("p.rate=2/15min", "p.refund-on=2xx", "p.ban=" + ban, "p.message=Locked.");
        limiter.settle(take(1), 401);
        Decision open = take(1);

        assertThat(take(1).message()).hasValue("Too many calls are in progress. Try again in 1 s.");
        assertThat(take(2).message()).hasValue("Locked.");
        limiter.ban("p", "ana", Duration.ZERO);
        limiter.settle(open, 401);
        assertThat(take(1).message()).hasValue("Locked.");
        assertThat(take(1).retryAfter().orElseThrow()).isGreaterThan(Duration.ofMinutes(14));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void aCallWithAnEstimateOfNothingStillNeedsAPermitToBeLeft(String algorithm) {
        given("p.rate=75/day", "p.cost=0", "p.settle-from=attribute:tokens", "p.algorithm=" + algorithm);
        limiter.settleCost(take(0), 74);
        Decision last = take(0);
        assertThat(last.allowed()).isTrue();
        limiter.settleCost(last, 100);

        assertThat(admitted(3)).isZero();
        assertThat(take(0).retryAfter().orElseThrow()).isGreaterThan(Duration.ofHours(1));
    }

    @Test
    void aPolicyBansWhateverOtherPolicyRefusesTheSameCall() {
        given("a.rate=3/20s", "b.rate=3/20s", "b.ban=1h", "c.rate=3/20s");
        for (List<String> order : List.of(List.of("a", "b", "c"), List.of("c", "b", "a"))) {
            Map<String, Key> keys = new LinkedHashMap<>();
            order.forEach(policy -> keys.put(policy, Key.of("ip", order.get(0))));
            assertThat(Stream.generate(() -> limiter.tryAcquire(keys).banned()).limit(4))
                    .containsExactly(false, false, false, true);
        }
    }

    @Test
    void aPauseOnlyGrowsAndThoseWhoWaitedLeaveAtThePace() {
        Engine engine = new Engine(store.backend(), List.of());
        engine.install(List.of(Policy.named("p")
                .rate("600/min")
                .urls("partner.example")
                .build()
                .definition()));
        CompiledPolicy policy = engine.policy("p");
        PermitRequest asked = PermitRequest.of(policy, CallerId.GLOBAL, null, 1);
        engine.pause(policy, CallerId.GLOBAL, ofSeconds(9)).join();
        engine.pause(policy, CallerId.GLOBAL, ofSeconds(2)).join();
        assertThat(engine.decide(asked).retryAfter()).contains(ofSeconds(9));
        clock.advance(ofSeconds(9));
        assertThat(engine.decide(asked.paced()).allowed()).isTrue();
        assertThat(engine.decide(asked.paced()).retryAfter()).contains(ofMillis(100));
        assertThat(engine.decide(asked).remaining()).isEqualTo(598);
    }
}
