package dev.weir;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says in full who is calling, so that code reaches the counters of the filter and the annotation. Immutable.
 *
 * <pre>{@code
 * limiter.tryAcquire("api", Key.of("user", "alice").and("ip", "203.0.113.7").withPlan("pro"));
 * }</pre>
 */
public final class Key {
    private static final Key GLOBAL = of("global", "");

    private final List<Map.Entry<String, String>> parts;
    private final @Nullable String plan;
    private final @Nullable String rates;

    private Key(List<Map.Entry<String, String>> parts, @Nullable String plan, @Nullable String rates) {
        this.rates = rates;
        this.parts = parts;
        this.plan = plan;
    }

    /**
     * Names a caller.
     *
     * @param kind a key source, such as {@code user}, {@code ip} or {@code header:X-Api-Key}
     * @param value what that source gives for the caller
     * @return the key
     */
    public static Key of(String kind, String value) {
        return new Key(List.of(Map.entry(kind, value)), null, null);
    }

    /** {@return the one key that all callers share} */
    public static Key global() {
        return GLOBAL;
    }

    /**
     * Joins another part, as {@code +} does in a key expression.
     *
     * @param kind the part's key source
     * @param value the part's value
     * @return the joined key
     */
    public Key and(String kind, String value) {
        return and(of(kind, value));
    }

    /**
     * Joins another key's parts, and keeps this key's plan and rates.
     *
     * @param other the parts to add
     * @return the joined key
     */
    public Key and(Key other) {
        return new Key(Stream.concat(parts.stream(), other.parts.stream()).toList(), plan, rates);
    }

    /**
     * Chooses the plan whose rates apply. Usage belongs to the caller, so a new plan brings no fresh budget.
     *
     * @param name the plan; one that the policy does not know gets the policy's own rate
     * @return this key with that plan
     */
    public Key withPlan(String name) {
        return new Key(parts, requireNonNull(name), rates);
    }

    /**
     * Gives the caller rates of its own, which beat those of its plan. It keeps what it has used in each period that
     * stays.
     *
     * @param own as in settings, such as {@code 10/s, 50000/month}; text that cannot be read gives a warning and is
     *     ignored
     * @return this key with those rates
     */
    public Key withRates(String own) {
        return new Key(parts, plan, requireNonNull(own));
    }

    /** {@return the caller's own rates, if it was given any} */
    public Optional<String> rates() {
        return Optional.ofNullable(rates);
    }

    /** {@return each part's kind and value} */
    public List<Map.Entry<String, String>> parts() {
        return parts;
    }

    /** {@return the plan, if one was chosen} */
    public Optional<String> plan() {
        return Optional.ofNullable(plan);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key that
                && parts.equals(that.parts)
                && Objects.equals(plan, that.plan)
                && Objects.equals(rates, that.rates);
    }

    @Override
    public int hashCode() {
        return Objects.hash(parts, plan, rates);
    }

    /** {@return the kinds alone, because a value may be a secret} */
    @Override
    public String toString() {
        return parts.stream().map(Map.Entry::getKey).collect(joining("+", "Key[", "]"));
    }
}
