package dev.weir.memory.internal;

import dev.weir.internal.support.MicroClock;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * Keeps the accounts of all policies within what usage by day leaves of a number of bytes. The idle go first. Then the
 * largest tables are cut to one size, so that a flood of callers under one policy cannot push out the few of another,
 * such as a login's.
 */
final class MemoryBudget {
    private static final int SHARE_FREED = 32;

    private final long bytes;
    private final long share;
    private final Collection<AccountTable> tables;
    private final LongSupplier bytesOfUsage;
    private final MicroClock clock;
    private final AtomicBoolean roomIsWanted = new AtomicBoolean();

    MemoryBudget(long bytes, Collection<AccountTable> tables, LongSupplier bytesOfUsage, MicroClock clock) {
        this.bytesOfUsage = bytesOfUsage;
        this.bytes = bytes;
        this.share = bytes / SHARE_FREED;
        this.tables = tables;
        this.clock = clock;
    }

    private long used() {
        long used = bytesOfUsage.getAsLong();
        for (AccountTable table : tables) {
            used += table.bytes();
        }
        return used;
    }

    boolean isSpent() {
        return used() >= bytes;
    }

    /** Tells one thread that it is time to have {@link #makeRoom} run, before any caller has to wait for it. */
    boolean wantsRoomAhead() {
        return used() >= bytes - share && roomIsWanted.compareAndSet(false, true);
    }

    synchronized void makeRoom() {
        try {
            if (used() >= bytes - share) {
                long now = clock.now();
                tables.forEach(table -> table.dropIdle(now));
                long largest = largestTableWithin(bytes - bytesOfUsage.getAsLong() - 2 * share);
                tables.forEach(table -> table.shrinkToBytes(largest));
            }
        } finally {
            roomIsWanted.set(false);
        }
    }

    /** Each table has an equal part, and what a small one leaves of its part goes to the others. */
    private long largestTableWithin(long wanted) {
        long[] sizes = tables.stream().mapToLong(AccountTable::bytes).sorted().toArray();
        long left = wanted;
        for (int i = 0; i < sizes.length; i++) {
            long part = left / (sizes.length - i);
            if (sizes[i] > part) {
                return part;
            }
            left -= sizes[i];
        }
        return wanted;
    }
}
