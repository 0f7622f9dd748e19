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

    /** By so much a node and its store may differ about how long ago something happened. */
    private static final long LATENCY_MICROS = 1_000_000;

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

    /**
     * A receipt for a charge that a node made by itself, and that the store has since been told of. This is the node's
     * state at the charge, and {@code found} is the store's, so long after it.
     */
    RateResult receiptIn(RateResult found, long ageMicros) {
        long windowAge = rate.periodMicros - found.resetMicros;
        if (ageMicros >= resetMicros
                || (rate.algorithm == Algorithm.FIXED_WINDOW && windowAge + LATENCY_MICROS < ageMicros)) {
            // The charge has lapsed, and no counter has this generation.
            return new RateResult(rate, 0, 0, 0, 0, -1, 0, 0);
        }
        if (rate.algorithm == Algorithm.TOKEN_BUCKET) {
            long returned = Arithmetic.quotient(ageMicros, rate.permits, rate.periodMicros - 1, rate.periodMicros);
            return new RateResult(rate, 0, 0, 0, 0, found.generation, 0, found.drained - returned);
        }
        return new RateResult(rate, 0, 0, 0, 0, found.generation, found.mark + windowAge - ageMicros, 0);
    }
}
