package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.Receipt;
import dev.weir.internal.store.UnsentUsage;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One caller's usage under one rate. It holds usage and never the limit, so any rate of the same shape can read it.
 * Immutable: each step returns a new counter, and only a charge or a refund is stored, so a look changes nothing. Each
 * algorithm has a twin in {@code lua/}, with the same steps.
 */
sealed interface Counter permits SlidingWindow, FixedWindow, TokenBucket {
    static Counter empty(CompiledRate rate) {
        return switch (rate.algorithm) {
            case AUTO, SLIDING_WINDOW, REDISSON -> SlidingWindow.EMPTY;
            case FIXED_WINDOW, CALENDAR -> FixedWindow.EMPTY;
            case TOKEN_BUCKET -> TokenBucket.EMPTY;
        };
    }

    /**
     * The counter that another store's answer stands for. Where the answer leaves open when a permit returns, it
     * returns as late as it could.
     */
    static Counter of(RateResult answer, long now) {
        CompiledRate rate = answer.rate();
        if (answer.used() <= 0 || rate.capacity == 0) {
            return empty(rate);
        }
        return switch (rate.algorithm) {
            case AUTO, SLIDING_WINDOW, REDISSON -> SlidingWindow.of(answer, now);
            case FIXED_WINDOW, CALENDAR -> new FixedWindow(newGeneration(), answer.used(), now + answer.resetMicros());
            case TOKEN_BUCKET -> TokenBucket.of(answer, now);
        };
    }

    /** The heap that its log of charges takes, if it has one. */
    default int logBytes() {
        return 0;
    }

    static long newGeneration() {
        return ThreadLocalRandom.current().nextLong();
    }

    long used();

    /** The receipt for the latest charge. */
    Receipt receipt();

    /** Forgets the permits that have returned. Comes before any other step. */
    Counter advance(CompiledRate rate, long now);

    /** Microseconds until this many of the permits in use, at least one, have returned. */
    long waitFor(CompiledRate rate, long now, long permits);

    /** Records a charge. */
    Counter add(CompiledRate rate, long now, long cost);

    /** Takes out what is still in use of a charge that this counter {@link #honours}. */
    Counter remove(CompiledRate rate, long now, long cost, Receipt receipt);

    /** The newest so many of the permits in use, with when they return. */
    default List<UnsentUsage.Charge> newest(CompiledRate rate, long now, long permits) {
        return List.of(new UnsentUsage.Charge(permits, waitFor(rate, now, used())));
    }

    default boolean honours(Receipt receipt) {
        return used() > 0 && receipt.generation() == receipt().generation();
    }

    default boolean fits(CompiledRate rate, long cost) {
        return !rate.neverFits(cost) && rate.shortfall(used(), cost) <= 0;
    }

    default RateResult read(CompiledRate rate, long now, long cost, boolean charged) {
        long retry = 0;
        if (!charged && !fits(rate, cost)) {
            retry = rate.neverFits(cost) ? RateResult.NEVER : waitFor(rate, now, rate.shortfall(used(), cost));
        }
        boolean returning = used() > 0 && rate.capacity > 0;
        long more = returning ? waitFor(rate, now, Math.max(1, used() - rate.capacity + 1)) : 0;
        return new RateResult(rate, used(), retry, more, returning ? waitFor(rate, now, used()) : 0, receipt());
    }
}
