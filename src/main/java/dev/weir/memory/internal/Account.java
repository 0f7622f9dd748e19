package dev.weir.memory.internal;

import dev.weir.internal.policy.Quota;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Reading;
import dev.weir.internal.store.Verdict;
import dev.weir.internal.support.MicroClock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One caller's state under one policy, with the lock that guards it. The steps are those of {@code decide.lua}. */
final class Account {
    private static final VarHandle LOCKED;

    static {
        try {
            LOCKED = MethodHandles.lookup().findVarHandle(Account.class, "locked", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    @SuppressWarnings("UnusedVariable") // Used through LOCKED.
    private volatile boolean locked;

    /** Set when the account leaves its table; whoever then gets the lock must look again. */
    boolean evicted;

    /** When its caller last came. */
    long touched;

    private @Nullable Counter counters;
    private @Nullable Guard guard;

    boolean tryLock() {
        return LOCKED.compareAndSet(this, false, true);
    }

    /** The lock is held for nanoseconds and never across a wait, so stepping aside is cheaper than queueing. */
    void lock() {
        if (!tryLock()) {
            waitForLock();
        }
    }

    private void waitForLock() {
        do {
            LockSupport.parkNanos(1000);
        } while (!tryLock());
    }

    void unlock() {
        LOCKED.setRelease(this, false);
    }

    @SuppressWarnings("ReferenceEquality")
    Counter counter(Quota quota, MicroClock clock) {
        Counter first = counters;
        return first != null && first.quota == quota ? first : findOrAddCounter(quota, clock);
    }

    @SuppressWarnings("ReferenceEquality") // Shapes are interned.
    private Counter findOrAddCounter(Quota quota, MicroClock clock) {
        Counter counter = counters;
        while (counter != null && counter.quota.shape != quota.shape) {
            counter = counter.next;
        }
        if (counter == null) {
            counter = Counter.create(quota, clock);
            counter.next = counters;
            counters = counter;
        } else if (counter.quota != quota) {
            counter.quota = quota;
        }
        return counter;
    }

    Guard guard() {
        if (guard == null) {
            guard = new Guard();
        }
        return guard;
    }

    long banLeft(long now) {
        return guard == null ? 0 : guard.banLeft(now);
    }

    /** Brings the claim's counters up to date, and tells whether it fits. */
    boolean check(Claim claim, long now, MicroClock clock) {
        touched = now;
        boolean fits = banLeft(now) == 0;
        for (Quota quota : claim.quotas) {
            Counter counter = counter(quota, clock);
            counter.advance(now);
            fits &= counter.fits(claim.cost);
        }
        return fits;
    }

    /** After {@link #check}: charges the claim in the given store, or with null leaves it uncharged. */
    Verdict conclude(Claim claim, long now, MicroClock clock, @Nullable Backend chargeIn) {
        boolean charged = chargeIn != null && claim.cost > 0;
        Reading[] readings = new Reading[claim.quotas.length];
        for (int i = 0; i < readings.length; i++) {
            Counter counter = counter(claim.quotas[i], clock);
            if (charged) {
                counter.charge(now, claim.cost);
            }
            readings[i] = counter.read(now, claim.cost, charged);
        }
        if (charged && claim.policy.provisional) {
            guard().open(now, claim.cost);
        }
        boolean banStarts = !charged && claim.mayBan && banLeft(now) == 0 && deservesBan(claim, readings, now);
        if (banStarts) {
            guard().ban(now, claim.policy.banMicros);
        }
        return new Verdict(claim, readings, banLeft(now), banStarts, charged ? chargeIn : null);
    }

    private boolean deservesBan(Claim claim, Reading[] readings, long now) {
        long pending = guard == null ? 0 : guard.pending(now);
        return !claim.neverFits()
                && Stream.of(readings)
                        .anyMatch(reading -> reading.quota().shortfall(reading.used() - pending, claim.cost) > 0);
    }

    /** What would be lost by forgetting this account: nothing at 0, a spent limit at 1, and more for a ban. */
    double worth(long now) {
        if (banLeft(now) > 0) {
            return Double.MAX_VALUE;
        }
        double most = 0;
        for (Counter counter = counters; counter != null; counter = counter.next) {
            counter.advance(now);
            most = Math.max(most, (double) counter.used / Math.max(1, counter.quota.capacity));
        }
        return most;
    }
}
