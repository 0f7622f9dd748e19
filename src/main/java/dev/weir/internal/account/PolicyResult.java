package dev.weir.internal.account;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.policy.Notices;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a store found for one {@link PermitRequest}. */
public final class PolicyResult {
    private static final CompletableFuture<?> NOTHING_TO_DO = completedFuture(true);

    private enum State {
        OPEN,
        KEPT,
        /** It has been set to its true cost. */
        COSTED,
        REFUNDED
    }

    public final PermitRequest permitRequest;
    public final RateResult[] rateResults;

    /** What is left of the caller's ban; zero if there is none. */
    public final long banMicros;

    public final boolean banStarted;

    /** Whether the request did not fit, and will if the charges that are still open are refunded. */
    public final boolean awaitsRefunds;

    /** For closing the charge, if its policy keeps charges open. */
    public final Receipt openReceipt;

    /** Null if the request has no limit on calls in progress. */
    public final @Nullable SlotResult slots;

    /** Null unless the request was admitted. */
    private final @Nullable Settler chargedIn;

    private State state = State.OPEN;
    private boolean hasLeftSlot;
    /** Takes each change of the cost, if the policy keeps usage. */
    private volatile @Nullable LongConsumer bill;
    /** Whoever ends the charge a second time can wait for the first. */
    private volatile @Nullable CompletableFuture<?> lastSettlement;

    private PolicyResult(
            PermitRequest permitRequest,
            RateResult[] rateResults,
            long banMicros,
            boolean banStarted,
            boolean awaitsRefunds,
            Receipt openReceipt,
            @Nullable SlotResult slots,
            @Nullable Settler chargedIn) {
        this.slots = slots;
        this.permitRequest = permitRequest;
        this.rateResults = rateResults;
        this.banMicros = banMicros;
        this.banStarted = banStarted;
        this.awaitsRefunds = awaitsRefunds;
        this.openReceipt = openReceipt;
        this.chargedIn = chargedIn;
    }

    public static PolicyResult charged(PermitRequest asked, RateResult[] rateResults, Receipt openReceipt, Settler in) {
        return new PolicyResult(asked, rateResults, 0, false, false, openReceipt, null, in);
    }

    public static PolicyResult uncharged(
            PermitRequest asked, RateResult[] rateResults, long banMicros, boolean banStarted) {
        return new PolicyResult(asked, rateResults, banMicros, banStarted, false, Receipt.NONE, null, null);
    }

    /** This uncharged result, for a caller with so many permits in open charges. */
    public PolicyResult withOpenPermits(long open) {
        return open > 0 && !fitsWithout(0) && fitsWithout(open) ? behindOpenCharges() : this;
    }

    /** Whether the request's cost would fit if so many permits returned. */
    boolean fitsWithout(long permits) {
        return Stream.of(rateResults)
                .allMatch(result -> result.rate().shortfall(result.used() - permits, permitRequest.needed) <= 0);
    }

    /** This uncharged result, for a request that only open charges stand in the way of. */
    private PolicyResult behindOpenCharges() {
        boolean awaits = permitRequest.policy.expectsRefunds && banMicros == 0 && !permitRequest.neverFits();
        return new PolicyResult(permitRequest, rateResults, banMicros, banStarted, awaits, Receipt.NONE, slots, null);
    }

    /** This result, which nobody has settled yet, with the state of its caller's slots. */
    public PolicyResult withSlots(@Nullable SlotResult found) {
        return new PolicyResult(
                permitRequest, rateResults, banMicros, banStarted, awaitsRefunds, openReceipt, found, chargedIn);
    }

    /** Until the request fits; zero if it did. */
    public long retryMicros() {
        return chargedIn != null && slots == null ? 0 : retryMicros(SlotResult.RETRY_MICROS);
    }

    /** The same, taking so long for another call to end and give back its slot or its charge. */
    long retryMicros(long forCallToEnd) {
        long longest = !lacksSlot()
                ? banMicros
                : permitRequest.slots == 0 ? RateResult.NEVER : Math.max(banMicros, forCallToEnd);
        for (RateResult rateResult : rateResults) {
            longest = Math.max(
                    longest,
                    awaitsRefunds ? Math.min(forCallToEnd, rateResult.retryMicros()) : rateResult.retryMicros());
        }
        return longest;
    }

    public boolean lacksSlot() {
        return slots != null && slots.violated();
    }

    public @Nullable Slot slot() {
        return slots == null ? null : slots.held();
    }

    public long freeSlots() {
        return slots == null ? Long.MAX_VALUE : Math.max(0, permitRequest.slots - slots.used());
    }

    public boolean refuses() {
        return !permitRequest.policy.shadow && retryMicros() > 0;
    }

    /** Whether asking the store to spend could start a ban. */
    public boolean mayEarnBan() {
        return refuses() && permitRequest.mayBan && banMicros == 0 && !permitRequest.neverFits();
    }

    public boolean hasUsage() {
        for (RateResult rateResult : rateResults) {
            if (rateResult.used() > 0) {
                return true;
            }
        }
        return false;
    }

