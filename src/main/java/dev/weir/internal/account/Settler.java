package dev.weir.internal.account;

import java.util.concurrent.CompletableFuture;

/** Whatever took a charge, and so can end it. */
public interface Settler {
    /** If the store cannot be reached, permits that should return lapse in time instead. The future never fails. */
    CompletableFuture<?> settle(PolicyResult charge, Settlement settlement);
}
