package dev.weir.internal.store;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a store found for one claim. */
public final class PolicyResult {
    private static final RateResult[] NO_READINGS = {};
    private static final AtomicIntegerFieldUpdater<PolicyResult> STATE =
            AtomicIntegerFieldUpdater.newUpdater(PolicyResult.class, "state");
    private static final int OPEN = 0;
    private static final int KEPT = 1;
    private static final int REFUNDED = 2;

    public final PermitRequest permitRequest;
    public final RateResult[] rateResults;
    /** What is left of the caller's ban; zero if there is none. */
    public final long banMicros;

    public final boolean banStarted;
    /** The store that took the cost; null if it was not taken. */
    private final @Nullable Backend chargedIn;

    @SuppressWarnings("UnusedVariable") // Used through STATE.
    private volatile int state;

    public PolicyResult(
            PermitRequest permitRequest,
            RateResult[] rateResults,
            long banMicros,
            boolean banStarted,
            @Nullable Backend chargedIn) {
        this.permitRequest = permitRequest;
        this.rateResults = rateResults;
        this.banMicros = banMicros;
        this.banStarted = banStarted;
        this.chargedIn = chargedIn;
    }

    /** A claim that passes without being counted. */
    public static PolicyResult uncounted(PermitRequest permitRequest) {
        return new PolicyResult(permitRequest, NO_READINGS, 0, false, null);
    }

    /** Microseconds until the claim fits; zero if it did. */
    public long retry() {
        long longest = banMicros;
        for (RateResult rateResult : rateResults) {
            longest = Math.max(longest, rateResult.retry());
        }
        return longest;
    }

    public boolean refuses() {
        return !permitRequest.policy.shadow && retry() > 0;
    }

    public boolean charged() {
        return chargedIn != null;
    }

    /** Undoes the charge, at most once. */
    public void refund() {
        if (chargedIn != null) {
            int before = STATE.getAndSet(this, REFUNDED);
            if (before != REFUNDED) {
                chargedIn.settle(this, true, before == OPEN && permitRequest.policy.provisional);
            }
        }
    }

    /** Makes the charge final, so that it counts towards a ban. */
    void keep() {
        if (chargedIn != null && permitRequest.policy.provisional && STATE.compareAndSet(this, OPEN, KEPT)) {
            chargedIn.settle(this, false, true);
        }
    }

    /** This verdict as it reads once its charge has been given back. */
    public PolicyResult givenBack() {
        RateResult[] before = Stream.of(rateResults)
                .map(r -> new RateResult(r.rate(), r.used() - permitRequest.cost, 0, r.more(), r.reset(), 0, 0, 0))
                .toArray(RateResult[]::new);
        return new PolicyResult(permitRequest, before, 0, false, null);
    }
}
