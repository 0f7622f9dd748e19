package dev.weir;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a decision says, without its ties to the engine, so that it can be serialized. It cannot be refunded. */
record DecisionCopy(
        boolean allowed,
        long cost,
        long remaining,
        @Nullable Duration retry,
        Duration resetAfter,
        boolean degraded,
        boolean banned,
        List<String> violatedPolicies,
        @Nullable String text,
        List<Limit> limits)
        implements Decision, Serializable {
    private record LimitCopy(
            String policy,
            String rateText,
            boolean violated,
            long used,
            long remaining,
            Duration moreAfter,
            Duration resetAfter)
            implements Limit, Serializable {
        static Limit of(Limit of) {
            return new LimitCopy(
                    of.policy(),
                    of.rate().toString(),
                    of.violated(),
                    of.used(),
                    of.remaining(),
                    of.moreAfter(),
                    of.resetAfter());
        }

        @Override
        public Rate rate() {
            return Rate.parse(rateText);
        }
    }

    static DecisionCopy of(Decision of) {
        return new DecisionCopy(
                of.allowed(),
                of.cost(),
                of.remaining(),
                of.retryAfter().orElse(null),
                of.resetAfter(),
                of.degraded(),
                of.banned(),
                List.copyOf(of.violatedPolicies()),
                of.message().orElse(null),
                of.limits().stream().map(LimitCopy::of).toList());
    }

    @Override
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retry);
    }

    @Override
    public Optional<String> message() {
        return Optional.ofNullable(text);
    }
}
