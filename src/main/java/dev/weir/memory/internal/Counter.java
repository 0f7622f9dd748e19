package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.support.MicroClock;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One caller's usage under one quota. It holds usage and never the limit, so any quota of the same shape can read
 * it. Guarded by its {@link Account}. Each algorithm has a twin in {@code lua/}, with the same words.
 */
abstract class Counter {
    /** The quota that last read this counter; eviction judges by it. */
    CompiledRate rate;

    @Nullable
    Counter next;

    long used;
    long generation = ThreadLocalRandom.current().nextLong();

    Counter(CompiledRate rate) {
        this.rate = rate;
    }

    static Counter create(CompiledRate rate, MicroClock clock) {
        return switch (rate.algorithm) {
            case AUTO, SLIDING_WINDOW, REDISSON -> new SlidingWindow(rate);
            case FIXED_WINDOW -> new FixedWindow(rate);
            case TOKEN_BUCKET -> new TokenBucket(rate);
            case CALENDAR -> new Calendar(rate, clock);
        };
    }

    /** Forgets the permits that have returned. Comes before any other step. */
    abstract void advance(long now);

    /** Microseconds until this many of the permits in use, at least one, have returned. */
    abstract long waitFor(long now, long permits);

    /** Records a grant. {@code used} does not include it yet. */
    abstract void add(long now, long cost);

    /** Takes a grant of this generation back out, and tells how many of its permits were still in use. */
    abstract long remove(long now, long cost, long mark, long drainedThen);

    /** With {@link #drained}, the receipt for the latest grant. */
    long mark() {
        return 0;
    }

    long drained() {
        return 0;
    }

    /** The decision for the charge just made. */
    Grant grant(CompiledPolicy policy, String key, long now, long cost) {
        RateResult rateResult = read(now, cost, true);
        return new Grant(policy, key, cost, used) {
            @Override
            protected RateResult read(CompiledRate unused) {
                return rateResult;
            }
        };
    }

    final boolean fits(long cost) {
        return !rate.neverFits(cost) && rate.shortfall(used, cost) <= 0;
    }

    final void charge(long now, long cost) {
        if (used == 0) {
            generation++;
        }
        add(now, cost);
        used += cost;
    }

    final void refund(long now, long cost, RateResult receipt) {
        if (used > 0 && receipt.generation() == generation) {
            used -= remove(now, cost, receipt.mark(), receipt.drained());
        }
    }

    final RateResult read(long now, long cost, boolean charged) {
        long retry = 0;
        if (!charged && !fits(cost)) {
            retry = rate.neverFits(cost) ? RateResult.NEVER : waitFor(now, rate.shortfall(used, cost));
        }
        boolean returning = used > 0 && rate.capacity > 0;
        long more = returning ? waitFor(now, Math.max(1, used - rate.capacity + 1)) : 0;
        long reset = returning && used > 1 ? waitFor(now, used) : more;
        return new RateResult(rate, used, retry, more, reset, generation, mark(), drained());
    }
}
