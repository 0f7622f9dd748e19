package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Grant;
import dev.weir.internal.store.RateResult;

/**
 * Whole tokens in use, and {@code credit} towards the next one's return. Each microsecond earns {@code permits} of
 * credit and a token takes {@code periodMicros} of it, so no fraction is ever lost.
 */
final class TokenBucket extends Counter {
    /** The running totals must stay exact in Lua. Past this they start again, in a new generation. */
    private static final long LARGEST_TOTAL = 1L << 52;

    private long credit;
    private long stamp;
    /** Tokens taken, and tokens returned by time, in this generation. */
    private long charged;

    private long drained;

    TokenBucket(CompiledRate rate) {
        super(rate);
    }

    @Override
    void advance(long now) {
        if (used == 0 || now <= stamp) {
            return;
        }
        long elapsed = now - stamp;
        long tokens = Arithmetic.surelyReaches(elapsed, rate.permits, used, rate.periodMicros)
                ? used
                : Arithmetic.quotient(elapsed, rate.permits, credit, rate.periodMicros);
        if (tokens >= used) {
            used = 0;
            return;
        }
        // The products may wrap around, and their difference is exact all the same.
        credit += elapsed * rate.permits - tokens * rate.periodMicros;
        stamp = now;
        used -= tokens;
        drained += tokens;
    }

    @Override
    long waitFor(long now, long permits) {
        long period = rate.periodMicros;
        // Round up, or a punctual client is refused twice.
        return stamp - now + Arithmetic.quotient(permits - 1, period, period - credit + rate.permits - 1, rate.permits);
    }

    @Override
    void add(long now, long cost) {
        if (used == 0) {
            credit = 0;
            stamp = now;
        }
        if (used == 0 || charged > LARGEST_TOTAL) {
            generation++;
            charged = 0;
            drained = 0;
        }
        charged += cost;
    }

    /** Time may have returned the grant's tokens already, and later grants' tokens are not its to give back. */
    @Override
    long remove(long now, long cost, long mark, long drainedThen) {
        long asOld = used - (charged - mark);
        long removed = Math.min(Math.min(cost, used), Math.max(cost - (drained - drainedThen), asOld));
        if (mark == charged) {
            charged -= cost;
        }
        if (removed <= 0) {
            return 0;
        }
        if (removed >= asOld) {
            credit = 0;
        }
        return removed;
    }

    @Override
    long mark() {
        return charged;
    }

    @Override
    long drained() {
        return drained;
    }

    @Override
    Grant grant(CompiledPolicy policy, String key, long now, long cost) {
        boolean fresh = now == stamp && credit == 0 && drained == 0 && charged == used;
        return fresh ? new Snapshot(policy, key, cost, this) : new RefillingSnapshot(policy, key, cost, this, now);
    }

    /** Leaves the divisions to those who ask for a wait. A bucket that was full a moment ago needs few figures. */
    private static class Snapshot extends Grant {
        private final long generation;

        Snapshot(CompiledPolicy policy, String key, long cost, TokenBucket bucket) {
            super(policy, key, cost, bucket.used);
            this.generation = bucket.generation;
        }

        /** Makes an empty bucket what it was, on a clock that read 0 at the grant. */
        void restore(TokenBucket bucket) {
            bucket.used = used;
            bucket.charged = used;
            bucket.generation = generation;
        }

        @Override
        protected RateResult read(CompiledRate rate) {
            TokenBucket bucket = new TokenBucket(rate);
            restore(bucket);
            return bucket.read(0, cost, true);
        }
    }

    private static final class RefillingSnapshot extends Snapshot {
        private final long credit;
        private final long stamp;
        private final long charged;
        private final long drained;

        RefillingSnapshot(CompiledPolicy policy, String key, long cost, TokenBucket bucket, long now) {
            super(policy, key, cost, bucket);
            this.credit = bucket.credit;
            this.stamp = bucket.stamp - now;
            this.charged = bucket.charged;
            this.drained = bucket.drained;
        }

        @Override
        void restore(TokenBucket bucket) {
            super.restore(bucket);
            bucket.credit = credit;
            bucket.stamp = stamp;
            bucket.charged = charged;
            bucket.drained = drained;
        }
    }
}
