package dev.weir.internal.policy;

import dev.weir.internal.support.Text;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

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

    /** How many threads are waiting for a permit. */
    public final AtomicInteger waiting = new AtomicInteger();

    private final LongAdder allowed = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private final LongAdder shadowRefused = new LongAdder();
    private final LongAdder unavailable = new LongAdder();

    public LongAdder of(Outcome outcome) {
        if (outcome == Outcome.ALLOWED) {
            return allowed;
        }
        return outcome == Outcome.REFUSED ? refused : outcome == Outcome.SHADOW_REFUSED ? shadowRefused : unavailable;
    }
}
