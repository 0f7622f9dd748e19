package dev.weir.internal.store;

import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.MicroClock;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the engine needs of a store. Thread-safe, and no method of its own blocks. A future always completes, perhaps on
 * a thread of the store's own, where no code of the application may run.
 */
public interface Backend extends Settler {
    /** Why a store is asked. */
    enum Intent {
        /** To charge all the requests that fit, unless an enforced one does not. */
        SPEND,
        /** To learn what spending would do. Like a spend, it may be answered with a recent refusal. */
        PREVIEW,
        /** To see the present state. */
        LOOK
    }

    /** Decides requests, each of a different policy. */
    CompletableFuture<CallResult> decide(PermitRequest[] permitRequests, Intent intent);

    CompletableFuture<?> reset(CompiledPolicy policy, CallerId caller);

    /** Bans a caller from now on, for the given time; zero lifts a ban. */
    CompletableFuture<?> ban(CompiledPolicy policy, CallerId caller, long micros);

    /** The live overrides that have not ended, by policy id. */
    CompletableFuture<Map<String, LiveOverride>> overrides();

    /** Keeps an override for the whole fleet, or with null removes it. */
    CompletableFuture<?> override(String policyId, @Nullable LiveOverride override);

    /** Throws {@link IllegalArgumentException} if this store cannot count as a policy says. */
    default void requireSupportFor(PolicyDefinition policy) {}

    CallerOverrides callerOverrides();

    UsageBook usage();

    Board board();

    /** The clock by which the waits that this store names pass on this node. */
    MicroClock clock();

    StoreHealth health();

    /** Whether this thread may be the one that reads the store's replies, and so must not wait for one. */
    default boolean mustNotBlock() {
        return false;
    }

    /** Ends the store's threads and connections, and waits for that. */
    void close();
}
