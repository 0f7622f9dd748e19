package dev.weir.memory.internal;

import dev.weir.internal.support.Bounds;

/** A caller's ban, and the charges that may not start one because they may still be refunded. See {@code guard.lua}. */
final class BanState {
    /** Charges whose outcome never arrives count as final after this long. */
    private static final long PENDING_MICROS = 60_000_000;

    private long bannedUntil = Long.MIN_VALUE;
    private long pending;
    private long pendingUntil = Long.MIN_VALUE;

    long banLeft(long now) {
        return bannedUntil > now ? bannedUntil - now : 0;
    }

    void ban(long now, long micros) {
        bannedUntil = micros == 0 ? Long.MIN_VALUE : now + micros;
    }

    long pending(long now) {
        return pendingUntil > now ? pending : 0;
    }

    void open(long now, long cost) {
        pending = Math.min(pending(now) + cost, Bounds.MAX_COUNT);
        pendingUntil = now + PENDING_MICROS;
    }

    void close(long now, long cost) {
        pending = Math.max(0, pending(now) - cost);
    }
}
