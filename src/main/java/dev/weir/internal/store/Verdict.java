package dev.weir.internal.store;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a store found for one claim. */
public final class Verdict {
    private static final Reading[] NO_READINGS = {};
    private static final AtomicIntegerFieldUpdater<Verdict> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Verdict.class, "state");
    private static final int OPEN = 0;
    private static final int KEPT = 1;
    private static final int REFUNDED = 2;

    public final Claim claim;
    public final Reading[] readings;
    /** What is left of the caller's ban; zero if there is none. */
    public final long banMicros;

    public final boolean banStarted;
    /** The store that took the cost; null if it was not taken. */
    private final @Nullable Backend chargedIn;

    @SuppressWarnings("UnusedVariable") // Used through STATE.
    private volatile int state;

    public Verdict(Claim claim, Reading[] readings, long banMicros, boolean banStarted, @Nullable Backend chargedIn) {
        this.claim = claim;
        this.readings = readings;
        this.banMicros = banMicros;
        this.banStarted = banStarted;
        this.chargedIn = chargedIn;
    }

    /** A claim that passes without being counted. */
    public static Verdict uncounted(Claim claim) {
        return new Verdict(claim, NO_READINGS, 0, false, null);
    }

    /** Microseconds until the claim fits; zero if it did. */
    public long retry() {
        long longest = banMicros;
        for (Reading reading : readings) {
            longest = Math.max(longest, reading.retry());
        }
        return longest;
    }

    public boolean refuses() {
        return !claim.policy.shadow && retry() > 0;
    }

    public boolean charged() {
        return chargedIn != null;
    }

    /** Undoes the charge, at most once. */
    public void refund() {
        if (chargedIn != null) {
            int before = STATE.getAndSet(this, REFUNDED);
            if (before != REFUNDED) {
                chargedIn.settle(this, true, before == OPEN && claim.policy.provisional);
            }
        }
    }

    /** Makes the charge final, so that it counts towards a ban. */
    void keep() {
        if (chargedIn != null && claim.policy.provisional && STATE.compareAndSet(this, OPEN, KEPT)) {
            chargedIn.settle(this, false, true);
        }
    }

    /** This verdict as it reads once its charge has been given back. */
    public Verdict givenBack() {
        Reading[] before = Stream.of(readings)
                .map(r -> new Reading(r.quota(), r.used() - claim.cost, 0, r.more(), r.reset(), 0, 0, 0))
                .toArray(Reading[]::new);
        return new Verdict(claim, before, 0, false, null);
    }
}
