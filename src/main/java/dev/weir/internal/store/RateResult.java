package dev.weir.internal.store;

import dev.weir.internal.policy.CompiledRate;

/**
 * One quota's state after a decision. Waits are in microseconds.
 *
 * @param retry until the cost fits; zero if it did, {@link #NEVER} if it cannot
 * @param more until more is left than now
 * @param reset until nothing is in use
 * @param generation with {@code mark} and {@code drained}, the receipt that a refund shows. A counter draws a new
 *     generation whenever it fills from empty, which voids the receipts of earlier windows and of a reset.
 */
public record RateResult(
        CompiledRate rate, long used, long retry, long more, long reset, long generation, long mark, long drained) {
    public static final long NEVER = Long.MAX_VALUE;

    public long remaining() {
        return Math.max(0, rate.capacity - used);
    }
}
