package dev.weir.internal.account;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.Bounds;
import java.time.Duration;
import java.time.ZoneOffset;

/**
 * A caller's ban, and its open charges: those that may still be refunded, and so may not start a ban. One that is
 * never settled turns final after a minute, which makes the open charges a sliding window of their own. The twin of
 * {@code ban-state.lua}.
 */
final class BanState {
    static final long NEVER = Long.MIN_VALUE;
    static final CompiledRate OPEN = new CompiledRate(
            Rate.of(Bounds.MAX_COUNT, Duration.ofMinutes(1)), Algorithm.SLIDING_WINDOW, ZoneOffset.UTC);

    Counter openCharges = Counter.empty(OPEN);
    long bannedUntilMicros = NEVER;
    long lastOpenedMicros = NEVER;

    long banLeft(long now) {
        return bannedUntilMicros > now ? bannedUntilMicros - now : 0;
    }

    void ban(long from, long micros) {
        bannedUntilMicros = micros == 0 ? NEVER : from + micros;
    }

    /** Where only failures count, a ban runs from the last of them, so that trying again late does not prolong it. */
    long banStart(CompiledPolicy policy, long now) {
        return policy.opensCharges && lastOpenedMicros != NEVER ? lastOpenedMicros : now;
    }

    long openPermits(long now) {
        return openCharges.seenBy(OPEN, now).used;
    }

    Receipt open(long now, long cost) {
        lastOpenedMicros = now;
        openCharges.advance(now);
        if (OPEN.fits(openCharges.used, cost)) {
            openCharges.add(now, cost);
        }
        return new Receipt(openCharges.generation, openCharges.mark(), 0);
    }

    void close(long now, long cost, Receipt receipt) {
        openCharges.advance(now);
        if (openCharges.honours(receipt)) {
            openCharges.remove(now, cost, receipt);
        }
    }

    int bytes() {
        return 32 + openCharges.bytes();
    }
}
