package dev.weir.config.internal;

import dev.weir.Algorithm;
import dev.weir.internal.support.Text;
import java.util.List;

/**
 * What one {@code @RateLimited} says of its policy. A blank member says nothing.
 *
 * @param configNames the names that its settings may stand under, the most exact first
 * @param label what callers are told
 * @param named whether the annotation names the policy; if not, it may fall back on {@code default-rate}
 * @param where the annotated method, for messages
 * @param onClient whether it stands on the interface of a client for another service
 * @param faults what is wrong with the annotation itself
 */
public record AnnotatedPolicy(
        String name,
        List<String> configNames,
        String label,
        boolean named,
        String rate,
        String key,
        Algorithm algorithm,
        String message,
        String maxConcurrent,
        String settleFrom,
        String where,
        boolean onClient,
        List<String> faults) {

    /** For a policy whose annotation cannot be seen, so that its other settings can be checked. */
    static AnnotatedPolicy standIn(String name) {
        return new AnnotatedPolicy(
                name, List.of(name), name, true, "unlimited", "", Algorithm.AUTO, "", "", "", name, false, List.of());
    }

    public String id() {
        return Text.canonical(name);
    }
}
