package dev.weir.internal.account;

import java.util.concurrent.CompletableFuture;

/** Whatever took a charge, and so can end it. */
public interface Settler {
    /** The future never fails. If the store cannot be reached, permits return when it can. */
    CompletableFuture<?> settle(PolicyResult charge, Settlement settlement);
}
