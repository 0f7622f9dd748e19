package dev.weir.admin.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.policy.Tally;
import dev.weir.internal.store.Claim;
import dev.weir.internal.store.Outcome;
import dev.weir.internal.store.Reading;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.Verdict;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Json;
import dev.weir.internal.support.Text;
import dev.weir.runtime.internal.Snapshot;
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

    static Map<String, @Nullable Object> policy(PolicySettings settings, Snapshot snapshot) {
        PolicyDefinition definition = settings.definition();
        Map<String, String> plans = new TreeMap<>();
        definition.plans().forEach((plan, rates) -> plans.put(plan, RateSyntax.format(rates)));
        Map<String, Long> decisions = new LinkedHashMap<>();
        Tally tally = snapshot.rule(definition.id()).policy.tally;
        Stream.of(Tally.Answer.values())
                .forEach(
                        answer -> decisions.put(answer.label(), tally.of(answer).sum()));
        LiveOverride override = snapshot.overrides.get(definition.id());
        return Json.object(
                "name",
                definition.name(),
                "rate",
                RateSyntax.format(definition.rates()),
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
                override == null
                        ? null
                        : Json.object(
                                "rate",
                                override.rate(),
                                "mode",
                                override.mode(),
                                "by",
                                override.author(),
                                "until",
                                override.untilMillis() == 0 ? null : Instant.ofEpochMilli(override.untilMillis())));
    }

    static Map<String, @Nullable Object> refused(TopRefused.Row row) {
        Map<String, @Nullable Object> view = who(row.claim());
        view.put("refusals", row.refusals());
        return view;
    }

    /** A look at one claim, shown as if the policy were enforced. */
    static Map<String, @Nullable Object> caller(Outcome look) {
        Verdict verdict = look.verdicts[0];
        Map<String, @Nullable Object> view = who(verdict.claim);
        view.putAll(Json.object(
                "refused",
                verdict.retry() > 0,
                "mode",
                Text.word(verdict.claim.policy.definition.mode()),
                "retryAfterSeconds",
                verdict.retry() == Reading.NEVER ? null : seconds(verdict.retry()),
                "bannedForSeconds",
                seconds(verdict.banMicros),
                "degraded",
                look.degraded(),
                "limits",
                Stream.of(verdict.readings)
                        .map(reading -> Json.object(
                                "rate",
                                reading.quota().rate,
                                "limit",
                                reading.quota().capacity,
                                "remaining",
                                reading.remaining(),
                                "resetAfterSeconds",
                                seconds(reading.reset())))
                        .toList()));
        return view;
    }

    private static Map<String, @Nullable Object> who(Claim claim) {
        return Json.object(
                "policy",
                claim.policy.name(),
                "id",
                claim.caller,
                "caller",
                claim.caller.display(),
                "plan",
                claim.policy.planOf(claim));
    }

    private static long seconds(long micros) {
        return Durations.secondsUp(Durations.ofMicros(micros));
    }
}
