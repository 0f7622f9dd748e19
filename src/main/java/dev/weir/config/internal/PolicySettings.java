package dev.weir.config.internal;

import dev.weir.caller.internal.Exemptions;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy with the settings that only the adapters need.
 *
 * @param origin where its rate came from
 */
public record PolicySettings(
        PolicyDefinition definition,
        @Nullable KeyExpression plan,
        Exemptions exemptions,
        List<PathPattern> paths,
        List<PathPattern> excludedPaths,
        String origin) {

    public Stream<KeyTerm> terms() {
        return Stream.concat(definition.key().terms(), plan == null ? Stream.empty() : plan.terms());
    }
}
