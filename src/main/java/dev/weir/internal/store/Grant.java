package dev.weir.internal.store;

import dev.weir.Decision;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.Quota;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commonest decision: one rate admitted the call. Most callers read only {@link #allowed}, so this is one small
 * object, and the full {@link Outcome} is built for those who ask for more.
 */
public abstract class Grant implements Decision {
    private final ActivePolicy policy;
    protected final long cost;
    protected final long used;

    private final String key;
    private @Nullable Outcome outcome;

    protected Grant(ActivePolicy policy, String key, long cost, long used) {
        this.policy = policy;
        this.key = key;
        this.cost = cost;
        this.used = used;
    }

    /** The quota as it stood just after this grant. */
    protected abstract Reading read(Quota quota);

    /** Always the same one, because it remembers having been refunded. */
    synchronized Outcome outcome() {
        if (outcome == null) {
            Reading[] readings = {read(policy.quotas[0])};
            Claim claim = policy.claim(policy.identify(key), null, cost);
            outcome = Outcome.of(new Verdict[] {new Verdict(claim, readings, 0, false, policy.backend)}, false);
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
        return Durations.ofMicros(read(policy.quotas[0]).reset());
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
