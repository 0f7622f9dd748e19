package dev.weir.internal.policy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.weir.Algorithm;
import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.MicroClock;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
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

    /** Whether most charges will be refunded, so that a call which fits once they are may wait for that. */
    public final boolean expectsRefunds;

    /** Whether a charge stays open until it is settled, so that one which is then refunded locks nobody out. */
    public final boolean opensCharges;

    public final PolicyMetrics metrics;

    public final long maxHoldMicros;
    public final boolean keepsUsage;
    public final Notices notices;
    public final OwnRates ownRates;
    /** The operators' overrides for single callers. The engine owns the map. */
    public volatile Map<CallerId, LiveOverride> callerOverrides = Map.of();

    /** Whether it limits the application's own calls to someone else, whose answers may pause it. */
    public volatile boolean callsOut;

    private final KeyTerm firstTerm;
    private final boolean hasKeyOfParts;
    private final Allowance own;
    private final Map<String, Allowance> plans = new HashMap<>();
    private final Warnings warnings;

    public CompiledPolicy(PolicyDefinition definition, PolicyMetrics metrics, Warnings warnings) {
        this.definition = definition;
        this.id = definition.id();
        this.shadow = definition.mode() == Policy.Mode.SHADOW;
        this.off = definition.mode() == Policy.Mode.OFF;
        this.cost = definition.cost();
        this.banMicros = shadow ? 0 : Durations.micros(definition.ban());
        this.expectsRefunds = !shadow && definition.countsFailures();
        this.opensCharges =
                expectsRefunds || (banMicros > 0 && !definition.refundOn().isEmpty());
        this.firstTerm = definition.key().first();
        this.hasKeyOfParts = definition.key().alternatives().get(0).size() > 1;
        this.metrics = metrics;
        this.callsOut = !definition.urls().isEmpty();
        this.warnings = warnings;
        this.keepsUsage = !definition.keepUsage().isZero();
        // A limit that is only being tried must not alarm customers.
        this.notices = new Notices(shadow ? List.of() : definition.notifyAt());
        this.ownRates = new OwnRates(definition, warnings);
        Concurrency concurrency = definition.concurrency();
        this.maxHoldMicros = Durations.micros(concurrency.maxHold());
        this.own = new Allowance(definition.compile(definition.rates()), concurrency.slots());
        Stream.concat(definition.plans().keySet().stream(), concurrency.byPlan().keySet().stream())
                .forEach(plan -> plans.put(
                        plan,
                        new Allowance(
                                definition.compile(definition.plans().getOrDefault(plan, definition.rates())),
                                concurrency.byPlan().getOrDefault(plan, concurrency.slots()))));
    }

    public String name() {
        return definition.name();
    }

    /** What a plan allows, or else the policy itself. */
    public Allowance allowanceOf(@Nullable String plan) {
        if (plan == null) {
            return own;
        }
        Allowance found = plans.get(planNamed(plan));
        if (found == null && plan.length() <= LONGEST_PLAN_NAME) {
            warnOfLookalike(plan);
        }
        return requireNonNullElse(found, own);
    }

    /** The rates that beat those of a caller's plan: its override, or else {@code given}. Null if it has neither. */
    public CompiledRate @Nullable [] ratesOf(CallerId caller, @Nullable String given) {
        if (given != null && !ownRates.areGiven) {
            ownRates.areGiven = true;
        }
        LiveOverride override = overrideOf(caller);
        CompiledRate[] overridden = override == null ? null : ownRates.read(override.rate());
        return overridden != null ? overridden : ownRates.read(given);
    }

    public @Nullable LiveOverride overrideOf(CallerId caller) {
        LiveOverride override = callerOverrides.isEmpty() ? null : callerOverrides.get(caller);
        return override == null || override.hasEnded(System.currentTimeMillis()) ? null : override;
    }

    public LocalDate today(MicroClock clock) {
        return dayAt(clock, Duration.ZERO);
    }

    public LocalDate oldestKeptDay(MicroClock clock) {
        return dayAt(clock, definition.keepUsage());
    }

    private LocalDate dayAt(MicroClock clock, Duration ago) {
        return LocalDate.ofInstant(clock.instant().minus(ago), definition.zone());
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

    /** The id of the plan that a caller's text names; empty if the policy has no such plan. */
    public String planNamed(@Nullable String plan) {
        if (plan == null || plans.isEmpty() || plan.length() > LONGEST_PLAN_NAME) {
            return "";
        }
        String planId = plans.containsKey(plan) ? plan : PlanNames.id(plan);
        return plans.containsKey(planId) ? planId : "";
    }

    /** Whether a caller's rates can depend on what its request says. */
    public boolean ratesVary() {
        return !plans.isEmpty() || ownRates.areGiven;
    }

    /** The caller that code names with plain text. */
    public CallerId identify(String value) {
        KeyExpression key = definition.key();
        if (hasKeyOfParts && !key.canBe(value)) {
            warnOfUnusedKey(firstTerm.kind());
        }
        return key.identify(firstTerm, value);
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
        Stream<CompiledRate> ofPlans = Stream.concat(Stream.of(own), plans.values().stream())
                .flatMap(allowance -> Stream.of(allowance.rates()));
        return Stream.concat(ofPlans, ownRates.shapes()).toArray(CompiledRate[]::new);
    }

    /** The setting, except that a shadow policy never refuses. */
    public Policy.OnStoreFailure onStoreFailure() {
        Policy.OnStoreFailure chosen = definition.onStoreFailure();
        return shadow && chosen == Policy.OnStoreFailure.DENY ? Policy.OnStoreFailure.LOCAL : chosen;
    }

    public boolean canBePaused() {
        return callsOut && !shadow && !definition.maxPause().isZero() && definition.algorithm() != Algorithm.REDISSON;
    }
}
