package dev.weir.runtime.internal;

import dev.weir.caller.internal.ClaimReader;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Errors in settings that need a part which this application does not have. */
final class MissingParts {
    private MissingParts() {}

    static List<String> of(Settings settings, Engine engine) {
        List<String> errors = new ArrayList<>();
        for (PolicySettings policy : settings.policiesInForce()) {
            String subject = "policy " + Text.quote(policy.definition().name());
            if (policy.stage() == Stage.REST
                    && !policy.paths().isEmpty()
                    && !Resources.hasClass("jakarta.ws.rs.core.Feature")) {
                errors.add(
                        subject
                                + " limits no path, because it has stage=rest and this application has no Jakarta REST. Remove its stage.");
            }
            if (ClaimReader.ALL.isEmpty()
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
}
