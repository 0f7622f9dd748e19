package dev.weir.internal.account;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;

/**
 * One rate's state after a decision. The last three figures are those of its {@link Receipt}.
 *
 * @param retryMicros until the cost fits; zero if it did, {@link #NEVER} if it cannot
 * @param moreMicros until more is left than now
 * @param resetMicros until nothing is in use
 */
public record RateResult(
        CompiledRate rate,
        long used,
        long retryMicros,
        long moreMicros,
        long resetMicros,
        long generation,
        long mark,
        long drained) {
    public static final long NEVER = Long.MAX_VALUE;

    public long remaining() {
        return Math.max(0, rate.capacity - used);
    }

    public Receipt receipt() {
        return new Receipt(generation, mark, drained);
    }

    /** This state as it was before the latest so many permits were charged, at the same moment. */
    public RateResult before(long permits) {
        long markThen = rate.algorithm == Algorithm.TOKEN_BUCKET ? mark - permits : mark;
        return new RateResult(
                rate, used - permits, retryMicros, moreMicros, resetMicros, generation, markThen, drained);
    }
}
