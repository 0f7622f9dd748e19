package dev.weir.internal.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy as an engine runs it, with everything worked out that need not be for each call. */
public final class CompiledPolicy {
    private static final int LONGEST_PLAN_NAME = 256;

    public final PolicyDefinition definition;
    public final String id;
    public final boolean shadow;
    public final boolean off;
    public final long cost;

    /** Zero if the policy starts no bans. */
    public final long banMicros;

    /** Whether a charge stays open until it is settled, so that one which is then refunded starts no ban. */
    public final boolean opensCharges;

    public final PolicyMetrics metrics;

    private final CompiledRate[] rates;
    private final Map<String, CompiledRate[]> plans = new HashMap<>();
    private final Warnings warnings;

    public CompiledPolicy(PolicyDefinition definition, PolicyMetrics metrics, Warnings warnings) {
        this.definition = definition;
        this.id = definition.id();
        this.shadow = definition.mode() == Policy.Mode.SHADOW;
        this.off = definition.mode() == Policy.Mode.OFF;
        this.cost = definition.cost();
        this.banMicros = shadow ? 0 : Durations.micros(definition.ban());
        this.opensCharges = banMicros > 0 && !definition.refundOn().isEmpty();
        this.metrics = metrics;
        this.warnings = warnings;
        this.rates = definition.compile(definition.rates());
        definition.plans().forEach((plan, written) -> plans.put(plan, definition.compile(written)));
    }

    public String name() {
        return definition.name();
    }

    /** The rates of a plan, or the policy's own. The array is shared, and never written to. */
    public CompiledRate[] ratesOf(@Nullable String plan) {
        if (plan == null || plans.isEmpty() || plan.length() > LONGEST_PLAN_NAME) {
            return rates;
        }
        CompiledRate[] found = plans.containsKey(plan) ? plans.get(plan) : plans.get(PlanNames.id(plan));
        if (found == null) {
            warnOfLookalike(plan);
        }
        return requireNonNullElse(found, rates);
    }

    private void warnOfLookalike(String plan) {
        for (String known : plans.keySet()) {
            if (Text.canonical(known).equals(Text.canonical(plan))) {
                warnings.add(
                        id + " plan " + known,
                        () -> "policy " + Text.quote(name()) + " has no plan " + Text.quote(plan)
                                + ", so its callers get the policy's own rate and not that of " + Text.quote(known)
                                + ". Give that plan a rate.");
            }
        }
    }

    /** The plan that has these rates; empty for the policy's own. */
    public String planOf(CompiledRate[] chosen) {
        return plans.entrySet().stream()
                .filter(plan -> Arrays.equals(plan.getValue(), chosen))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
    }

    /** The caller that code names with plain text. */
    public CallerId identify(String value) {
        KeyExpression key = definition.key();
        if (!key.canBe(value)) {
            warnOfUnusedKey(key.first().kind());
        }
        return key.identify(key.first(), value);
    }

    /** The caller that code names in full. */
    public CallerId identify(Key given) {
        KeyExpression key = definition.key();
        if (!key.canBe(given)) {
            warnOfUnusedKey(given.parts().stream().map(Map.Entry::getKey).collect(joining("+")));
        }
        return key.identify(given);
    }

    private void warnOfUnusedKey(String kinds) {
        warnings.add(
                id + " key",
                () -> "policy " + Text.quote(name()) + " counts by " + definition.key() + ", and was given a key of "
                        + Text.quote(kinds) + ". No request can have that key, so what is spent, reset or banned"
                        + " under it affects no request. Name each part, as in Key.of(\"user\", name).and(\"ip\", address).");
    }

    /** Between them they name all the state that a caller can have under this policy. */
    public CompiledRate[] ratesOfAllPlans() {
        return Stream.concat(Stream.<CompiledRate[]>of(rates), plans.values().stream())
                .flatMap(Stream::of)
                .toArray(CompiledRate[]::new);
    }

    /** The setting, except that a shadow policy never refuses. */
    public Policy.OnStoreFailure onStoreFailure() {
        Policy.OnStoreFailure chosen = definition.onStoreFailure();
        return shadow && chosen == Policy.OnStoreFailure.DENY ? Policy.OnStoreFailure.LOCAL : chosen;
    }
}
