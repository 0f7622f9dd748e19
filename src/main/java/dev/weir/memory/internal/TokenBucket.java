package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.Receipt;

/**
 * Whole tokens in use, and {@code credit} towards the next one's return. Each microsecond earns {@code permits} of
 * credit and a token takes {@code periodMicros} of it, so no fraction is ever lost. The twin of
 * {@code token-bucket.lua}.
 *
 * @param stampMicros the moment that the other figures are for
 * @param charged the tokens taken in this generation
 * @param drained the tokens that time has returned in this generation
 */
record TokenBucket(long generation, long used, long credit, long stampMicros, long charged, long drained)
        implements Counter {
    static final TokenBucket EMPTY = new TokenBucket(0, 0, 0, 0, 0, 0);

    /** The running totals must stay exact in Lua. Past this they start again, in a new generation. */
    private static final long LARGEST_TOTAL = 1L << 52;

    /** The wait for the next token tells how much credit has been earned towards it. */
    static Counter of(RateResult answer, long now) {
        CompiledRate rate = answer.rate();
        boolean withinOneToken =
                answer.used() <= rate.capacity && answer.moreMicros() <= rate.periodMicros / rate.permits;
        long credit = withinOneToken ? rate.periodMicros - Math.max(1, answer.moreMicros() * rate.permits) : 0;
        return new TokenBucket(Counter.newGeneration(), answer.used(), credit, now, answer.used(), 0);
    }

    @Override
    public Receipt receipt() {
        return new Receipt(generation, charged, drained);
    }

    @Override
    public Counter advance(CompiledRate rate, long now) {
        if (used == 0 || now <= stampMicros) {
            return this;
        }
        long elapsed = now - stampMicros;
        long tokens = Arithmetic.quotient(elapsed, rate.permits, credit, rate.periodMicros);
        // The products may wrap around, and their difference is exact all the same.
        long creditLeft = credit + elapsed * rate.permits - tokens * rate.periodMicros;
        return tokens >= used
                ? EMPTY
                : new TokenBucket(generation, used - tokens, creditLeft, now, charged, drained + tokens);
    }

    @Override
    public long waitFor(CompiledRate rate, long now, long permits) {
        long period = rate.periodMicros;
        // Round up, or a punctual client is refused twice.
        return stampMicros
                - now
                + Arithmetic.quotient(permits - 1, period, period - credit + rate.permits - 1, rate.permits);
    }

    @Override
    public Counter add(CompiledRate rate, long now, long cost) {
        if (used == 0) {
            return new TokenBucket(Counter.newGeneration(), cost, 0, now, cost, 0);
        }
        return charged > LARGEST_TOTAL
                ? new TokenBucket(Counter.newGeneration(), used + cost, credit, stampMicros, cost, 0)
                : new TokenBucket(generation, used + cost, credit, stampMicros, charged + cost, drained);
    }

    /**
     * Time returns tokens whether or not their call is refunded, so giving back the whole cost would mint permits. Two
     * amounts are surely still in use, and the larger goes back. One is the cost less all that time has returned since
     * the charge. The other is whatever is in use beyond the tokens of later charges: time returns the oldest first.
     */
    @Override
    public Counter remove(CompiledRate rate, long now, long cost, Receipt receipt) {
        long undrained = cost - (drained - receipt.drained());
        long notOfLaterCharges = used - (charged - receipt.mark());
        long removed = Math.max(0, Math.min(Math.min(cost, used), Math.max(undrained, notOfLaterCharges)));
        // If the oldest token goes, so does the credit that was earned towards it.
        long creditLeft = removed > 0 && removed >= notOfLaterCharges ? 0 : credit;
        long chargedLeft = receipt.mark() == charged ? charged - cost : charged;
        return new TokenBucket(generation, used - removed, creditLeft, stampMicros, chargedLeft, drained);
    }
}
