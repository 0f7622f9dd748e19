package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** What one policy has decided on this node. It outlives changes to the policy's settings. */
public final class PolicyMetrics {
    /** How a policy answered a call. */
    public enum Outcome {
        ALLOWED,
        REFUSED,
        SHADOW_REFUSED,
        UNAVAILABLE;

        public String label() {
            return Text.lower(name());
        }
    }

    public final LongAdder slotsHeld = new LongAdder();
    /** Slots that {@code max-hold} took back. */
    public final LongAdder slotsOverdue = new LongAdder();
    /** The permits by which true costs were above their estimates, and those by which they were below. */
    public final LongAdder permitsOverrun = new LongAdder();

    public final LongAdder permitsUnused = new LongAdder();
    /** The answers that have paused its outgoing calls. */
    public final LongAdder pauses = new LongAdder();

    /** Whether {@code settle-from} has ever found a cost. */
    public volatile boolean hasFoundCost;

    private final LongAdder[] counts =
            Stream.of(Outcome.values()).map(outcome -> new LongAdder()).toArray(LongAdder[]::new);
    private final AtomicLong mostAllowed = new AtomicLong();

    public void count(Outcome outcome) {
        adder(outcome).increment();
    }

    /** A call that was counted as allowed has ended otherwise. */
    public void recount(Outcome outcome) {
        adder(Outcome.ALLOWED).decrement();
        count(outcome);
    }

    /** It never falls, since monitoring would take that for a restart. */
    public long total(Outcome outcome) {
        long sum = adder(outcome).sum();
        return outcome == Outcome.ALLOWED ? mostAllowed.accumulateAndGet(sum, Math::max) : sum;
    }

    @SuppressWarnings("EnumOrdinal") // The array is made from the same enum.
    private LongAdder adder(Outcome outcome) {
        return counts[outcome.ordinal()];
    }
}
