package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;

/** One caller under one policy: what a store keeps counters and a ban for. */
public record PolicyCaller(String policyId, CallerId caller) {
    public static PolicyCaller of(PermitRequest permitRequest) {
        return new PolicyCaller(permitRequest.policy.id, permitRequest.caller);
    }
}
