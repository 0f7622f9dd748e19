package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import java.util.Arrays;

/**
 * A log of grants, oldest first. Above 100 permits, grants in the same hundredth of the period share an entry that
 * has the time of the latest, so the log stays short and a permit returns late, never early.
 */
final class SlidingWindow extends Counter {
    private static final int SLOTS = 100;

    /** Pairs of time and count, from {@code head} up to {@code end}. */
    private long[] log = new long[2];

    private int head;
    private int end;

    SlidingWindow(CompiledRate rate) {
        super(rate);
    }

    @Override
    void advance(long now) {
        while (head < end && log[head] + rate.periodMicros <= now) {
            used -= log[head + 1];
            head += 2;
        }
    }

    @Override
    long waitFor(long now, long permits) {
        int at = end - 2;
        if (permits < used) {
            at = head;
            for (long returned = log[at + 1]; returned < permits; returned += log[at + 1]) {
                at += 2;
            }
        }
        return log[at] + rate.periodMicros - now;
    }

    @Override
    void add(long now, long cost) {
        long time = used == 0 ? now : Math.max(now, mark());
        long slot = rate.permits > SLOTS ? rate.periodMicros / SLOTS : 1;
        if (used > 0 && Math.floorDiv(mark(), slot) == Math.floorDiv(time, slot)) {
            log[end - 2] = time;
            log[end - 1] += cost;
            return;
        }
        if (end == log.length) {
            end -= head;
            log = Arrays.copyOfRange(log, head, head + Math.max(2, 2 * end));
            head = 0;
        }
        log[end++] = time;
        log[end++] = cost;
    }

    @Override
    long remove(long now, long cost, long mark, long drainedThen) {
        int at = head;
        while (at < end && log[at] < mark) {
            at += 2;
        }
        if (at == end || mark + rate.periodMicros <= Math.max(now, mark())) {
            return 0;
        }
        long removed = Math.min(cost, log[at + 1]);
        log[at + 1] -= removed;
        if (log[at + 1] == 0) {
            end -= 2;
            System.arraycopy(log, at + 2, log, at, end - at);
        }
        return removed;
    }

    @Override
    long mark() {
        return used == 0 ? 0 : log[end - 2];
    }
}
