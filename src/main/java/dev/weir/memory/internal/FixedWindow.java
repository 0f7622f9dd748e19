package dev.weir.memory.internal;

import dev.weir.Algorithm;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Receipt;

/**
 * A count that returns all at once, when its window ends: a period after the first charge, or for a calendar rate on
 * the next boundary. The twin of {@code fixed-window.lua}.
 */
record FixedWindow(long generation, long used, long endMicros) implements Counter {
    static final FixedWindow EMPTY = new FixedWindow(0, 0, 0);

    @Override
    public Receipt receipt() {
        return new Receipt(generation, 0, 0);
    }

    @Override
    public Counter advance(CompiledRate rate, long now) {
        return now >= endMicros ? EMPTY : this;
    }

    @Override
    public long waitFor(CompiledRate rate, long now, long permits) {
        return endMicros - now;
    }

    @Override
    public Counter add(CompiledRate rate, long now, long cost) {
        if (used > 0) {
            return new FixedWindow(generation, used + cost, endMicros);
        }
        long end = rate.algorithm == Algorithm.CALENDAR ? rate.calendarEnd(now) : now + rate.periodMicros;
        return new FixedWindow(Counter.newGeneration(), cost, end);
    }

    @Override
    public Counter remove(CompiledRate rate, long now, long cost, Receipt receipt) {
        return new FixedWindow(generation, Math.max(0, used - cost), endMicros);
    }
}
