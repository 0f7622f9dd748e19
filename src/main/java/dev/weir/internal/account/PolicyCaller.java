package dev.weir.internal.account;

import dev.weir.internal.key.CallerId;

/** One caller under one policy: what a store keeps counters and a ban for. */
public record PolicyCaller(String policyId, CallerId caller) {
    public static PolicyCaller of(PermitRequest permitRequest) {
        return new PolicyCaller(permitRequest.policy.id, permitRequest.caller);
    }

    /** Reads back the text of {@link #toString}. */
    public static PolicyCaller parse(String text) {
        int colon = text.indexOf(':');
        return new PolicyCaller(text.substring(0, colon), CallerId.parse(text.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return policyId + ":" + caller;
    }
}
