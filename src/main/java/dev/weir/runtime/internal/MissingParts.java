package dev.weir.runtime.internal;

import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Errors in settings that need a part which this application does not have. */
record MissingParts(Engine engine, boolean lacksLastingStore, boolean hasClaims) {
    List<String> in(Settings settings) {
        List<String> errors = lacksLastingStore ? withoutLastingStore(settings) : new ArrayList<>();
        for (PolicySettings policy : settings.policiesInForce()) {
            String subject = "policy " + Text.quote(policy.definition().name());
            if (policy.stage() == Stage.REST
                    && !policy.paths().isEmpty()
                    && !Resources.hasClass("jakarta.ws.rs.core.Feature")) {
                errors.add(
                        subject
                                + " limits no path, because it has stage=rest and this application has no Jakarta REST. Remove its stage.");
            }
            if (!hasClaims
                    && Stream.of(
                                    policy.definition().key(),
                                    policy.callers().plan(),
                                    policy.callers().limitsFrom())
                            .anyMatch(key -> key != null && key.alwaysNeeds(KeySource.CLAIM))) {
                errors.add(subject
                        + " reads a claim, and this application has neither MicroProfile JWT nor Spring Security's OAuth 2."
                        + " Have your own filter put the value in a request attribute, and read that.");
            }
            if (!policy.definition().notifyAt().isEmpty() && !engine.hasListeners()) {
                errors.add(subject
                        + " has notify-at, and there is no RateLimitListener to tell. Add one that has onThreshold.");
            }
        }
        return errors;
    }

    /** A quota that every deployment hands out anew is no quota, and a bill from it is wrong. */
    private static List<String> withoutLastingStore(Settings settings) {
        List<String> errors = new ArrayList<>();
        for (PolicySettings policy : settings.policiesInForce()) {
            PolicyDefinition definition = policy.definition();
            Stream.concat(Stream.of(definition.rates()), definition.plans().values().stream())
                    .flatMap(List::stream)
                    .filter(rate -> rate.period().compareTo(Duration.ofDays(1)) > 0)
                    .map(rate -> "the rate " + rate)
                    .findFirst()
                    .or(() -> Optional.of("keep-usage")
                            .filter(unused -> !definition.keepUsage().isZero()))
                    .ifPresent(reason -> errors.add("policy " + Text.quote(definition.name()) + " has " + reason
                            + ", and a restart would forget all usage. Set ratelimit.jdbc.url, ratelimit.jdbc.data-source or"
                            + " ratelimit.redis.url, or accept that with ratelimit.store=memory."));
        }
        return errors;
    }
}
