package dev.weir.internal.store;

import dev.weir.internal.policy.CompiledRate;

/**
 * One rate's state after a decision.
 *
 * @param retryMicros until the cost fits; zero if it did, {@link #NEVER} if it cannot
 * @param moreMicros until more is left than now
 * @param resetMicros until nothing is in use
 */
public record RateResult(
        CompiledRate rate, long used, long retryMicros, long moreMicros, long resetMicros, Receipt receipt) {
    public static final long NEVER = Long.MAX_VALUE;

    public long remaining() {
        return Math.max(0, rate.capacity - used);
    }
}
