package dev.weir;

import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.policy.Concurrency;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyDraft;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.policy.Statuses;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A named limit: who is counted, at which rates, and what happens past them. Immutable.
 *
 * <pre>{@code
 * Policy api = Policy.named("api").rate("5/s burst 20, 10000/month").plan("pro", "50/s burst 200").build();
 * }</pre>
 */
public final class Policy {
    /** What a policy does with a call that does not fit. */
    public enum Mode {
        /** Refuses it. */
        ENFORCE,
        /** Reports it and lets it pass. */
        SHADOW,
        /** Counts nothing. */
        OFF
    }

    /** What a policy does while Redis does not answer. */
    public enum OnStoreFailure {
        /** Each node counts alone. */
        LOCAL,
        /** Everything passes. */
        ALLOW,
        /** Calls fail with {@link RateLimiterUnavailableException}. */
        DENY
    }

    private final PolicyDefinition definition;

    private Policy(PolicyDefinition definition) {
        this.definition = definition;
    }

    /**
     * Starts a policy.
     *
     * @param name its name; names are compared ignoring case and punctuation
     * @return a builder, which needs at least a rate
     */
    public static Builder named(String name) {
        return new Builder(new PolicyDraft(name));
    }

    /** {@return the name} */
    public String name() {
        return definition.name();
    }

    /** {@return the rates of a caller without a known plan; none if unlimited} */
    public List<Rate> rates() {
        return definition.rates();
    }

    /** {@return the algorithm as it was named} */
    public Algorithm algorithm() {
        return definition.algorithm();
    }

    /** {@return the mode} */
    public Mode mode() {
        return definition.mode();
    }

    /**
     * {@return what the engine runs; not part of the public API}
     *
     * @hidden
     */
    public PolicyDefinition definition() {
        return definition;
    }

    /**
     * Wraps a definition that was read from settings; not part of the public API.
     *
     * @param definition what the engine runs
     * @return the policy
     * @hidden
     */
    public static Policy of(PolicyDefinition definition) {
        return new Policy(definition);
    }

    @Override
    public String toString() {
        return name() + ": " + RateSyntax.format(rates());
    }

    /**
     * Collects a policy's settings. Each method means what the setting of the same name means, and throws
     * {@link IllegalArgumentException} for a value that the setting would not take. Not thread-safe.
     */
    public static final class Builder {
        private final PolicyDraft draft;

        private Builder(PolicyDraft draft) {
            this.draft = draft;
        }

        /**
         * {@return this builder, limiting the outgoing requests of a client that {@link RateLimiter#limit} has wrapped}
         *
         * @param patterns such as {@code https://api.partner.example/v1/*}, with commas between them
         */
        public Builder urls(String patterns) {
            draft.urls(patterns);
            return this;
        }

        /**
         * {@return this builder, with the longest that an answer may pause its outgoing requests}
         *
         * @param longest five minutes by default; zero ignores answers
         */
        public Builder maxPause(Duration longest) {
            draft.maxPause(longest);
            return this;
        }

        /**
         * {@return this builder, with these rates}
         *
         * @param rates such as {@code 100/min}, {@code 20/s burst 50, 1000/h} or {@code unlimited}
         */
        public Builder rate(String rates) {
            draft.rates(RateSyntax.parse(rates));
            return this;
        }

        /**
         * {@return this builder, with these rates}
         *
         * @param first a rate
         * @param more up to seven others; a call must fit them all
         */
        public Builder rate(Rate first, Rate... more) {
            draft.rates(Stream.concat(Stream.of(first), Stream.of(more)).toList());
            return this;
        }

        /**
         * {@return this builder, with rates for the callers on a plan}
         *
         * @param name the plan, as given to {@link Key#withPlan}
         * @param rates as for {@link #rate(String)}
         */
        public Builder plan(String name, String rates) {
            draft.plan(name, RateSyntax.parse(rates));
            return this;
        }

        /**
         * {@return this builder, with an algorithm}
         *
         * @param algorithm by default {@link Algorithm#AUTO}
         */
        public Builder algorithm(Algorithm algorithm) {
            draft.algorithm(algorithm);
            return this;
        }

        /**
         * {@return this builder, with the zone of its calendar rates}
         *
         * @param zone by default UTC
         */
        public Builder zone(ZoneId zone) {
            draft.zone(zone);
            return this;
        }

        /**
         * {@return this builder, with a key expression}
         * Name one to share counters with a web application. Without one, a {@code String} key is taken as it is.
         *
         * @param expression such as {@code user} or {@code lower(param:username)}
         */
        public Builder key(String expression) {
            draft.key(new KeyParser(Map.of(), name -> true, IpAddress.DEFAULT_IPV6_PREFIX).parse(expression));
            return this;
        }

        /**
         * {@return this builder, with the cost of a call that names none}
         *
         * @param permits by default 1
         */
        public Builder cost(long permits) {
            draft.cost(permits);
            return this;
        }

        /**
         * {@return this builder, with a mode}
         *
         * @param mode by default {@link Mode#ENFORCE}
         */
        public Builder mode(Mode mode) {
            draft.mode(mode);
            return this;
        }

        /**
         * {@return this builder, with what to tell a refused caller}
         *
         * @param text in any language
         */
        public Builder message(String text) {
            draft.message(text);
            return this;
        }

        /**
         * {@return this builder, with the statuses that {@link RateLimiter#settle} refunds}
         *
         * @param statuses such as {@code 2xx, 304}
         */
        public Builder refundOn(String statuses) {
            draft.refundOn(Statuses.parse(statuses));
            return this;
        }

        /**
         * {@return this builder, with how long a caller who runs into the limit stays refused}
         *
         * @param length by default zero: no ban
         */
        public Builder ban(Duration length) {
            draft.ban(length);
            return this;
        }

        /**
         * {@return this builder, with how long {@link RateLimiter#acquire(String, String)} may wait}
         *
         * @param longest zero for no waiting
         */
        public Builder maxWait(Duration longest) {
            draft.maxWait(longest);
            return this;
        }

        /**
         * {@return this builder, with how many calls may wait at once}
         *
         * @param calls if only {@link #maxWait} is set, 16 threads and any number of asynchronous calls
         */
        public Builder maxWaiting(int calls) {
            draft.maxWaiting(calls);
            return this;
        }

        /**
         * {@return this builder, with how many calls of one caller may be in progress} A rate is then optional. Each
         * admitted decision must be {@linkplain RateLimiter#release released}, or keeps its slot for an hour.
         *
         * @param calls from 0 to 10,000
         */
        public Builder maxConcurrent(int calls) {
            draft.slots(Concurrency.checked(calls));
            return this;
        }

        /**
         * {@return this builder, with what to do while Redis does not answer}
         *
         * @param choice by default {@link OnStoreFailure#LOCAL}
         */
        public Builder onStoreFailure(OnStoreFailure choice) {
            draft.onStoreFailure(choice);
            return this;
        }

        /**
         * {@return the policy}
         *
         * @throws IllegalArgumentException if it has no rate, or its settings do not go together
         */
        public Policy build() {
            return new Policy(draft.build());
        }
    }
}
