package dev.weir.internal.account;

import dev.weir.internal.policy.CompiledRate;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log of charges, each of which returns one period after it was made. Above 100 permits, charges in the same
 * hundredth of the period share an entry that has the time of the latest, so the log stays short and a permit returns
 * late, never early. The twin of {@code sliding-window.lua}.
 */
final class SlidingWindow extends Counter {
    private static final int MOST_ENTRIES = 100;

    private record Entry(long time, long count) {}

    /** The newest entry's count is whatever is in use beyond the older ones. */
    private long newestTime;

    /** Null while there is one entry at most, as for most callers. */
    private @Nullable ChargeLog older;

    SlidingWindow(CompiledRate rate) {
        super(rate);
    }

    /** A value may leave out entries before its newest, whose permits then return with that one. */
    @Override
    void decodeRest(ByteBuffer value) {
        long inUse = used;
        used = 0;
        while (value.hasRemaining()) {
            append(number(value, 7), number(value, 5));
        }
        used = inUse;
    }

    @Override
    void encodeRest(ByteArrayOutputStream value) {
        for (Entry entry : entries()) {
            write(value, entry.time, 7);
            write(value, entry.count, 5);
        }
    }

    @Override
    int tag() {
        return 0xF5;
    }

    /** An answer tells when there is room for one more, and when the last permit returns. */
    @Override
    void imitate(RateResult answer, long now) {
        startGeneration();
        append(now + answer.moreMicros() - rate.periodMicros, Math.max(1, answer.used() - rate.capacity + 1));
        append(Math.max(newestTime, now + answer.resetMicros() - rate.periodMicros), answer.used() - used);
    }

    @Override
    Counter copyOfRest() {
        SlidingWindow copy = new SlidingWindow(rate);
        copy.newestTime = newestTime;
        copy.older = older == null ? null : older.copy();
        return copy;
    }

    private void append(long time, long count) {
        if (count == 0) {
            return;
        }
        if (older != null) {
            older.append(newestTime, used - older.total);
        } else if (used > 0) {
            older = new ChargeLog(newestTime, used);
        }
        newestTime = time;
        used += count;
    }

    private List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        if (older != null) {
            ChargeLog rest = older.copy();
            do {
                entries.add(new Entry(rest.oldestTime, rest.oldestCount));
            } while (rest.dropOldest());
        }
        entries.add(new Entry(newestTime, older == null ? used : used - older.total));
        return entries;
    }

    @Override
    List<UnsentUsage.Charge> newest(long now, long permits) {
        List<UnsentUsage.Charge> charges = new ArrayList<>();
        long skipped = used - permits;
        for (Entry entry : entries()) {
            if (entry.count > skipped) {
                charges.add(new UnsentUsage.Charge(entry.count - skipped, entry.time + rate.periodMicros - now));
            }
            skipped = Math.max(0, skipped - entry.count);
        }
        return charges;
    }

    @Override
    long mark() {
        return newestTime;
    }

    @Override
    void advance(long now) {
        long lapsed = now - rate.periodMicros;
        if (newestTime <= lapsed) {
            used = 0;
            older = null;
        }
        while (older != null && older.oldestTime <= lapsed) {
            used -= older.oldestCount;
            if (!older.dropOldest()) {
                older = null;
            }
        }
    }

    @Override
    long waitFor(long now, long permits) {
        long time = newestTime;
        if (older != null && permits <= older.total) {
            ChargeLog rest = permits <= older.oldestCount ? older : older.copy();
            for (long returned = rest.oldestCount; returned < permits; returned += rest.oldestCount) {
                rest.dropOldest();
            }
            time = rest.oldestTime;
        }
        return time + rate.periodMicros - now;
    }

    @Override
    void add(long now, long cost) {
        if (used == 0) {
            startGeneration();
            append(now, cost);
            return;
        }
        long time = Math.max(now, newestTime);
        long span = rate.permits > MOST_ENTRIES ? rate.periodMicros / MOST_ENTRIES : 1;
        if (time - Math.floorMod(time, span) <= newestTime) {
            newestTime = time;
            used += cost;
        } else {
            append(time, cost);
        }
    }

    /** The charge goes in at its own time. A long log takes it into the next entry. */
    @Override
    void addEarlier(long now, long cost, long lifetimeMicros) {
        if (used == 0) {
            startGeneration();
        }
        List<Entry> entries = used == 0 ? new ArrayList<>() : entries();
        long time = now + lifetimeMicros - rate.periodMicros;
        int place = (int) entries.stream().filter(entry -> entry.time < time).count();
        if (place < entries.size() && entries.size() >= 2 * MOST_ENTRIES) {
            entries.set(place, new Entry(entries.get(place).time, entries.get(place).count + cost));
        } else {
            entries.add(place, new Entry(time, cost));
        }
        used = 0;
        older = null;
        entries.forEach(entry -> append(entry.time, entry.count));
    }

    /** The charge is in the first entry that is not older than its receipt. */
    @Override
    void remove(long now, long cost, Receipt receipt) {
        if (receipt.mark() + rate.periodMicros <= Math.max(now, newestTime)) {
            return;
        }
        List<Entry> entries = entries();
        used = 0;
        older = null;
        boolean found = false;
        for (Entry entry : entries) {
            boolean isIt = !found && entry.time >= receipt.mark();
            append(entry.time, isIt ? Math.max(0, entry.count - cost) : entry.count);
            found |= isIt;
        }
    }

    @Override
    int bytes() {
        return 48 + (older == null ? 0 : older.bytes());
    }
}
