package dev.weir.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a store found for one {@link PermitRequest}. */
public final class PolicyResult {
    private static final CompletableFuture<?> NOTHING_TO_DO = completedFuture(true);

    private enum State {
        OPEN,
        KEPT,
        REFUNDED
    }

    public final PermitRequest permitRequest;
    public final RateResult[] rateResults;

    /** What is left of the caller's ban; zero if there is none. */
    public final long banMicros;

    public final boolean banStarted;

    /** For closing the charge, if its policy keeps charges open. */
    public final Receipt openReceipt;

    /** Null if the cost was not taken. */
    private final @Nullable Settler chargedIn;

    private State state = State.OPEN;

    private PolicyResult(
            PermitRequest permitRequest,
            RateResult[] rateResults,
            long banMicros,
            boolean banStarted,
            Receipt openReceipt,
            @Nullable Settler chargedIn) {
        this.permitRequest = permitRequest;
        this.rateResults = rateResults;
        this.banMicros = banMicros;
        this.banStarted = banStarted;
        this.openReceipt = openReceipt;
        this.chargedIn = chargedIn;
    }

    public static PolicyResult charged(PermitRequest asked, RateResult[] rateResults, Receipt openReceipt, Settler in) {
        return new PolicyResult(asked, rateResults, 0, false, openReceipt, in);
    }

    public static PolicyResult uncharged(
            PermitRequest asked, RateResult[] rateResults, long banMicros, boolean banStarted) {
        return new PolicyResult(asked, rateResults, banMicros, banStarted, Receipt.NONE, null);
    }

    /** Until the request fits; zero if it did. */
    public long retryMicros() {
        long longest = banMicros;
        for (RateResult rateResult : rateResults) {
            longest = Math.max(longest, rateResult.retryMicros());
        }
        return longest;
    }

    public boolean refuses() {
        return !permitRequest.policy.shadow && retryMicros() > 0;
    }

    public boolean hasUsage() {
        for (RateResult rateResult : rateResults) {
            if (rateResult.used() > 0) {
                return true;
            }
        }
        return false;
    }

    public boolean isCharged() {
        return chargedIn != null;
    }

    public synchronized boolean isRefunded() {
        return state == State.REFUNDED;
    }

    /** Undoes the charge, at most once, even if it was settled. */
    public CompletableFuture<?> refund() {
        return end(State.REFUNDED, true);
    }

    /** Undoes the charge or makes it final, unless one of the two has happened. */
    public CompletableFuture<?> settle(boolean refund) {
        return end(refund ? State.REFUNDED : State.KEPT, false);
    }

    private CompletableFuture<?> end(State next, boolean evenIfKept) {
        boolean close;
        synchronized (this) {
            if (state == State.REFUNDED || (state == State.KEPT && !evenIfKept)) {
                return NOTHING_TO_DO;
            }
            close = state == State.OPEN && permitRequest.policy.opensCharges;
            state = next;
        }
        boolean refund = next == State.REFUNDED;
        return chargedIn != null && (refund || close) ? chargedIn.settle(this, refund, close) : NOTHING_TO_DO;
    }

    /** This result as it reads once its charge has been given back. */
    PolicyResult givenBack() {
        return rewritten(permitRequest.cost, RateResult::retryMicros);
    }

    /** This uncharged result as a refusal that lasts at least so long. */
    PolicyResult heldBack(long micros) {
        boolean fits = Stream.of(rateResults).allMatch(result -> result.retryMicros() == 0);
        return rewritten(0, result -> fits || result.retryMicros() > 0 ? Math.max(result.retryMicros(), micros) : 0);
    }

    private PolicyResult rewritten(long permitsReturned, ToLongFunction<RateResult> retryMicros) {
        RateResult[] rewritten = Stream.of(rateResults)
                .map(was -> new RateResult(
                        was.rate(),
                        was.used() - permitsReturned,
                        retryMicros.applyAsLong(was),
                        was.moreMicros(),
                        was.resetMicros(),
                        Receipt.NONE))
                .toArray(RateResult[]::new);
        return uncharged(permitRequest, rewritten, banMicros, false);
    }
}
