package dev.weir.internal;

import dev.weir.Decision;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commonest decision: one rate admitted the call. Most callers read only {@link #allowed}, so this is one flat
 * object, and the full {@link Outcome} is built for those who ask for more.
 */
public final class Grant implements Decision {
    private final ActivePolicy policy;
    private final String kind;
    private final String value;
    private final Backend store;
    private final long cost;
    private final long used;
    private final long more;
    private final long reset;
    private final long generation;
    private final long mark;
    private final long drained;
    private @Nullable Outcome outcome;

    public Grant(ActivePolicy policy, CallerId caller, long cost, Reading reading, Backend store) {
        this.policy = policy;
        this.kind = caller.kind();
        this.value = caller.value();
        this.store = store;
        this.cost = cost;
        this.used = reading.used();
        this.more = reading.more();
        this.reset = reading.reset();
        this.generation = reading.generation();
        this.mark = reading.mark();
        this.drained = reading.drained();
    }

    /** Always the same one, because it remembers having been refunded. */
    synchronized Outcome outcome() {
        if (outcome == null) {
            Reading[] readings = {new Reading(policy.quotas[0], used, 0, more, reset, generation, mark, drained)};
            Claim claim = policy.claim(new CallerId(kind, value), null, cost);
            outcome = Outcome.of(new Verdict[] {new Verdict(claim, readings, 0, false, store)}, false);
        }
        return outcome;
    }

    @Override
    public boolean allowed() {
        return true;
    }

    @Override
    public long remaining() {
        return policy.quotas[0].capacity - used;
    }

    @Override
    public Optional<Duration> retryAfter() {
        return Optional.empty();
    }

    @Override
    public Duration resetAfter() {
        return Durations.ofMicros(reset);
    }

    @Override
    public boolean degraded() {
        return false;
    }

    @Override
    public boolean banned() {
        return false;
    }

    @Override
    public List<String> violatedPolicies() {
        return List.of();
    }

    @Override
    public Optional<String> message() {
        return Optional.empty();
    }

    @Override
    public List<Limit> limits() {
        return outcome().limits();
    }

    @Override
    public String toString() {
        return outcome().toString();
    }
}
