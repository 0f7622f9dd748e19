package dev.weir.internal.store;

import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Tells whether a refund, reset or ban on this node may have outdated a store's answer. Read {@link #version} before
 * asking; the answer is current while that stays the same. Callers share the counts, so a change is sometimes seen
 * that was another caller's, and none is ever missed.
 */
public final class Changes {
    private static final int COUNTS = 1024;

    private final AtomicIntegerArray counts = new AtomicIntegerArray(COUNTS);

    public void note(CompiledPolicy policy, CallerId caller) {
        counts.incrementAndGet(index(policy, caller));
    }

    public int version(PermitRequest[] permitRequests) {
        int sum = 0;
        for (PermitRequest permitRequest : permitRequests) {
            sum += counts.get(index(permitRequest.policy, permitRequest.caller));
        }
        return sum;
    }

    private static int index(CompiledPolicy policy, CallerId caller) {
        return (policy.id.hashCode() * 31 + caller.hashCode()) & (COUNTS - 1);
    }
}
