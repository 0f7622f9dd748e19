package dev.weir;

import static dev.weir.Fixtures.MICROSECOND;
import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.internal.policy.LiveOverride;
import dev.weir.testing.Local;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store promises. Each test is a timeline on a clock that it owns. */
public abstract class StoreContract extends CustomerContract {
    protected int modelRuns() {
        return 12;
    }

    @ParameterizedTest
    @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW", "TOKEN_BUCKET", "CALENDAR"})
    void agreesWithTheReferenceModel(Algorithm algorithm) {
        for (int seed = 0; seed < modelRuns(); seed++) {
            clock.set("2096-01-17T09:41:27.654321Z");
            new ModelRun(store, clock, algorithm, seed).run(150);
        }
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void racingThreadsGetExactlyTheLimit(Algorithm algorithm) {
        given("p.rate=100/h", "p.algorithm=" + algorithm);
        assertThat(admittedInRace(64, 7, thread -> take(1))).isEqualTo(100);
    }

    @Test
    void racingThreadsGetExactlyTheLimitOfEachCaller() {
        given("p.rate=10/h");
        List<Long> admitted = Local.race(
                16,
                thread -> IntStream.range(0, 100)
                        .filter(call -> limiter.tryAcquire("p", "caller" + (call + 7 * thread) % 100)
                                .allowed())
                        .count());
        assertThat(admitted.stream().mapToLong(Long::longValue).sum()).isEqualTo(1000);
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void aChangedLimitKeepsUsage(Algorithm algorithm) {
        given("p.rate=5/h", "p.algorithm=" + algorithm);
        assertThat(admitted(6)).isEqualTo(5);
        given("p.rate=10/h", "p.algorithm=" + algorithm);
        assertThat(remaining()).isEqualTo(5);
        assertThat(admitted(6)).isEqualTo(5);
        given("p.rate=5/h", "p.algorithm=" + algorithm);
        assertThat(admitted(1)).isZero();
        given("p.rate=10/h", "p.algorithm=" + algorithm);
        assertThat(admitted(1)).isZero();
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void aLookSpendsNothingAndAResetForgetsAll(Algorithm algorithm) {
        given("p.rate=2/h", "p.algorithm=" + algorithm);
        assertThat(limiter.peek("p", "ana").allowed()).isTrue();
        assertThat(take(0).remaining()).isEqualTo(2);
        assertThat(take(3).retryAfter()).isEmpty();
        assertThat(admitted(3)).isEqualTo(2);
        assertThat(limiter.peek("p", "ana").allowed()).isFalse();
        limiter.reset("p", "ana");
        assertThat(admitted(3)).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void aRequestRefusedByOnePolicyIsChargedToNone(Algorithm algorithm) {
        given(
                "user.rate=2/h",
                "user.key=user",
                "tenant.rate=5/h",
                "tenant.key=global",
                "tenant.algorithm=" + algorithm);
        Function<String, Long> tenTries = user -> IntStream.range(0, 10)
                .filter(i -> limiter.tryAcquire(Map.of("user", Key.of("user", user), "tenant", Key.global()))
                        .allowed())
                .count();
        assertThat(Stream.of("a", "b", "c").map(tenTries)).containsExactly(2L, 2L, 1L);
        assertThat(limiter.peek("user", "c").remaining()).isEqualTo(1);
    }

    @Test
    void aRefusalByOneRateSpendsNoOtherAndWaitsForTheSlowest() {
        given("p.rate=2/s, 3/min");
        assertThat(admitted(10)).isEqualTo(2);
        assertThat(take(1).limits()).extracting(Decision.Limit::violated).containsExactly(true, false);
        assertThat(take(2).retryAfter()).contains(ofMinutes(1));
        clock.advance(ofSeconds(1));
        assertThat(admitted(10)).isEqualTo(1);
    }

    @Test
    void aSlidingWindowReturnsEachPermitOnePeriodAfterItsGrant() {
        given("p.rate=2/s");
        take(1);
        clock.advance(ofMillis(700));
        take(1);
        assertThat(take(1).retryAfter()).contains(ofMillis(300));
        clock.advance(ofMillis(300).minus(MICROSECOND));
        assertThat(admitted(1)).isZero();
        clock.advance(MICROSECOND);
        assertThat(admitted(2)).isEqualTo(1);
    }

    @Test
    void aTokenBucketKeepsFractionsAndNamesItsWaits() {
        given("p.rate=1/2s burst 4");
        assertThat(take(5).retryAfter()).isEmpty();
        assertThat(take(4).resetAfter()).isEqualTo(ofSeconds(8));
        assertThat(take(1).retryAfter()).contains(ofSeconds(2));
        clock.advance(ofMillis(4300));
        Decision granted = take(1);
        assertThat(granted.remaining()).isEqualTo(1);
        assertThat(granted.resetAfter()).isEqualTo(ofMillis(5700));
        assertThat(take(3).retryAfter()).contains(ofMillis(3700));
    }

    @Test
    void aTokenBucketThatIsAskedOftenStillRefills() {
        given("p.rate=5/s burst 2");
        take(2);
        int total = 0;
        for (int i = 0; i < 60; i++) {
            clock.advance(ofMillis(100));
            total += admitted(1);
        }
        assertThat(total).isEqualTo(30);
    }

    @Test
    void theLargestNumbersDoNotOverflow() {
        given("p.rate=1/366d burst 1000000000000");
        assertThat(take(1_000_000_000_000L).resetAfter()).isEqualTo(ofDays(36_525));
        assertThat(take(1).retryAfter()).contains(ofDays(366));
        clock.advance(ofDays(366));
        assertThat(admitted(2)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "month, Asia/Tokyo, 2096-01-31T14:59:00Z, 2096-01-31T15:00:00Z",
        "month, UTC, 2096-02-01T00:00:00Z, 2096-03-01T00:00:00Z",
        "month, UTC, 2097-02-28T23:59:59.999999Z, 2097-03-01T00:00:00Z",
        "month from 15, UTC, 2096-01-14T23:59:59Z, 2096-01-15T00:00:00Z",
        "month from 15, Asia/Tokyo, 2096-12-14T15:00:00Z, 2097-01-14T15:00:00Z",
        "month from 31, UTC, 2096-01-31T00:00:00Z, 2096-02-29T00:00:00Z",
        "month from the 30th, UTC, 2097-02-28T00:00:00Z, 2097-03-30T00:00:00Z",
        "week, UTC, 2096-01-22T12:00:00Z, 2096-01-23T00:00:00Z",
        "day, Europe/Berlin, 2096-03-24T23:00:00Z, 2096-03-25T22:00:00Z",
        "day, Europe/Berlin, 2096-10-27T22:00:00Z, 2096-10-28T23:00:00Z",
        "hour, Europe/Berlin, 2096-10-28T00:30:00Z, 2096-10-28T01:00:00Z",
        "hour, Asia/Kathmandu, 2096-01-01T00:20:00Z, 2096-01-01T01:15:00Z",
        "minute, UTC, 2096-01-01T00:00:59Z, 2096-01-01T00:01:00Z"
    })
    void aCalendarQuotaResetsOnItsZonesBoundary(String unit, String zone, String spent, Instant boundary) {
        given("p.rate=1/" + unit, "p.algorithm=calendar", "p.zone=" + zone);
        clock.set(spent);
        take(1);
        assertThat(take(1).retryAfter()).contains(Duration.between(clock.instant(), boundary));
        clock.set(boundary.minus(MICROSECOND).toString());
        assertThat(admitted(1)).isZero();
        clock.advance(MICROSECOND);
        assertThat(admitted(2)).isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void aClockThatStepsBackGrantsNothing(String algorithm) {
        given("p.rate=2/min", "p.algorithm=" + algorithm);
        take(1);
        clock.advance(ofHours(-1));
        assertThat(admitted(3)).isEqualTo(1);
        clock.advance(ofHours(1));
        assertThat(admitted(1)).isZero();
        clock.advance(take(1).retryAfter().orElseThrow());
        assertThat(admitted(1)).isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void aRefundUndoesOneChargeOnceInItsOwnWindow(String algorithm) {
        given("p.rate=3/min", "p.algorithm=" + algorithm);
        Decision first = take(1);
        Decision second = take(2);
        limiter.refund(take(1));
        limiter.refund(first);
        limiter.refund(first);
        assertThat(remaining()).isEqualTo(1);

        clock.advance(ofMinutes(1));
        Decision third = take(3);
        limiter.refund(second);
        assertThat(remaining()).isZero();

        limiter.reset("p", "ana");
        take(3);
        limiter.refund(third);
        assertThat(remaining()).isZero();
    }

    @ParameterizedTest
    @MethodSource("scripted")
    void chargesThatAreRefundedUseUpNothing(String algorithm) {
        given("p.rate=10/min", "p.algorithm=" + algorithm);
        for (int i = 0; i < 30; i++) {
            List<Decision> overlapping = List.of(take(1), take(1), take(1));
            clock.advance(ofSeconds(7));
            IntStream.of(i, i + 2, i + 1).forEach(index -> limiter.refund(overlapping.get(index % 3)));
            assertThat(remaining()).isEqualTo(10);
        }
    }

    @Test
    void aNewPlanBringsNoFreshBudgetAndAnUnknownOneGetsThePolicysRate() {
        given("p.rate=2/h", "p.rate.Pro-Plan=5/h", "p.rate.vip=unlimited", "p.key=user");
        Key ana = Key.of("user", "ana");
        take(2);
        assertThat(limiter.tryAcquire("p", ana.withPlan("gold")).allowed()).isFalse();
        assertThat(limiter.tryAcquire("p", ana.withPlan("pro_plan")).remaining())
                .isEqualTo(2);
        assertThat(limiter.tryAcquire("p", ana.withPlan("VIP"), 1000).allowed()).isTrue();
        assertThat(admitted(1)).isZero();
    }

    @Test
    void aBanIsNotExtendedByRetriesAndAResetLiftsIt() {
        given("p.rate=1/s", "p.ban=1min");
        take(1);
        assertThat(take(1).retryAfter()).contains(ofMinutes(1));
        clock.advance(ofSeconds(59));
        assertThat(take(1).retryAfter()).contains(ofSeconds(1));
        clock.advance(ofSeconds(1));
        assertThat(admitted(2)).isEqualTo(1);
        assertThat(limiter.peek("p", "ana").banned()).isTrue();
        limiter.reset("p", "ana");
        assertThat(admitted(1)).isEqualTo(1);
    }

    @Test
    void onlyChargesThatAreFinalStartABan() {
        given("p.rate=5/h", "p.ban=2h", "p.refund-on=2xx");
        for (int status : new int[] {200, 401}) {
            List<Decision> atOnce = Stream.generate(() -> take(1)).limit(6).toList();
            assertThat(atOnce)
                    .noneMatch(Decision::banned)
                    .filteredOn(Decision::allowed)
                    .hasSize(5);
            atOnce.forEach(decision -> limiter.settle(decision, status));
        }
        assertThat(take(1).retryAfter()).contains(ofHours(2));
    }

    @Test
    void aChargeWhoseOutcomeNeverComesTurnsFinal() {
        given("p.rate=1/h", "p.ban=2h", "p.refund-on=2xx");
        take(1);
        clock.advance(ofMinutes(1));
        assertThat(take(1).banned()).isTrue();
    }

    @Test
    void oneChargeThatIsNeverSettledDoesNotShieldLaterGuesses() {
        given("p.rate=5/30s", "p.ban=1d", "p.refund-on=2xx");
        take(1);
        int seconds = 0;
        for (Decision guess = take(1); !guess.banned() && seconds < 300; guess = take(1)) {
            limiter.settle(guess, 401);
            clock.advance(ofSeconds(1));
            seconds++;
        }
        assertThat(seconds).isBetween(60, 70);
    }

    @Test
    void chargesThatOverlapForMinutesAndAreAllRefundedStartNoBan() {
        given("p.rate=2/h", "p.ban=2h", "p.refund-on=2xx");
        Decision older = take(1);
        for (int i = 0; i < 10; i++) {
            clock.advance(ofSeconds(20));
            Decision newer = take(1);
            assertThat(take(1)).matches(third -> !third.allowed() && !third.banned());
            limiter.settle(older, 200);
            older = newer;
        }
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, 15", "sliding-window, 60", "fixed-window, 60", "token-bucket, 60"})
    void whereOnlyFailuresCountABanRunsFromTheLastOfThem(String algorithm, int minutes) {
        given("p.rate=5/15min", "p.ban=" + minutes + "min", "p.refund-on=2xx", "p.algorithm=" + algorithm);
        Stream.generate(() -> take(1)).limit(5).forEach(failure -> limiter.settle(failure, 401));
        clock.advance(ofMinutes(2));
        Decision rightPassword = take(1);
        assertThat(rightPassword.banned()).isTrue();
        assertThat(rightPassword.retryAfter()).contains(ofMinutes(minutes - 2));
        clock.advance(ofMinutes(minutes - 2));
        assertThat(admitted(1)).isEqualTo(1);
    }

    @Test
    void theFirstSettlementIsFinal() {
        given("p.rate=5/h", "p.refund-on=2xx");
        Decision decision = take(1);
        limiter.settle(decision, 401);
        limiter.settle(decision, 200);
        assertThat(remaining()).isEqualTo(4);
        limiter.refund(decision);
        assertThat(remaining()).isEqualTo(5);
    }

    @Test
    void aLookUnderAFasterPlanChangesNothing() {
        given("p.rate=1/min burst 5", "p.rate.pro=600/min burst 5", "p.key=user");
        take(5);
        clock.advance(ofMillis(700));
        assertThat(limiter.peek("p", Key.of("user", "ana").withPlan("pro")).remaining())
                .isEqualTo(5);
        assertThat(admitted(5)).isZero();
    }

    private CompletableFuture<Decision> waitFor(long cost, Duration patience) {
        CompletableFuture<Decision> waiting =
                limiter.acquireAsync("p", Key.of("ip", "ana"), cost, patience).toCompletableFuture();
        // The store answers in order, so the call has its first answer once this look has.
        remaining();
        return waiting;
    }

    private static void assertAdmitted(CompletableFuture<Decision> waiting) {
        assertThat(waiting).succeedsWithin(ofSeconds(10)).matches(Decision::allowed);
    }

    @Test
    void smallCallsDoNotOvertakeALargeOneThatWaits() {
        given("p.rate=1/min burst 5");
        take(5);
        CompletableFuture<Decision> large = waitFor(5, ofHours(1));
        List<CompletableFuture<Decision>> small = new ArrayList<>();
        for (int minute = 1; minute < 5; minute++) {
            clock.advance(ofMinutes(1));
            small.add(waitFor(1, ofHours(1)));
            Decision impatient = waitFor(1, ofSeconds(1)).join();
            assertThat(impatient.retryAfter()).contains(ofMinutes(5 - minute));
            assertThat(remaining()).isEqualTo(minute);
        }
        clock.advance(ofMinutes(1));
        assertAdmitted(large);
        for (int next = 0; next < small.size(); next++) {
            assertThat(small.subList(next, small.size())).noneMatch(CompletableFuture::isDone);
            clock.advance(ofMinutes(1));
            assertAdmitted(small.get(next));
        }
    }

    @Test
    void aWaiterWakesOnARefundASettlementAResetAndALiftedBan() {
        given("p.rate=1/h", "p.refund-on=5xx");
        Decision first = take(1);
        CompletableFuture<Decision> second = waitFor(1, ofDays(1));
        limiter.refund(first);
        assertAdmitted(second);
        CompletableFuture<Decision> third = waitFor(1, ofDays(1));
        limiter.settle(second.join(), 500);
        assertAdmitted(third);
        CompletableFuture<Decision> fourth = waitFor(1, ofDays(1));
        limiter.reset("p", "ana");
        assertAdmitted(fourth);
        limiter.reset("p", "ana");
        limiter.ban("p", "ana", ofHours(2));
        CompletableFuture<Decision> fifth = waitFor(1, ofDays(1));
        limiter.ban("p", "ana", Duration.ZERO);
        assertAdmitted(fifth);
    }

    @Test
    void aBanThatEndsWithinTheWaitIsWaitedOut() {
        given("p.rate=5/s");
        limiter.ban("p", "ana", ofSeconds(3));
        assertThat(waitFor(1, ofSeconds(2)).join().banned()).isTrue();
        CompletableFuture<Decision> patient = waitFor(1, ofSeconds(5));
        assertThat(patient).isNotDone();
        clock.advance(ofSeconds(3));
        assertAdmitted(patient);
    }

    @Test
    void aCancelledWaitSpendsNothingAndLetsTheNextOneGo() {
        given("p.rate=5/h");
        take(2);
        CompletableFuture<Decision> large = waitFor(5, ofDays(1));
        CompletableFuture<Decision> small = waitFor(1, ofDays(1));
        large.cancel(false);
        assertAdmitted(small);
        assertThat(remaining()).isEqualTo(2);
    }

    @Test
    void aShadowPolicyRefusesNothingAndLeavesTheOthersAlone() {
        given("p.rate=3/h", "trial.rate=1/h", "trial.mode=shadow", "trial.ban=1h");
        Key ana = Key.of("ip", "ana");
        List<Decision> decisions = Stream.generate(() -> limiter.tryAcquire(Map.of("p", ana, "trial", ana)))
                .limit(4)
                .toList();
        assertThat(decisions).extracting(Decision::allowed).containsExactly(true, true, true, false);
        assertThat(decisions.get(3).violatedPolicies()).containsExactly("p");
        given("trial.rate=2/h");
        assertThat(limiter.peek("trial", ana).remaining()).isEqualTo(1);
    }

    @Test
    void zeroRefusesAllAndSaysNever() {
        given("p.rate=0/s");
        assertThat(take(1).allowed()).isFalse();
        assertThat(take(1).retryAfter()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "redisson"})
    void awkwardKeysEachHaveTheirOwnCounter(String algorithm) {
        given("p.rate=1/h", "p.key=user", "p.algorithm=" + algorithm);
        for (String key : List.of(
                "{",
                "}",
                "{}",
                "a}b{",
                "%7b",
                "a\r\nb",
                "a:b",
                "a}:ban",
                "é",
                "\ud800",
                "\ud801",
                "?",
                "",
                "x".repeat(129),
                "x".repeat(130))) {
            assertThat(limiter.tryAcquire("p", key))
                    .as(key)
                    .matches(decision -> decision.allowed() && !decision.degraded());
            assertThat(limiter.tryAcquire("p", key).allowed()).as(key).isFalse();
        }
    }

    @Test
    void anOverrideLastsUntilItsEnd() {
        LiveOverride brief =
                new LiveOverride("1/s", "", clock.instant().plusSeconds(5).toEpochMilli(), "a\nb");
        LiveOverride lasting = new LiveOverride("", "off", 0, "é");
        store.backend().shared().overrides().write("brief", brief);
        store.backend().shared().overrides().write("lasting", lasting);
        assertThat(store.backend().shared().overrides().ofPolicies())
                .isEqualTo(Map.of("brief", brief, "lasting", lasting));
        clock.advance(ofSeconds(5));
        assertThat(store.backend().shared().overrides().ofPolicies()).containsOnlyKeys("lasting");
        store.backend().shared().overrides().write("lasting", null);
        assertThat(store.backend().shared().overrides().ofPolicies()).isEmpty();
    }
}
