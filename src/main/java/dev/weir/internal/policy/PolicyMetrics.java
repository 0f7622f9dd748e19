package dev.weir.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.support.Text;
import java.util.EnumMap;
import java.util.Map;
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
    /** Whether {@code settle-from} has ever found a cost. */
    public volatile boolean hasFoundCost;

    private final Map<Outcome, LongAdder> counts = new EnumMap<>(Outcome.class);

    public PolicyMetrics() {
        Stream.of(Outcome.values()).forEach(outcome -> counts.put(outcome, new LongAdder()));
    }

    public LongAdder of(Outcome outcome) {
        return requireNonNull(counts.get(outcome));
    }
}
