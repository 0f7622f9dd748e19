package dev.weir.admin.internal;

import dev.weir.Algorithm;
import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.RateResult;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The plan and the own rates that each caller last came with. Only a request tells them, and counters do not keep them,
 * so without this the page would judge a paying customer by the free plan.
 */
final class LastPlans {
    private static final String ENTRY = "plan";

    /** A change is posted at once. What is unchanged is posted again, since another node may have seen a change. */
    private static final long REPOST_NANOS = Duration.ofMinutes(1).toNanos();

    /** Either is "" if the caller came with none. */
    record Terms(String plan, String ownRates) {}

    /** Among more callers than this, the fleet hears of one only at its second call, since most never make one. */
    private static final int FEW_CALLERS = 1000;

    private record Seen(Terms terms, long atNanos, boolean isPosted) {}

    private final Map<PolicyCaller, Seen> seen = new ConcurrentHashMap<>();
    private final int mostCallers;
    private final @Nullable Outbox outbox;

    /** Without an outbox, this node is the fleet. */
    LastPlans(int mostCallers, @Nullable Outbox outbox) {
        this.mostCallers = mostCallers;
        this.outbox = outbox;
    }

    void note(PolicyResult result) {
        PermitRequest asked = result.permitRequest;
        if (!asked.policy.ratesVary() || seen.size() >= mostCallers) {
            return;
        }
        PolicyCaller who = PolicyCaller.of(asked);
        Terms terms = new Terms(asked.plan(), asked.ownRates());
        Seen before = seen.get(who);
        long now = System.nanoTime();
        boolean isDue = before == null
                || result.banStarted
                || !before.isPosted
                || !before.terms.equals(terms)
                || now - before.atNanos > REPOST_NANOS;
        // A flood of new callers must not double Redis's work. One that is passed over is noted when it comes again.
        if (isDue && !isBusy()) {
            boolean posts = before != null || seen.size() < FEW_CALLERS;
            seen.put(who, new Seen(terms, now, posts));
            if (posts && outbox != null) {
                outbox.add(topic(who), ENTRY, lifetime(result), List.of(terms.plan, terms.ownRates));
            }
        }
    }

    private boolean isBusy() {
        return outbox != null && outbox.isBusy();
    }

    /** For as long as the caller's usage or ban can last, if it goes on calling until the next post. */
    private static Duration lifetime(PolicyResult result) {
        long micros = result.banMicros;
        for (RateResult state : result.rateResults) {
            long ofLaterCharge = state.rate().algorithm == Algorithm.CALENDAR ? 0 : state.rate().periodMicros;
            micros = Math.max(micros, Math.max(state.resetMicros(), ofLaterCharge));
        }
        return Durations.ofMicros(micros).plusNanos(REPOST_NANOS);
    }

    /** Forgets the older half when the table is nearly full. */
    void makeRoom() {
        if (seen.size() > mostCallers * 0.9) {
            long[] times =
                    seen.values().stream().mapToLong(Seen::atNanos).sorted().toArray();
            seen.values().removeIf(one -> one.atNanos <= times[times.length / 2]);
        }
    }

    Optional<Terms> onThisNode(PolicyCaller who) {
        return Optional.ofNullable(seen.get(who)).map(Seen::terms);
    }

    Optional<Terms> inTheFleet(PolicyCaller who) {
        try {
            return Optional.ofNullable(
                            outbox == null
                                    ? null
                                    : outbox.board.read(topic(who)).get(ENTRY))
                    .map(entry -> Fields.split(entry.text()))
                    .map(fields -> new Terms(fields.get(0), fields.get(1)))
                    .or(() -> onThisNode(who));
        } catch (RateLimiterUnavailableException e) {
            return onThisNode(who);
        }
    }

    private static String topic(PolicyCaller who) {
        return "caller:" + who;
    }
}
