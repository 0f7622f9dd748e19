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

    private final Map<Outcome, LongAdder> counts = new EnumMap<>(Outcome.class);

    public PolicyMetrics() {
        Stream.of(Outcome.values()).forEach(outcome -> counts.put(outcome, new LongAdder()));
    }

    public LongAdder of(Outcome outcome) {
        return requireNonNull(counts.get(outcome));
    }
}
