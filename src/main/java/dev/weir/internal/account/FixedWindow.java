package dev.weir.internal.account;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * A count that returns all at once, when its window ends: a period after the first charge, or for a calendar rate on
 * the next boundary. The twin of {@code fixed-window.lua}.
 */
final class FixedWindow extends Counter {
    private long endMicros;

    /** The highest share of the limit that the caller has been told of in this window. */
    int noticedPercent;

    FixedWindow(CompiledRate rate) {
        super(rate);
    }

    @Override
    void decodeRest(ByteBuffer value) {
        endMicros = number(value, 7);
        // Redis keeps this under a key of its own.
        noticedPercent = value.hasRemaining() ? value.get() : 0;
    }

    @Override
    void encodeRest(ByteArrayOutputStream value) {
        write(value, endMicros, 7);
        value.write(noticedPercent);
    }

    @Override
    int tag() {
        return 0xF6;
    }

    @Override
    long idleFrom(long now) {
        return used > 0 || noticedPercent > 0 ? endMicros : now;
    }

    /** It keeps the store's generation, so that it honours the store's receipts in an outage. */
    @Override
    void imitate(RateResult answer, long now) {
        generation = answer.generation();
        used = answer.used();
        endMicros = now + answer.resetMicros();
    }

    @Override
    Counter copyOfRest() {
        FixedWindow copy = new FixedWindow(rate);
        copy.endMicros = endMicros;
        return copy;
    }

    @Override
    void advance(long now) {
        if (now >= endMicros) {
            used = 0;
        }
    }

    @Override
    long waitFor(long now, long permits) {
        return endMicros - now;
    }

    @Override
    void add(long now, long cost) {
        add(now, cost, rate.periodMicros);
    }

    /** A node whose clock is behind may hand in a charge of the calendar window before, which has ended. */
    @Override
    void addEarlier(long now, long cost, long lifetimeMicros) {
        if (rate.algorithm != Algorithm.CALENDAR
                || rate.calendarEnd(now) - (now + lifetimeMicros) <= rate.periodMicros / 2) {
            add(now, cost, lifetimeMicros);
        }
    }

    private void add(long now, long cost, long lengthIfNew) {
        if (used == 0) {
            long end = rate.algorithm == Algorithm.CALENDAR ? rate.calendarEnd(now) : now + lengthIfNew;
            noticedPercent = end == endMicros ? noticedPercent : 0;
            endMicros = end;
            startGeneration();
        }
        used += cost;
    }

    @Override
    void remove(long now, long cost, Receipt receipt) {
        used = Math.max(0, used - cost);
    }

    @Override
    int bytes() {
        return 48;
    }
}
