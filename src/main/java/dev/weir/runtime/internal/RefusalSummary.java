package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that INFO says of refusals: a line a minute, so that a flood cannot fill a disk. */
final class RefusalSummary {
    private static final int MOST_POLICIES_NAMED = 20;

    private final Map<String, Long> reported = new HashMap<>();

    void log(List<CompiledPolicy> policies) {
        List<String> counts = new ArrayList<>();
        for (CompiledPolicy policy : policies) {
            long total = policy.metrics.total(PolicyMetrics.Outcome.REFUSED)
                    + policy.metrics.total(PolicyMetrics.Outcome.SHADOW_REFUSED);
            long fresh = total - requireNonNullElse(reported.put(policy.id, total), 0L);
            if (fresh > 0 && counts.size() < MOST_POLICIES_NAMED) {
                counts.add(policy.name() + " " + fresh + (policy.shadow ? " (shadow)" : ""));
            }
        }
        if (!counts.isEmpty()) {
            LOG.log(Level.INFO, "Calls refused in the last minute: " + String.join(", ", counts));
        }
    }
}
