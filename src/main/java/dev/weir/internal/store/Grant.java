package dev.weir.internal.store;

import dev.weir.Decision;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commonest decision: one rate admitted the call. Most callers read only {@link #allowed}, so this is one small
 * object, and the full {@link CallResult} is built for those who ask for more.
 */
public abstract class Grant implements Decision {
    private final CompiledPolicy policy;
    protected final long cost;
    protected final long used;

    private final String key;
    private @Nullable CallResult result;

    protected Grant(CompiledPolicy policy, String key, long cost, long used) {
        this.policy = policy;
        this.key = key;
        this.cost = cost;
        this.used = used;
    }

    /** The quota as it stood just after this grant. */
    protected abstract RateResult read(CompiledRate rate);

    /** Always the same one, because it remembers having been refunded. */
    synchronized CallResult result() {
        if (result == null) {
            RateResult[] rateResults = {read(policy.rates[0])};
            PermitRequest permitRequest = policy.permitRequest(policy.identify(key), null, cost);
            result = CallResult.of(
                    new PolicyResult[] {new PolicyResult(permitRequest, rateResults, 0, false, policy.backend)}, false);
        }
        return result;
    }

    @Override
    public boolean allowed() {
        return true;
    }

    @Override
    public long remaining() {
        return policy.rates[0].capacity - used;
    }

    @Override
    public Optional<Duration> retryAfter() {
        return Optional.empty();
    }

    @Override
    public Duration resetAfter() {
        return Durations.ofMicros(read(policy.rates[0]).reset());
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
        return result().limits();
    }

    @Override
    public String toString() {
        return result().toString();
    }
}
