package dev.weir.internal.account;

import dev.weir.Decision;
import dev.weir.Rate;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The results of all the policies of one call, read as one decision. */
public final class CallResult implements Decision {
    /** No {@code refund-on} names it. */
    public static final int UNKNOWN_STATUS = 0;

    public static final CallResult UNLIMITED = new CallResult(new PolicyResult[0], true, false, 0);

    public final PolicyResult[] policyResults;
    private final boolean allowed;
    private final boolean degraded;
    /** How long ago the store said this; not zero only when a refusal is repeated. */
    private final long ageMicros;

    private CallResult(PolicyResult[] policyResults, boolean allowed, boolean degraded, long ageMicros) {
        this.policyResults = policyResults;
        this.allowed = allowed;
        this.degraded = degraded;
        this.ageMicros = ageMicros;
    }

    public static CallResult of(PolicyResult[] policyResults, boolean degraded) {
        boolean allowed = true;
        for (PolicyResult policyResult : policyResults) {
            allowed &= !policyResult.refuses();
        }
        return new CallResult(policyResults, allowed, degraded, 0);
    }

    /** The results behind a decision that a user hands back. */
    public static CallResult of(Decision decision) {
        if (decision instanceof CallResult result) {
            return result;
        }

        throw new IllegalArgumentException("this decision was not made by Weir");
    }

    /** The same refusal, with its waits shortened by the time that has passed. */
    public CallResult repeatedAfter(long micros) {
        return new CallResult(policyResults, allowed, degraded, ageMicros + micros);
    }

    /** This uncharged result, with one policy refusing for at least so long. */
    public CallResult heldBack(String policyId, long micros) {
        PolicyResult[] held = Stream.of(policyResults)
                .map(one -> one.permitRequest.policy.id.equals(policyId) ? one.heldBack(ageMicros + micros) : one)
                .toArray(PolicyResult[]::new);
        return new CallResult(held, false, degraded, ageMicros);
    }

    /** The part of this result that some of its policies make up. */
    public static CallResult partOf(List<PolicyResult> policyResults) {
        return of(policyResults.toArray(PolicyResult[]::new), false);
    }

    public boolean isRepeat() {
        return ageMicros > 0;
    }

    /** Whether settling could have anything to do. */
    public boolean needsSettling() {
        for (PolicyResult policyResult : policyResults) {
            if (policyResult.isCharged()
                    && !policyResult.permitRequest.policy.definition.refundOn().isEmpty()) {
                return true;
            }
        }
        return endsWithCall();
    }

    /** Whether a slot or a true cost is to be settled, which the caller's next call must find done. */
    public boolean endsWithCall() {
        for (PolicyResult policyResult : policyResults) {
            if (policyResult.slot() != null
                    || (policyResult.isCharged()
                            && policyResult.permitRequest.policy.definition.settleFrom() != null)) {
                return true;
            }
        }
        return false;
    }

    public Stream<Slot> slots() {
        return Stream.of(policyResults).map(PolicyResult::slot).filter(Objects::nonNull);
    }

    /** Microseconds until the call would be admitted: zero if it was, {@link RateResult#NEVER} if it cannot be. */
    public long retryMicros() {
        return retryMicros(SlotResult.RETRY_MICROS);
    }

    /** The same, taking so long for another call to end. */
    public long retryMicros(long forCallToEnd) {
        long longest = 0;
        for (PolicyResult policyResult : policyResults) {
            longest = Math.max(
                    longest, policyResult.permitRequest.policy.shadow ? 0 : policyResult.retryMicros(forCallToEnd));
        }
        return longest == 0 || longest == RateResult.NEVER ? longest : Math.max(1, longest - ageMicros);
    }

    @Override
    public boolean allowed() {
        return allowed;
    }

