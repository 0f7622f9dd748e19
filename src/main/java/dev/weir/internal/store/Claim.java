package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.ActivePolicy;
import dev.weir.internal.policy.Quota;
import org.jspecify.annotations.Nullable;

/** What one call asks of one policy. */
public final class Claim {
    public final ActivePolicy policy;
    public final CallerId caller;
    /** The rates of the caller's plan. Shared, and never written to. */
    public final Quota[] quotas;

    public final long cost;
    /** Whether a refusal may start the policy's ban: not for a look, nor while the caller may still wait. */
    public final boolean mayBan;

    public Claim(ActivePolicy policy, CallerId caller, Quota[] quotas, long cost, boolean mayBan) {
        this.policy = policy;
        this.caller = caller;
        this.quotas = quotas;
        this.cost = cost;
        this.mayBan = mayBan;
    }

    public Claim withoutBan() {
        return new Claim(policy, caller, quotas, cost, false);
    }

    public Claim withCost(long permits) {
        return new Claim(policy, caller, quotas, permits, mayBan);
    }

    public boolean neverFits() {
        for (Quota quota : quotas) {
            if (quota.neverFits(cost)) {
                return true;
            }
        }
        return false;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Changed settings make new policies and quotas.
    public boolean equals(@Nullable Object other) {
        return other instanceof Claim that
                && policy == that.policy
                && quotas == that.quotas
                && cost == that.cost
                && mayBan == that.mayBan
                && caller.equals(that.caller);
    }

    @Override
    public int hashCode() {
        return policy.id.hashCode() * 31 + caller.hashCode();
    }
}
