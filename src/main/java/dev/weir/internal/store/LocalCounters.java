package dev.weir.internal.store;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node counts with while a remote store does not answer. Thread-safe, and bounded by its {@link MemoryLimits}.
 */
public interface LocalCounters {
    /** The in-memory store underneath, for resets, the clock and the health. */
    Backend backend();

    /** Takes a remote store's answer as the caller's state. What is still unsent stays on top of it. */
    void learn(PolicyResult answer);

    /** Decides from what was learnt. With {@code unsent}, what it charges is kept for {@link #takeUnsent}. */
    CallResult decide(PermitRequest[] permitRequests, boolean spend, boolean unsent, Settler settler);

    /** Ends a charge here, which for an overrun may be one that the remote store took. */
    void settle(PolicyResult charge, Settlement settlement, boolean unsent);

    /** A request of each caller who has something unsent. */
    Stream<PermitRequest> callersWithUnsent();

    /** Hands a caller's unsent usage over, once; null if there is none. */
    @Nullable
    UnsentUsage takeUnsent(PermitRequest caller);

    /** Takes back usage that surely has not reached the store. */
    void restore(UnsentUsage usage);
}