    @Override
    public long remaining() {
        long least = Long.MAX_VALUE;
        for (PolicyResult policyResult : policyResults) {
            if (!policyResult.permitRequest.policy.shadow) {
                least = policyResult.banMicros > 0 ? 0 : least;
                least = policyResult.rateResults.length == 0 ? Math.min(least, policyResult.freeSlots()) : least;
                for (RateResult rateResult : policyResult.rateResults) {
                    least = Math.min(least, rateResult.remaining());
                }
            }
        }
        return least;
    }

    @Override
    public Optional<Duration> retryAfter() {
        long micros = retryMicros();
        return allowed || micros == RateResult.NEVER ? Optional.empty() : Optional.of(Durations.ofMicros(micros));
    }

    @Override
    public Duration resetAfter() {
        Stream<Duration> bans = refusals().map(policyResult -> aged(policyResult.banMicros));
        return Stream.concat(bans, limits().stream().map(Limit::resetAfter))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    @Override
    public long cost() {
        return Stream.of(policyResults)
                .mapToLong(result -> result.permitRequest.cost)
                .max()
                .orElse(0);
    }

    @Override
    public boolean degraded() {
        return degraded;
    }

    @Override
    public boolean banned() {
        return refusals().anyMatch(policyResult -> policyResult.banMicros > 0);
    }

    @Override
    public List<String> violatedPolicies() {
        return refusals()
                .map(policyResult -> policyResult.permitRequest.policy.definition.label())
                .toList();
    }

    @Override
    public Optional<String> message() {
        return refusals()
                .max(Comparator.comparingLong(PolicyResult::retryMicros))
                .map(this::explain);
    }

    private String explain(PolicyResult refusal) {
        // A login's own message says that the account is locked, which it is not yet.
        String own = refusal.awaitsRefunds ? null : refusal.permitRequest.policy.definition.message();
        for (RateResult rateResult : refusal.rateResults) {
            if (rateResult.retryMicros() == RateResult.NEVER && rateResult.rate().capacity > 0) {
                return (own == null ? "" : own + " ") + "This request costs more than the limit of "
                        + rateResult.rate().capacity + " and can never be admitted.";
            }
        }
        return own != null
                ? own
                : retryAfter()
                        .map(wait -> (refusal.lacksSlot() || refusal.awaitsRefunds
                                        ? "Too many calls are in progress."
                                        : "Too many requests.")
                                + " Try again in " + Durations.secondsUp(wait) + " s.")
                        .orElse("This request can never be admitted: the limit is 0.");
    }

    @Override
    public List<Limit> limits() {
        List<Limit> limits = new ArrayList<>();
        for (PolicyResult policyResult : policyResults) {
            if (!policyResult.permitRequest.policy.shadow) {
                for (RateResult rateResult : policyResult.rateResults) {
                    limits.add(limit(policyResult, rateResult));
                }
            }
        }
        return Collections.unmodifiableList(limits);
    }

    public Limit limit(PolicyResult policyResult, RateResult rateResult) {
        long ban = policyResult.banMicros;
        long more = ban == 0
                ? rateResult.moreMicros()
                : Math.max(ban, rateResult.remaining() == 0 ? rateResult.moreMicros() : 0);
        return new RateState(
                policyResult.permitRequest.policy.definition.label(),
                rateResult.rate().written,
                ban > 0 || rateResult.retryMicros() > 0,
                rateResult.used(),
                ban > 0 ? 0 : rateResult.remaining(),
                aged(more),
                aged(Math.max(ban, rateResult.resetMicros())));
    }

    public Stream<PolicyResult> refusals() {
        return Stream.of(policyResults).filter(PolicyResult::refuses);
    }

    private Duration aged(long micros) {
        return Durations.ofMicros(Math.max(0, micros - ageMicros));
    }

    @Override
    public String toString() {
        return (allowed ? "allowed " : "refused ") + limits() + (degraded ? " without the store" : "");
    }

    private record RateState(
            String policy,
            Rate rate,
            boolean violated,
            long used,
            long remaining,
            Duration moreAfter,
            Duration resetAfter)
            implements Limit {}
}
