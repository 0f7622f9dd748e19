package dev.weir.internal.store;

import dev.weir.internal.account.CallResult;
import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.account.Settlement;
import dev.weir.internal.account.Settler;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.MicroClock;
import java.util.concurrent.CompletableFuture;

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

    /** Makes a settlement, a ban or a reset. Only the last two can fail, if the store does not answer. */
    CompletableFuture<?> apply(Change change);

    @Override
    default CompletableFuture<?> settle(PolicyResult charge, Settlement settlement) {
        return apply(new Change.Settle(charge, settlement));
    }

    /** Throws {@link IllegalArgumentException} if this store cannot count as a policy says. */
    default void requireSupportFor(PolicyDefinition policy) {}

    Shared shared();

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
