package dev.weir;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Local;
import java.util.Map;
import java.util.function.Function;

/** Charges, refunds and a ban on both sides of an outage's start and end, for any remote store. */
public final class OutageStory {
    private OutageStory() {}

    public static void play(Store node, Store otherNode, String algorithm, Runnable beginOutage, Runnable endOutage) {
        String rate = algorithm.equals("calendar") ? "5000/month" : "5000/300d";
        String[] policies = {"p.rate=" + rate, "p.algorithm=" + algorithm, "login.rate=1/h", "login.ban=2h"};
        RateLimiter limiter = Fixtures.limiter(node, policies);
        RateLimiter other = Fixtures.limiter(otherNode, policies);
        Decision refundedInside = limiter.tryAcquire("p", "ana", 2000);
        Decision costedInside = limiter.tryAcquire("p", "bob", 2000);

        beginOutage.run();
        Local.await(
                "the outage begins",
                ofSeconds(10),
                () -> limiter.tryAcquire("p", "nobody").degraded()
                        && !node.backend().health().isUp());
        limiter.refund(refundedInside);
        limiter.settleCost(costedInside, 500);
        if (algorithm.equals("calendar")) {
            assertThat(limiter.peek("p", "ana").remaining())
                    .as("a quota has it back at once")
                    .isEqualTo(5000);
        }
        Decision refundedAfter = limiter.tryAcquire("p", "cem", 2000);
        Decision costedAfter = limiter.tryAcquire("p", "dan", 2000);
        limiter.refund(limiter.tryAcquire("p", "eve", 2000));
        limiter.tryAcquire("p", "eve", 7);
        assertThat(Fixtures.admitted(limiter, "login", "eve", 2)).isEqualTo(1);

        endOutage.run();
        Function<String, Long> used =
                caller -> other.peek("p", caller).limits().get(0).used();
        Local.await(
                "the store has the node's own charges",
                ofSeconds(15),
                () -> used.apply("cem") + used.apply("dan") == 4000
                        && otherNode.backend().health().isUp());
        limiter.refund(refundedAfter);
        limiter.settleCost(costedAfter, 500);
        Local.await("the store has the refunds", ofSeconds(15), () -> used.apply("ana") + used.apply("bob") <= 500);
        // A bucket has to reckon that time has returned a token of the charge already.
        long slack = algorithm.equals("token-bucket") ? 1 : 0;
        Map.of("ana", 0L, "bob", 500L, "cem", 0L, "dan", 500L, "eve", 7L)
                .forEach((caller, permits) ->
                        assertThat(used.apply(caller)).as(caller).isBetween(permits, permits + slack));
        assertThat(other.peek("login", "eve").banned()).isTrue();
    }
}
