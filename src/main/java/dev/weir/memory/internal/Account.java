package dev.weir.memory.internal;

import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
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
    private @Nullable BanState guard;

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
    Counter counter(CompiledRate rate, MicroClock clock) {
        Counter first = counters;
        return first != null && first.rate == rate ? first : findOrAddCounter(rate, clock);
    }

    @SuppressWarnings("ReferenceEquality") // Shapes are interned.
    private Counter findOrAddCounter(CompiledRate rate, MicroClock clock) {
        Counter counter = counters;
        while (counter != null && counter.rate.shape != rate.shape) {
            counter = counter.next;
        }
        if (counter == null) {
            counter = Counter.create(rate, clock);
            counter.next = counters;
            counters = counter;
        } else if (counter.rate != rate) {
            counter.rate = rate;
        }
        return counter;
    }

    BanState guard() {
        if (guard == null) {
            guard = new BanState();
        }
        return guard;
    }

    long banLeft(long now) {
        return guard == null ? 0 : guard.banLeft(now);
    }

    /** Brings the claim's counters up to date, and tells whether it fits. */
    boolean check(PermitRequest permitRequest, long now, MicroClock clock) {
        touched = now;
        boolean fits = banLeft(now) == 0;
        for (CompiledRate rate : permitRequest.rates) {
            Counter counter = counter(rate, clock);
            counter.advance(now);
            fits &= counter.fits(permitRequest.cost);
        }
        return fits;
    }

    /** After {@link #check}: charges the claim in the given store, or with null leaves it uncharged. */
    PolicyResult conclude(PermitRequest permitRequest, long now, MicroClock clock, @Nullable Backend chargeIn) {
        boolean charged = chargeIn != null && permitRequest.cost > 0;
        RateResult[] rateResults = new RateResult[permitRequest.rates.length];
        for (int i = 0; i < rateResults.length; i++) {
            Counter counter = counter(permitRequest.rates[i], clock);
            if (charged) {
                counter.charge(now, permitRequest.cost);
            }
            rateResults[i] = counter.read(now, permitRequest.cost, charged);
        }
        if (charged && permitRequest.policy.provisional) {
            guard().open(now, permitRequest.cost);
        }
        boolean banStarts =
                !charged && permitRequest.mayBan && banLeft(now) == 0 && deservesBan(permitRequest, rateResults, now);
        if (banStarts) {
            guard().ban(now, permitRequest.policy.banMicros);
        }
        return new PolicyResult(permitRequest, rateResults, banLeft(now), banStarts, charged ? chargeIn : null);
    }

    private boolean deservesBan(PermitRequest permitRequest, RateResult[] rateResults, long now) {
        long pending = guard == null ? 0 : guard.pending(now);
        return !permitRequest.neverFits()
                && Stream.of(rateResults)
                        .anyMatch(rateResult ->
                                rateResult.rate().shortfall(rateResult.used() - pending, permitRequest.cost) > 0);
    }

    /** What would be lost by forgetting this account: nothing at 0, a spent limit at 1, and more for a ban. */
    double worth(long now) {
        if (banLeft(now) > 0) {
            return Double.MAX_VALUE;
        }
        double most = 0;
        for (Counter counter = counters; counter != null; counter = counter.next) {
            counter.advance(now);
            most = Math.max(most, (double) counter.used / Math.max(1, counter.rate.capacity));
        }
        return most;
    }
}
