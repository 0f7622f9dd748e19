package dev.weir.config.internal;

import dev.weir.caller.internal.CallerSettings;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.List;
import java.util.stream.Stream;

/**
 * A policy with the settings that only the adapters need.
 *
 * @param beforeSignIn whether it also counts the requests that are answered before they reach its stage
 * @param origin where its rate came from
 */
public record PolicySettings(
        PolicyDefinition definition,
        CallerSettings callers,
        List<PathPattern> paths,
        List<PathPattern> excludedPaths,
        Stage stage,
        boolean beforeSignIn,
        String origin) {

    public Stream<KeyTerm> terms() {
        return Stream.concat(definition.key().terms(), callers.terms());
    }
}
