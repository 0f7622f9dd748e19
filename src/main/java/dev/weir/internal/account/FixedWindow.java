package dev.weir.internal.account;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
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
    }

    @Override
    void imitate(RateResult answer, long now) {
        startGeneration();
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
        if (used == 0) {
            long end = rate.algorithm == Algorithm.CALENDAR ? rate.calendarEnd(now) : now + rate.periodMicros;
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
