package dev.weir.caller.internal;

import dev.weir.caller.KeyResolver;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.store.PermitRequest;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A policy with the means to tell, from a call, who is asking and on which plan. */
public final class Rule {
    private static final CallerId PREFLIGHT = new CallerId("", "preflight");

    public final CompiledPolicy policy;

    private final KeyReader key;
    private final @Nullable KeyReader plan;
    private final Exemptions exemptions;

    public Rule(
            CompiledPolicy policy,
            @Nullable KeyExpression plan,
            Exemptions exemptions,
            Map<String, KeyResolver> resolvers) {
        this.policy = policy;
        this.key = new KeyReader(policy.definition.key(), resolvers);
        this.plan = plan == null ? null : new KeyReader(plan, resolvers);
        this.exemptions = exemptions;
    }

    /** What the call asks of the policy; null if the policy is off or the caller exempt. */
    public @Nullable PermitRequest permitRequest(Call call, LongSupplier cost, boolean preflight) {
        if (policy.off || exemptions.cover(call)) {
            return null;
        }
        try {
            CallerId caller = key.identify(call);
            return PermitRequest.of(
                    policy,
                    preflight ? CallerId.join(List.of(caller, PREFLIGHT)) : caller,
                    plan == null ? null : plan.value(call),
                    cost.getAsLong());
        } catch (BadCallException e) {
            if (policy.shadow) {
                return null;
            }
            throw e;
        }
    }
}
