package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;

/** A count that returns all at once, when the window that its first grant opened ends. */
class FixedWindow extends Counter {
    private long ends;

    FixedWindow(CompiledRate rate) {
        super(rate);
    }

    long endOfWindow(long opened) {
        return opened + rate.periodMicros;
    }

    @Override
    void advance(long now) {
        if (now >= ends) {
            used = 0;
        }
    }

    @Override
    long waitFor(long now, long permits) {
        return ends - now;
    }

    @Override
    void add(long now, long cost) {
        if (used == 0) {
            ends = endOfWindow(now);
        }
    }

    @Override
    long remove(long now, long cost, long mark, long drainedThen) {
        return Math.min(cost, used);
    }
}
