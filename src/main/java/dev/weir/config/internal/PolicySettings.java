package dev.weir.config.internal;

import dev.weir.caller.internal.CallerSettings;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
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

        List<PathPattern> excludedPaths,
        Stage stage,
        boolean beforeSignIn,
        String origin) {
    public List<PathPattern> paths() {
        return callers.routes().paths();
    }

    /** How a message about one of its paths begins. */
    public String about(PathPattern path) {
        return "the path " + Text.quote(path.text()) + " of policy " + Text.quote(definition.name());
    }

    public Stream<KeyTerm> terms() {
        return Stream.concat(definition.key().terms(), callers.terms());
    }
}
