package dev.weir.internal.store;

import dev.weir.Decision;
import dev.weir.Rate;
import dev.weir.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The verdicts of one call, read as one decision. */
public final class Outcome implements Decision {
    public static final Outcome UNLIMITED = new Outcome(new Verdict[0], true, false, 0);

    public final Verdict[] verdicts;
    private final boolean allowed;
    private final boolean degraded;
    /** How long ago the store said this; not zero only when a refusal is repeated. */
    private final long ageMicros;

    private Outcome(Verdict[] verdicts, boolean allowed, boolean degraded, long ageMicros) {
        this.verdicts = verdicts;
        this.allowed = allowed;
        this.degraded = degraded;
        this.ageMicros = ageMicros;
    }

    public static Outcome of(Verdict[] verdicts, boolean degraded) {
        boolean allowed = true;
        for (Verdict verdict : verdicts) {
            allowed &= !verdict.refuses();
        }
        return new Outcome(verdicts, allowed, degraded, 0);
    }

    /** The verdicts behind a decision that a user hands back. */
    public static Outcome of(Decision decision) {
        if (decision instanceof Outcome outcome) {
            return outcome;
        }
        if (decision instanceof Grant grant) {
            return grant.outcome();
        }
        throw new IllegalArgumentException("this decision was not made by Weir");
    }

    /** The same refusal, with its waits shortened by the time that has passed. */
    public Outcome repeatedAfter(long micros) {
        return new Outcome(verdicts, allowed, degraded, Math.max(1, micros));
    }

    public boolean isRepeat() {
        return ageMicros > 0;
    }

    /** Refunds the policies whose {@code refund-on} names the status, and makes the other charges final. */
    public void settle(int status) {
        for (Verdict verdict : verdicts) {
            if (verdict.claim.policy.definition.refundOn().contains(status)) {
                verdict.refund();
            } else {
                verdict.keep();
            }
        }
    }

    /** Whether {@link #settle} could have anything to do. */
    public boolean awaitsStatus() {
        for (Verdict verdict : verdicts) {
            if (verdict.charged() && !verdict.claim.policy.definition.refundOn().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Microseconds until the call would be admitted: zero if it was, {@link Reading#NEVER} if it cannot be. */
    public long retryMicros() {
        long longest = 0;
        for (Verdict verdict : verdicts) {
            longest = Math.max(longest, verdict.claim.policy.shadow ? 0 : verdict.retry());
        }
        return longest == 0 || longest == Reading.NEVER ? longest : Math.max(1, longest - ageMicros);
    }

    @Override
    public boolean allowed() {
        return allowed;
    }

    @Override
    public long remaining() {
        long least = Long.MAX_VALUE;
        for (Verdict verdict : verdicts) {
            if (!verdict.claim.policy.shadow) {
                least = verdict.banMicros > 0 ? 0 : least;
                for (Reading reading : verdict.readings) {
                    least = Math.min(least, reading.remaining());
                }
            }
        }
        return least;
    }

    @Override
    public Optional<Duration> retryAfter() {
        long micros = retryMicros();
        return allowed || micros == Reading.NEVER ? Optional.empty() : Optional.of(Durations.ofMicros(micros));
    }

    @Override
    public Duration resetAfter() {
        Stream<Duration> bans = refusals().map(verdict -> aged(verdict.banMicros));
        return Stream.concat(bans, limits().stream().map(Limit::resetAfter))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    @Override
    public boolean degraded() {
        return degraded;
    }

    @Override
    public boolean banned() {
        return refusals().anyMatch(verdict -> verdict.banMicros > 0);
    }

    @Override
    public List<String> violatedPolicies() {
        return refusals()
                .map(verdict -> verdict.claim.policy.definition.label())
                .toList();
    }

    @Override
    public Optional<String> message() {
        return refusals().max(Comparator.comparingLong(Verdict::retry)).map(this::explain);
    }

    private String explain(Verdict refusal) {
        String own = refusal.claim.policy.definition.message();
        for (Reading reading : refusal.readings) {
            if (reading.retry() == Reading.NEVER && reading.quota().capacity > 0) {
                return (own == null ? "" : own + " ") + "This request costs more than the limit of "
                        + reading.quota().capacity + " and can never be admitted.";
            }
        }
        return own != null
                ? own
                : retryAfter()
                        .map(wait -> "Too many requests. Try again in " + Durations.secondsUp(wait) + " s.")
                        .orElse("This request can never be admitted: the limit is 0.");
    }

    @Override
    public List<Limit> limits() {
        List<Limit> limits = new ArrayList<>();
        for (Verdict verdict : verdicts) {
            if (!verdict.claim.policy.shadow) {
                for (Reading reading : verdict.readings) {
                    limits.add(limit(verdict, reading));
                }
            }
        }
        return Collections.unmodifiableList(limits);
    }

    public Limit limit(Verdict verdict, Reading reading) {
        long ban = verdict.banMicros;
        long more = ban == 0 ? reading.more() : Math.max(ban, reading.remaining() == 0 ? reading.more() : 0);
        return new RateState(
                verdict.claim.policy.definition.label(),
                reading.quota().rate,
                ban > 0 || reading.retry() > 0,
                ban > 0 ? 0 : reading.remaining(),
                aged(more),
                aged(Math.max(ban, reading.reset())));
    }

    private Stream<Verdict> refusals() {
        return Stream.of(verdicts).filter(Verdict::refuses);
    }

    private Duration aged(long micros) {
        return Durations.ofMicros(Math.max(0, micros - ageMicros));
    }

    @Override
    public String toString() {
        return (allowed ? "allowed " : "refused ") + limits() + (degraded ? " without Redis" : "");
    }

    private record RateState(
            String policy, Rate rate, boolean violated, long remaining, Duration moreAfter, Duration resetAfter)
            implements Limit {}
}
