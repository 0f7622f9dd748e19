package dev.weir.internal.store;

import dev.weir.internal.account.Change;
import dev.weir.internal.account.PermitRequest;
import dev.weir.internal.account.PolicyResult;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Accounts on other machines, which {@link RemoteBackend} makes a {@link Backend} of. No method blocks. A future fails
 * with a {@link StoreFailure}, and at once while the {@link Breaker} is open for its server.
 */
public interface RemoteStore {
    /** Decides requests in one atomic step. Slots are taken under {@code holder}. */
    CompletableFuture<PolicyResult[]> decide(PermitRequest[] turn, boolean spend, long holder);

    CompletableFuture<?> apply(Change change);

    /** Whether the server of this request's caller is up, as far as is known. */
    boolean isUpFor(PermitRequest permitRequest);

    Shared shared();

    void close();

    /** A call's requests in the groups that can be decided in one atomic step, in the order to decide them. */
    default List<PermitRequest[]> turns(PermitRequest[] permitRequests) {
        return List.<PermitRequest[]>of(permitRequests);
    }

    /** As {@link Backend#requireSupportFor}. */
    default void requireSupportFor(PolicyDefinition policy) {}

    /** As {@link Backend#mustNotBlock}. */
    default boolean mustNotBlock() {
        return false;
    }

    /** A future never completed, so the connection's state is not to be trusted. */
    default void replaceConnection() {}
}
