package dev.weir.internal.account;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Algorithm;
import dev.weir.Rate;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.Allowance;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.CompiledRate;
import dev.weir.internal.support.Bounds;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one call asks of one policy. */
public final class PermitRequest {
    public final CompiledPolicy policy;
    public final CallerId caller;
    /** The rates of the caller's plan. Shared, and never written to. */
    public final CompiledRate[] rates;

    /** How many calls of the caller may be in progress, or {@link Allowance#ANY_NUMBER}. */
    public final int slots;

    public final long cost;
    /** How many permits must be left. It is the cost, except that a call whose cost comes later needs at least one. */
    public final long needed;

    /** Whether a refusal may start the policy's ban: not for a look, nor while the caller may still wait. */
    public final boolean mayBan;

    /** Whether this policy has admitted the call already, for a part of its cost. */
    public final boolean isTopUp;

    /** As the call gave them. */
    private final @Nullable String givenPlan;

    private final @Nullable String givenRates;

    private PermitRequest(
            CompiledPolicy policy,
            CallerId caller,
            @Nullable String givenPlan,
            @Nullable String givenRates,
            CompiledRate[] rates,
            int slots,
            long cost,
            long needed,
            boolean mayBan,
            boolean isTopUp) {
        this.isTopUp = isTopUp;
        this.givenPlan = givenPlan;
        this.givenRates = givenRates;
        this.slots = slots;
        this.policy = policy;
        this.caller = caller;
        this.rates = rates;
        this.cost = cost;
        this.needed = needed;
        this.mayBan = mayBan;
    }

    public static PermitRequest of(CompiledPolicy policy, CallerId caller, @Nullable String plan, long cost) {
        return of(policy, caller, plan, null, cost);
    }

    /** {@code ownRates} are those that the application has for this caller, as text. */
    public static PermitRequest of(
            CompiledPolicy policy, CallerId caller, @Nullable String plan, @Nullable String ownRates, long cost) {
        Allowance allowance = policy.allowanceOf(plan);
        return new PermitRequest(
                policy,
                caller,
                plan,
                ownRates,
                requireNonNullElse(policy.ratesOf(caller, ownRates), allowance.rates()),
                allowance.slots(),
                cost,
                neededFor(policy, cost),
                policy.banMicros > 0,
                false);
    }

    private static long neededFor(CompiledPolicy policy, long cost) {
        return cost == 0 && policy.definition.settleFrom() != null ? 1 : cost;
    }

    /** Asks for nothing, and names all the state that a caller can have. */
    public static PermitRequest forAllPlans(CompiledPolicy policy, CallerId caller) {
        return new PermitRequest(
                policy, caller, null, null, policy.ratesOfAllPlans(), Allowance.ANY_NUMBER, 0, 0, false, false);
    }

    public PermitRequest withRates(CompiledRate[] others) {
        return new PermitRequest(policy, caller, givenPlan, givenRates, others, slots, cost, needed, mayBan, isTopUp);
    }

    /** The id of the caller's plan; empty if it is on none of the policy's. */
    public String plan() {
        return policy.planNamed(givenPlan);
    }

    /** The rates that the application has for this caller; empty if it has none that can be read. */
    public String ownRates() {
        return givenRates != null && policy.ownRates.read(givenRates) != null ? givenRates : "";
    }

    public boolean takesPermits() {
        return cost > 0 && rates.length > 0;
    }

    public boolean takesSlot() {
        return slots != Allowance.ANY_NUMBER;
    }

    public PermitRequest withoutSlot() {
        return new PermitRequest(
                policy, caller, givenPlan, givenRates, rates, Allowance.ANY_NUMBER, cost, needed, mayBan, isTopUp);
    }

    public PermitRequest withoutBan() {
        return new PermitRequest(policy, caller, givenPlan, givenRates, rates, slots, cost, needed, false, isTopUp);
    }

    public PermitRequest withCost(long permits) {
        return new PermitRequest(
                policy,
                caller,
                givenPlan,
                givenRates,
                rates,
                slots,
                permits,
                neededFor(policy, permits),
                mayBan,
                isTopUp);
    }

    /** For a call that this policy has admitted already. */
    public PermitRequest topUp(long permits) {
        return new PermitRequest(policy, caller, givenPlan, givenRates, rates, slots, permits, permits, mayBan, true);
    }

    public boolean neverFits() {
        for (CompiledRate rate : rates) {
            if (rate.neverFits(cost)) {
                return true;
            }
        }
        return false;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Changed settings make new policies and rates.
    public boolean equals(@Nullable Object other) {
        return other instanceof PermitRequest that
                && policy == that.policy
                && rates == that.rates
                && slots == that.slots
                && cost == that.cost
                && needed == that.needed
                && mayBan == that.mayBan
                && isTopUp == that.isTopUp
                && caller.equals(that.caller);
    }

    @Override
    public int hashCode() {
        return policy.id.hashCode() * 31 + caller.hashCode();
    }

    /**
     * This request, spaced evenly at the pace of its shortest rate, or a second apart if that is slower. After a pause
     * a window has room for all who wait, and a bucket that holds one call lets them go one at a time, across the
     * fleet.
     */
    public PermitRequest paced() {
        CompiledRate shortest = Stream.of(rates)
                .min(Comparator.comparingLong(rate -> rate.periodMicros))
                .orElse(null);
        if (shortest == null || cost == 0 || neverFits()) {
            return this;
        }
        Duration period = shortest.written.period();
        long permits = Math.max(shortest.permits, (long)
                Math.min((double) Bounds.MAX_COUNT, (double) cost * (double) period.toSeconds()));
        boolean isBucket = shortest.algorithm == Algorithm.TOKEN_BUCKET;
        CompiledRate pace = new CompiledRate(
                Rate.of(isBucket ? shortest.permits : permits, period).withBurst(cost),
                Algorithm.TOKEN_BUCKET,
                ZoneOffset.UTC);
        CompiledRate[] paced = Stream.concat(
                        Stream.of(rates).filter(rate -> !rate.shape.equals(pace.shape)), Stream.of(pace))
                .toArray(CompiledRate[]::new);
        return paced.length > Bounds.MAX_RATES ? this : withRates(paced);
    }
}