    /** A call that a shadow policy would have refused is served, and so is billed though no counter has it. */
    public boolean isCharged() {
        return chargedIn != null || bill != null;
    }

    /** Bills the cost now, and later whatever changes it. */
    public void billTo(LongConsumer account) {
        bill = account;
        account.accept(permitRequest.cost);
    }

    public void giveNotice(int percent) {
        // A copy, so that a listener cannot settle the call. After a settlement, no rate has refused it.
        PolicyResult state = rewritten(0, rate -> 0);
        permitRequest.policy.notices.due.add(
                new Notices.Notice(permitRequest.caller, percent, CallResult.partOf(List.of(state))));
    }

    /** Whether permits of this charge may have returned. */
    public synchronized boolean hasGivenBack() {
        return state == State.REFUNDED || state == State.COSTED;
    }

    public boolean awaitsCost() {
        return isCharged() && !hasGivenBack();
    }

    /** Undoes the charge, at most once, even if a status has made it final. A true cost stands. */
    public CompletableFuture<?> refund() {
        return end(State.REFUNDED, true, 0);
    }

    /** Undoes the charge or makes it final, unless it has ended already. */
    public CompletableFuture<?> settle(boolean refund) {
        return refund ? end(State.REFUNDED, false, 0) : end(State.KEPT, false, permitRequest.cost);
    }

    /** Makes the charge what the call really cost, unless it was refunded or that has happened. */
    public CompletableFuture<?> settleCost(long trueCost) {
        return end(State.COSTED, true, trueCost);
    }

    private CompletableFuture<?> end(State next, boolean evenIfKept, long finalCost) {
        long estimate = permitRequest.cost;
        boolean closes;
        synchronized (this) {
            if (!isCharged() || hasGivenBack() || (state == State.KEPT && !evenIfKept)) {
                return requireNonNullElse(lastSettlement, NOTHING_TO_DO);
            }
            closes = state == State.OPEN && permitRequest.policy.opensCharges && estimate > 0;
            state = next;
        }
        Settlement settlement =
                new Settlement(Math.max(0, estimate - finalCost), Math.max(0, finalCost - estimate), closes);
        if (next == State.COSTED) {
            permitRequest.policy.metrics.permitsUnused.add(settlement.givenBack());
            permitRequest.policy.metrics.permitsOverrun.add(settlement.overrun());
        }
        LongConsumer account = bill;
        if (account != null && finalCost != estimate) {
            account.accept(finalCost - estimate);
        }
        if (chargedIn != null && !settlement.changesNothing()) {
            lastSettlement = chargedIn.settle(this, settlement);
        }
        return requireNonNullElse(lastSettlement, NOTHING_TO_DO);
    }

    /** Ends the charge for another result that stands in for it, and that sees to this happening once. */
    public CompletableFuture<?> settleAs(Settlement settlement) {
        return chargedIn == null ? NOTHING_TO_DO : chargedIn.settle(this, settlement);
    }

    /** Gives the call's slot back, once. */
    public CompletableFuture<?> release() {
        Slot slot = slot();
        if (slot == null) {
            return NOTHING_TO_DO;
        }
        boolean first;
        synchronized (this) {
            first = !hasLeftSlot;
            hasLeftSlot = true;
        }
        return first ? slot.leave() : slot.whenReleasedIfDue();
    }

    /**
     * This charge of the node's own, with receipts for the store in which {@code found} is the state so long after it.
     */
    public PolicyResult withReceiptsFor(PolicyResult found, long ageMicros) {
        RateResult[] receipts = new RateResult[rateResults.length];
        Arrays.setAll(receipts, i -> rateResults[i].receiptIn(found.rateResults[i], ageMicros));
        return uncharged(permitRequest, receipts, 0, false);
    }

    /** This result as it reads once its charge has been given back. */
    public PolicyResult givenBack() {
        return rewritten(permitRequest.cost, RateResult::retryMicros)
                .withSlots(slots == null ? null : new SlotResult(slots.used() - 1, false, null));
    }

    /** This uncharged result as a refusal that lasts at least so long. */
    PolicyResult heldBack(long micros) {
        boolean fits = Stream.of(rateResults).allMatch(result -> result.retryMicros() == 0);
        if (fits && slots != null && (slots.violated() || rateResults.length == 0)) {
            return withSlots(new SlotResult(slots.used(), true, null));
        }
        PolicyResult held = rewritten(
                        0, result -> fits || result.retryMicros() > 0 ? Math.max(result.retryMicros(), micros) : 0)
                .withSlots(slots);
        return fits || awaitsRefunds ? held.behindOpenCharges() : held;
    }

    private PolicyResult rewritten(long permitsReturned, ToLongFunction<RateResult> retryMicros) {
        RateResult[] rewritten = Stream.of(rateResults)
                .map(was -> new RateResult(
                        was.rate(),
                        was.used() - permitsReturned,
                        retryMicros.applyAsLong(was),
                        was.moreMicros(),
                        was.resetMicros(),
                        0,
                        0,
                        0))
                .toArray(RateResult[]::new);
        return uncharged(permitRequest, rewritten, banMicros, false);
    }
}
