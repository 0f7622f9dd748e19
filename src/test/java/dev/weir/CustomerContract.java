package dev.weir;

import static dev.weir.Fixtures.admitted;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Overrides;
import dev.weir.testing.Local;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of {@link StoreContract} that a paid API needs: a caller's own rates, notices, and usage by day. */
public abstract class CustomerContract extends CallEndContract {
    private static final Key ANA = Key.of("ip", "ana");

    private final List<String> notices = new CopyOnWriteArrayList<>();

    private void givenWithListener(String... policies) {
        notices.clear();
        limiter = Fixtures.limiter(
                store,
                new RateLimitListener() {
                    @Override
                    public void onThreshold(String policy, String caller, int percent, Decision decision) {
                        notices.add(caller + " " + percent + "% at "
                                + decision.limits().get(0).used());
                    }
                },
                policies);
    }

    private void awaitNotices(String... expected) {
        Local.await("the listener is told", ofSeconds(10), () -> notices.size() >= expected.length);
        assertThat(notices).containsExactlyInAnyOrder(expected);
    }

    @Test
    void aCallersOwnRatesBeatItsPlanAndKeepItsUsage() {
        given("p.rate=2/h", "p.rate.pro=4/h");
        assertThat(admitted(3)).isEqualTo(2);
        Decision own =
                limiter.tryAcquire("p", ANA.withRates(" 10 Per Hour, 50/day").withPlan("pro"), 3);
        assertThat(own.cost()).isEqualTo(3);
        assertThat(own.limits())
                .extracting(Decision.Limit::used, Decision.Limit::remaining)
                .containsExactly(tuple(5L, 5L), tuple(3L, 47L));
        assertThat(limiter.peek("p", ANA.withPlan("pro")).limits().get(0).used())
                .isEqualTo(5);
        assertThat(limiter.tryAcquire("p", ANA.withRates("unlimited"), 1000).allowed())
                .isTrue();
        limiter.reset("p", "ana");
        assertThat(limiter.peek("p", ANA.withRates("50/day")).remaining()).isEqualTo(50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lots", "", "-5/h", "1/h, 2/h", "1,000/h"})
    void ownRatesThatCannotBeReadGiveWayToThePlan(String rates) {
        given("p.rate=2/h", "p.rate.pro=4/h");
        assertThat(limiter.peek("p", ANA.withPlan("pro").withRates(rates)).remaining())
                .isEqualTo(4);
        assertThat(store.backend().health().warnings.list())
                .anyMatch(warning -> warning.contains("as a caller's own rates"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"calendar", "fixed-window"})
    void eachShareIsNoticedOnceAWindow(String algorithm) {
        givenWithListener("p.rate=10/day", "p.algorithm=" + algorithm, "p.notify-at=100 %, 80");
        for (int window = 0; window < 2; window++) {
            take(7);
            limiter.refund(take(1));
            take(2);
            limiter.peek("p", "ana");
            limiter.settleCost(take(0), 5);
            take(1);
            awaitNotices("ip=ana 80% at 8", "ip=ana 100% at 14");
            notices.clear();
            clock.advance(ofDays(1));
        }
        take(10);
        awaitNotices("ip=ana 80% at 10", "ip=ana 100% at 10");
        limiter.reset("p", "ana");
        take(9);
        awaitNotices("ip=ana 80% at 10", "ip=ana 100% at 10", "ip=ana 80% at 9");
    }

    @Test
    void aLoweredLimitIsNoticedAndAShadowIsNot() {
        givenWithListener("p.rate=10/month", "p.notify-at=100%", "p.mode=shadow");
        take(10);
        assertThat(notices).isEmpty();
        givenWithListener("p.rate=5/month", "p.notify-at=100%");
        assertThat(admitted(2)).isZero();
        awaitNotices("ip=ana 100% at 10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate=100/h", "rate=unlimited", "rate=1/h\nratelimit.policy.p.mode=shadow"})
    void usageIsKeptByTheDayOfTheCallInItsZone(String setting) {
        clock.set("2096-03-04T18:29:59Z");
        given("p." + setting, "p.keep-usage=9d", "p.zone=Asia/Kolkata", "p.refund-on=5xx");
        Decision late = take(10);
        Decision failed = take(20);
        take(3);
        clock.advance(ofSeconds(1));
        limiter.settleCost(late, 40);
        limiter.settle(failed, 503);
        limiter.refund(failed);
        take(5);
        limiter.peek("p", "ana");
        assertThat(Bill.read(
                                store,
                                LocalDate.parse("2096-03-04"),
                                LocalDate.parse("2096-03-05"),
                                "p.rate=1/s",
                                "p.keep-usage=9d")
                        .rows())
                .isEqualTo(Map.of("2096-03-04 ip=ana", 43L, "2096-03-05 ip=ana", 5L));
    }

    @Test
    void overridesOfSingleCallersAreKeptUntilTheyEnd() {
        Overrides overrides = store.backend().shared().overrides();
        PolicyCaller ana = new PolicyCaller("p", CallerId.of("user", "ana: {x}", false));
        PolicyCaller bob = new PolicyCaller("p", CallerId.of("header:x-key", "secret", true));
        LiveOverride lasting = new LiveOverride("5/h", "", 0, "operator");
        LiveOverride ending =
                new LiveOverride("9/h", "", clock.instant().plusSeconds(60).toEpochMilli(), "operator");
        LongFunction<Overrides.Update> since = version -> {
            overrides.ofPolicies();
            return overrides.ofCallersSince(version);
        };
        overrides.write(ana, lasting);
        long first = since.apply(0).version();
        overrides.write(bob, ending);
        Overrides.Update second = since.apply(first);
        assertThat(second.overrides()).as("only what has changed").isEqualTo(Map.of(bob, Optional.of(ending)));
        assertThat(second.isWhole()).isFalse();
        assertThat(since.apply(second.version()).overrides()).isEmpty();
        assertThat(since.apply(0).overrides()).isEqualTo(Map.of(ana, Optional.of(lasting), bob, Optional.of(ending)));
        clock.advance(ofDays(200));
        assertThat(since.apply(0).overrides()).isEqualTo(Map.of(ana, Optional.of(lasting)));
        overrides.write(ana, null);
        assertThat(since.apply(second.version()).overrides().getOrDefault(ana, Optional.empty()))
                .isEmpty();
        assertThat(since.apply(0).overrides()).isEmpty();
    }
}
