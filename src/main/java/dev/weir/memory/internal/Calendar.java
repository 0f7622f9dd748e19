package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.MicroClock;

/** A fixed window that ends on the next calendar boundary. It alone counts by the date. */
final class Calendar extends FixedWindow {
    private final MicroClock clock;
    private long date;

    Calendar(CompiledRate rate, MicroClock clock) {
        super(rate);
        this.clock = clock;
    }

    @Override
    long endOfWindow(long opened) {
        return rate.calendarEnd(date);
    }

    @Override
    void advance(long now) {
        date = clock.date(now);
        super.advance(date);
    }

    @Override
    long waitFor(long now, long permits) {
        return super.waitFor(date, permits);
    }
}
