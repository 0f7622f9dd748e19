package dev.weir.memory.internal;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Receipt;
import dev.weir.internal.support.Bounds;
import java.time.Duration;
import java.time.ZoneOffset;

/**
 * A caller's ban, and its open charges: those that may still be refunded, and so may not start a ban. One that is
 * never settled turns final after a minute, which makes the open charges a sliding window of their own. The twin of
 * {@code ban-state.lua}.
 *
 * @param lastOpenedMicros when the latest charge was opened
 */
record BanState(long bannedUntilMicros, long lastOpenedMicros, Counter openCharges) {
    private static final long NEVER = Long.MIN_VALUE;
    private static final CompiledRate OPEN = new CompiledRate(
            Rate.of(Bounds.MAX_COUNT, Duration.ofMinutes(1)), Algorithm.SLIDING_WINDOW, ZoneOffset.UTC);

    static final BanState NONE = new BanState(NEVER, NEVER, SlidingWindow.EMPTY);

    long banLeft(long now) {
        return bannedUntilMicros > now ? bannedUntilMicros - now : 0;
    }

    BanState ban(long from, long micros) {
        return new BanState(micros == 0 ? NEVER : from + micros, lastOpenedMicros, openCharges);
    }

    /** Where only failures count, a ban runs from the last of them, so that trying again late does not prolong it. */
    long banStart(CompiledPolicy policy, long now) {
        return policy.opensCharges && lastOpenedMicros != NEVER ? lastOpenedMicros : now;
    }

    long openPermits(long now) {
        return openCharges.advance(OPEN, now).used();
    }

    BanState open(long now, long cost) {
        Counter open = openCharges.advance(OPEN, now);
        return new BanState(bannedUntilMicros, now, open.fits(OPEN, cost) ? open.add(OPEN, now, cost) : open);
    }

    BanState close(long now, long cost, Receipt receipt) {
        Counter open = openCharges.advance(OPEN, now);
        return open.honours(receipt)
                ? new BanState(bannedUntilMicros, lastOpenedMicros, open.remove(OPEN, now, cost, receipt))
                : this;
    }
}
