package dev.weir.admin.internal;

import dev.weir.RateLimiterUnavailableException;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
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

    private record Seen(Terms terms, long atNanos) {}

    private final Map<PolicyCaller, Seen> seen = new ConcurrentHashMap<>();
    private final int mostCallers;
    private final @Nullable Outbox outbox;

    /** Without an outbox, this node is the fleet. */
    LastPlans(int mostCallers, @Nullable Outbox outbox) {
        this.mostCallers = mostCallers;
        this.outbox = outbox;
    }

    void note(PermitRequest asked) {
        if (!asked.policy.ratesVary() || seen.size() >= mostCallers) {
            return;
        }
        PolicyCaller who = PolicyCaller.of(asked);
        Terms terms = new Terms(asked.plan(), asked.ownRates());
        Seen before = seen.get(who);
        long now = System.nanoTime();
        // A flood of new callers must not double Redis's work. One that is passed over is noted when it comes again.
        if ((before == null || !before.terms.equals(terms) || now - before.atNanos > REPOST_NANOS) && !isBusy()) {
            seen.put(who, new Seen(terms, now));
            if (outbox != null) {
                outbox.add(topic(who), ENTRY, lifetime(asked), List.of(terms.plan, terms.ownRates));
            }
        }
    }

    private boolean isBusy() {
        return outbox != null && outbox.isBusy();
    }

    /** For as long as the caller's usage can last; a month can be longer than its period says. */
    private static Duration lifetime(PermitRequest asked) {
        long micros = Stream.of(asked.rates)
                .mapToLong(rate -> rate.periodMicros)
                .max()
                .orElse(0);
        return Durations.ofMicros(micros + micros / 8).plusHours(1);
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
