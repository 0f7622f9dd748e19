package dev.weir.admin.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.Allowance;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Weir's state in the shapes that the JSON API documents. */
final class AdminViews {
    private AdminViews() {}

    static Map<String, @Nullable Object> store(StoreHealth health) {
        Throwable failure = health.failure();
        long calls = health.calls();
        return Json.object(
                "kind",
                health.kind,
                "up",
                failure == null,
                "failure",
                failure == null ? null : failure.getMessage(),
                "outages",
                health.outages(),
                "degradedDecisions",
                health.degraded.sum(),
                "meanLatencyMillis",
                calls == 0 ? null : health.callSeconds() * 1000 / (double) calls);
    }

    static Map<String, @Nullable Object> policy(PolicySettings settings, ActiveSettings active) {
        PolicyDefinition definition = settings.definition();
        Map<String, String> plans = new TreeMap<>();
        definition.plans().forEach((plan, rates) -> plans.put(plan, RateSyntax.format(rates)));

        Map<String, @Nullable Object> others = new TreeMap<>();
        active.overrides.forEach((target, other) -> {
            if (target.startsWith(definition.id() + ".")) {
                others.put(target.substring(definition.id().length() + 1), override(other));
            }
        });
        LiveOverride override = active.overrides.get(definition.id());
        return Json.object(
                "name",
                definition.name(),
                "rate",
                RateSyntax.format(definition.rates()),
                "maxConcurrent",
                definition.concurrency().slots() == Allowance.ANY_NUMBER
                        ? null
                        : definition.concurrency().slots(),
                "origin",
                settings.origin(),
                "plans",
                plans,
                "maxConcurrentOfPlans",
                new TreeMap<>(definition.concurrency().byPlan()),
                "mode",
                Text.word(definition.mode()),
                "algorithm",
                Text.word(definition.algorithm()),
                "key",
                definition.key(),
                "paths",
                settings.paths().stream().map(PathPattern::text).toList(),
                "onStoreFailure",
                Text.word(active.rule(definition.id()).policy.onStoreFailure()),
                "keepsUsage",
                !definition.keepUsage().isZero(),
                "override",
                override(override),
                "otherOverrides",
                others);
    }

    static Object byOutcome(ToLongFunction<PolicyMetrics.Outcome> count) {
        Map<String, Long> counts = new LinkedHashMap<>();
        Stream.of(PolicyMetrics.Outcome.values())
                .forEach(outcome -> counts.put(outcome.label(), count.applyAsLong(outcome)));
        return counts;
    }

    /** The decisions in each step, oldest first, for one policy or with "" for all. */
    static Map<String, @Nullable Object> series(Duration step, int most, Collection<Tally> steps, String policyId) {
        Map<String, @Nullable Object> series = Json.object("steps", most, "stepSeconds", step.toSeconds());
        for (PolicyMetrics.Outcome outcome : PolicyMetrics.Outcome.values()) {
            series.put(
                    outcome.label(),
                    steps.stream().map(tally -> tally.count(policyId, outcome)).toList());
        }
        return series;
    }

    static @Nullable Object override(@Nullable LiveOverride override) {
        return override == null
                ? null
                : Json.object(
                        "rate",
                        override.rate(),
                        "mode",
                        override.mode(),
                        "by",
                        override.author(),
                        "until",
                        override.untilMillis() == 0 ? null : Instant.ofEpochMilli(override.untilMillis()));
    }

    static Map<String, @Nullable Object> who(CompiledPolicy policy, CallerId caller) {
        return Json.object("policy", policy.name(), "id", caller, "caller", caller.display());
    }

    static long seconds(long micros) {
        return Durations.secondsUp(Durations.ofMicros(micros));
    }
}
