package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.policy.LiveOverride;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the engine needs of a store. Thread-safe. */
public interface Backend {
    /** A store's own place for one policy, kept by the engine so that no call has to look it up. */
    interface Ledger {}

    /** The ledger of a policy, most of whose callers are of the given kind. */
    Ledger ledger(String policyId, String usualKind);

    /**
     * Checks claims, each of a different policy. If {@code spend} is set and no enforced claim is refused, charges
     * all that fit; otherwise charges none.
     */
    CallResult decide(PermitRequest[] permitRequests, boolean spend);

    /**
     * A short cut for a call with one enforced quota and a cost above zero: charges it if the store can see at once
     * that it fits. Null means that nothing was done, and the call is to be decided in full.
     */
    default @Nullable Grant tryGrant(CompiledPolicy policy, CompiledRate rate, String key, long cost) {
        return null;
    }

    /**
     * Ends a charge that this store took. Does nothing if the store cannot be reached.
     *
     * @param refund whether to give the permits back
     * @param close whether the charge was still provisional
     */
    void settle(PolicyResult policyResult, boolean refund, boolean close);

    void reset(CompiledPolicy policy, CallerId caller);

    /** Bans a caller from now on, for the given time; zero lifts a ban. */
    void ban(CompiledPolicy policy, CallerId caller, long micros);

    /** The live overrides that have not ended, by policy id. */
    Map<String, LiveOverride> overrides();

    /** Keeps an override for the whole fleet, or with null removes it. */
    void override(String policyId, @Nullable LiveOverride override);

    StoreHealth health();
}
