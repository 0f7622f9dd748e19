package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import org.jspecify.annotations.Nullable;

/** What one call asks of one policy. */
public final class PermitRequest {
    public final CompiledPolicy policy;
    public final CallerId caller;
    /** The rates of the caller's plan. Shared, and never written to. */
    public final CompiledRate[] rates;

    public final long cost;
    /** Whether a refusal may start the policy's ban: not for a look, nor while the caller may still wait. */
    public final boolean mayBan;

    public PermitRequest(CompiledPolicy policy, CallerId caller, CompiledRate[] rates, long cost, boolean mayBan) {
        this.policy = policy;
        this.caller = caller;
        this.rates = rates;
        this.cost = cost;
        this.mayBan = mayBan;
    }

    public PermitRequest withoutBan() {
        return new PermitRequest(policy, caller, rates, cost, false);
    }

    public PermitRequest withCost(long permits) {
        return new PermitRequest(policy, caller, rates, permits, mayBan);
    }

    public boolean neverFits() {
        for (CompiledRate rate : rates) {
            if (rate.neverFits(cost)) {
                return true;
            }
        }
        return false;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Changed settings make new policies and quotas.
    public boolean equals(@Nullable Object other) {
        return other instanceof PermitRequest that
                && policy == that.policy
                && rates == that.rates
                && cost == that.cost
                && mayBan == that.mayBan
                && caller.equals(that.caller);
    }

    @Override
    public int hashCode() {
        return policy.id.hashCode() * 31 + caller.hashCode();
    }
}
