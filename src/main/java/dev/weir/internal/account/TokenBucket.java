package dev.weir.internal.account;

import dev.weir.internal.policy.CompiledRate;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Whole tokens in use, and {@code credit} towards the next one's return. Each microsecond earns {@code permits} of
 * credit and a token takes {@code periodMicros} of it, so no fraction is ever lost. The twin of
 * {@code token-bucket.lua}.
 */
final class TokenBucket extends Counter {
    /** The running totals must stay exact in Lua. Past this they start again, in a new generation. */
    private static final long LARGEST_TOTAL = 1L << 52;

    private long credit;

    /** The moment that the other figures are for. */
    private long stampMicros;

    /** The tokens taken in this generation, and those that time has returned in it. */
    private long charged;

    private long drained;

    TokenBucket(CompiledRate rate) {
        super(rate);
    }

    @Override
    void decodeRest(ByteBuffer value) {
        credit = number(value, 6);
        stampMicros = number(value, 7);
        charged = number(value, 7);
        drained = number(value, 7);
    }

    @Override
    void encodeRest(ByteArrayOutputStream value) {
        write(value, credit, 6);
        write(value, stampMicros, 7);
        write(value, charged, 7);
        write(value, drained, 7);
    }

    @Override
    int tag() {
        return 0xF7;
    }

    /** The wait for the next token tells how much credit has been earned towards it. */
    @Override
    void imitate(RateResult answer, long now) {
        add(now, answer.used());
        if (used <= rate.capacity && answer.moreMicros() <= rate.periodMicros / rate.permits) {
            credit = rate.periodMicros - Math.max(1, answer.moreMicros() * rate.permits);
        }
    }

    @Override
    Counter copyOfRest() {
        TokenBucket copy = new TokenBucket(rate);
        copy.credit = credit;
        copy.stampMicros = stampMicros;
        copy.charged = charged;
        copy.drained = drained;
        return copy;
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
    void advance(long now) {
        if (used > 0 && now > stampMicros) {
            long elapsed = now - stampMicros;
            long tokens = Arithmetic.quotient(elapsed, rate.permits, credit, rate.periodMicros);
            // The products may wrap around, and their difference is exact all the same.
            credit += elapsed * rate.permits - tokens * rate.periodMicros;
            used = Math.max(0, used - tokens);
            drained += tokens;
            stampMicros = now;
        }
    }

    @Override
    long waitFor(long now, long permits) {
        long period = rate.periodMicros;
        // Round up, or a punctual client is refused twice.
        return stampMicros
                - now
                + Arithmetic.quotient(permits - 1, period, period - credit + rate.permits - 1, rate.permits);
    }

    @Override
    void add(long now, long cost) {
        if (used == 0) {
            credit = 0;
            stampMicros = now;
        }
        if (used == 0 || charged > LARGEST_TOTAL) {
            startGeneration();
            charged = 0;
            drained = 0;
        }
        used += cost;
        charged += cost;
    }

    /** The node has already left out the tokens that time has returned. */
    @Override
    void addEarlier(long now, long cost, long lifetimeMicros) {
        add(now, cost);
    }

    /**
     * Time returns tokens whether or not their call is refunded, so giving back the whole cost would mint permits. Two
     * amounts are surely still in use, and the larger goes back. One is the cost less all that time has returned since
     * the charge. The other is whatever is in use beyond the tokens of later charges: time returns the oldest first.
     */
    @Override
    void remove(long now, long cost, Receipt receipt) {
        long undrained = cost - (drained - receipt.drained());
        long notOfLaterCharges = used - (charged - receipt.mark());
        long removed = Math.max(0, Math.min(Math.min(cost, used), Math.max(undrained, notOfLaterCharges)));
        // If the oldest token goes, so does the credit that was earned towards it.
        credit = removed > 0 && removed >= notOfLaterCharges ? 0 : credit;
        charged = receipt.mark() == charged ? charged - cost : charged;
        used -= removed;
    }

    @Override
    int bytes() {
        return 72;
    }
}
