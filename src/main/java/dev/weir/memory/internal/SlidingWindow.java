package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.Receipt;
import dev.weir.internal.store.UnsentUsage;
import java.util.ArrayList;
import java.util.List;

/**
 * A log of charges, each of which returns one period after it was made. Above 100 permits, charges in the same
 * hundredth of the period share an entry that has the time of the latest, so the log stays short and a permit returns
 * late, never early. The twin of {@code sliding-window.lua}.
 */
record SlidingWindow(long generation, long used, ChargeLog log) implements Counter {
    static final SlidingWindow EMPTY = new SlidingWindow(0, 0, ChargeLog.EMPTY);

    private static final int MOST_ENTRIES = 100;

    /** An answer tells when there is room for one more, and when the last permit returns. */
    static Counter of(RateResult answer, long now) {
        CompiledRate rate = answer.rate();
        long first = Math.max(1, answer.used() - rate.capacity + 1);
        ChargeLog log = ChargeLog.EMPTY.append(now + answer.moreMicros() - rate.periodMicros, first);
        long lastTime = Math.max(log.newestTime, now + answer.resetMicros() - rate.periodMicros);
        return new SlidingWindow(
                Counter.newGeneration(),
                answer.used(),
                answer.used() > first ? log.append(lastTime, answer.used() - first) : log);
    }

    @Override
    public List<UnsentUsage.Charge> newest(CompiledRate rate, long now, long permits) {
        List<UnsentUsage.Charge> charges = new ArrayList<>();
        long older = used - permits;
        for (ChargeLog rest = log; !rest.isEmpty(); rest = rest.withoutOldest()) {
            if (rest.oldestCount() > older) {
                charges.add(new UnsentUsage.Charge(
                        rest.oldestCount() - older, rest.oldestTime() + rate.periodMicros - now));
            }
            older = Math.max(0, older - rest.oldestCount());
        }
        return charges;
    }

    @Override
    public Receipt receipt() {
        return new Receipt(generation, log.newestTime, 0);
    }

    @Override
    public Counter advance(CompiledRate rate, long now) {
        if (used == 0 || log.newestTime + rate.periodMicros <= now) {
            return EMPTY;
        }
        long stillUsed = used;
        ChargeLog rest = log;
        for (; rest.oldestTime() + rate.periodMicros <= now; rest = rest.withoutOldest()) {
            stillUsed -= rest.oldestCount();
        }
        return new SlidingWindow(generation, stillUsed, rest);
    }

    @Override
    public long waitFor(CompiledRate rate, long now, long permits) {
        if (permits >= used) {
            return log.newestTime + rate.periodMicros - now;
        }
        ChargeLog rest = log;
        for (long returned = rest.oldestCount(); returned < permits; returned += rest.oldestCount()) {
            rest = rest.withoutOldest();
        }
        return rest.oldestTime() + rate.periodMicros - now;
    }

    @Override
    public Counter add(CompiledRate rate, long now, long cost) {
        if (used == 0) {
            return new SlidingWindow(Counter.newGeneration(), cost, ChargeLog.EMPTY.append(now, cost));
        }
        long time = Math.max(now, log.newestTime);
        long span = rate.permits > MOST_ENTRIES ? rate.periodMicros / MOST_ENTRIES : 1;
        boolean shares = Math.floorDiv(log.newestTime, span) == Math.floorDiv(time, span);
        return new SlidingWindow(generation, used + cost, shares ? log.joinNewest(time, cost) : log.append(time, cost));
    }

    /** The charge is in the first entry that is not older than its receipt. */
    @Override
    public Counter remove(CompiledRate rate, long now, long cost, Receipt receipt) {
        if (receipt.mark() + rate.periodMicros <= Math.max(now, log.newestTime)) {
            return this;
        }
        long removed = 0;
        ChargeLog kept = ChargeLog.EMPTY;
        for (ChargeLog rest = log; !rest.isEmpty(); rest = rest.withoutOldest()) {
            long count = rest.oldestCount();
            if (removed == 0 && rest.oldestTime() >= receipt.mark()) {
                removed = Math.min(cost, count);
                count -= removed;
            }
            kept = count == 0 ? kept : kept.append(rest.oldestTime(), count);
        }
        return new SlidingWindow(generation, used - removed, kept);
    }

    @Override
    public int logBytes() {
        return log.bytes();
    }
}
