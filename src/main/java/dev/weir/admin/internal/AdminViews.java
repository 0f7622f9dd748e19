package dev.weir.admin.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.Allowance;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.store.CallResult;
import dev.weir.internal.store.PermitRequest;
import dev.weir.internal.store.PolicyResult;
import dev.weir.internal.store.RateResult;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.ActiveSettings;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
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
        Map<String, Long> decisions = new LinkedHashMap<>();
        PolicyMetrics metrics = active.rule(definition.id()).policy.metrics;
        Stream.of(PolicyMetrics.Outcome.values())
                .forEach(outcome ->
                        decisions.put(outcome.label(), metrics.of(outcome).sum()));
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
                "mode",
                Text.word(definition.mode()),
                "algorithm",
                Text.word(definition.algorithm()),
                "key",
                definition.key(),
                "paths",
                settings.paths().stream().map(PathPattern::text).toList(),
                "decisions",
                decisions,
                "override",
                override(override));
    }

    private static @Nullable Object override(@Nullable LiveOverride override) {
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

    static Map<String, @Nullable Object> refused(TopRefused.Row row) {
        Map<String, @Nullable Object> view = who(row.permitRequest());
        view.put("refusals", row.refusals());
        return view;
    }

    /** A look at one request for permits, shown as if the policy were enforced. */
    static Map<String, @Nullable Object> caller(CallResult look) {
        PolicyResult policyResult = look.policyResults[0];
        Map<String, @Nullable Object> view = who(policyResult.permitRequest);
        view.putAll(Json.object(
                "refused",
                policyResult.retryMicros() > 0,
                "mode",
                Text.word(policyResult.permitRequest.policy.definition.mode()),
                "retryAfterSeconds",
                policyResult.retryMicros() == RateResult.NEVER ? null : seconds(policyResult.retryMicros()),
                "bannedForSeconds",
                seconds(policyResult.banMicros),
                "degraded",
                look.degraded(),
                "override",
                override(policyResult.permitRequest.policy.overrideOf(policyResult.permitRequest.caller)),
                "limits",
                Stream.of(policyResult.rateResults)
                        .map(rateResult -> Json.object(
                                "rate",
                                rateResult.rate().written,
                                "limit",
                                rateResult.rate().capacity,
                                "used",
                                rateResult.used(),
                                "remaining",
                                rateResult.remaining(),
                                "resetAfterSeconds",
                                seconds(rateResult.resetMicros())))
                        .toList()));
        return view;
    }

    private static Map<String, @Nullable Object> who(PermitRequest permitRequest) {
        return Json.object(
                "policy",
                permitRequest.policy.name(),
                "id",
                permitRequest.caller,
                "caller",
                permitRequest.caller.display(),
                "plan",
                permitRequest.plan());
    }

    private static long seconds(long micros) {
        return Durations.secondsUp(Durations.ofMicros(micros));
    }
}
