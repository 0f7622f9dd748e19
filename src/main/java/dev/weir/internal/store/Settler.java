package dev.weir.internal.store;

import java.util.concurrent.CompletableFuture;

/** Whatever took a charge, and so can end it. */
public interface Settler {
    /**
     * Ends a charge. If the store cannot be reached, the charge stays and lapses in time; the future never fails.
     *
     * @param refund whether to give the permits back
     * @param close whether the charge was still open
     */
    CompletableFuture<?> settle(PolicyResult charge, boolean refund, boolean close);
}
