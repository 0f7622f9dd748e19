package dev.weir.admin.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This node's decisions in each of the last seconds. */
final class Traffic {
    static final Duration STEP = Duration.ofSeconds(1);
    private static final int STEPS = 180;

    private record Series(PolicyMetrics metrics, PolicyMetrics.Outcome outcome) {}

    private final Deque<Tally> steps = new ArrayDeque<>();
    private Map<Series, Long> sampled = new HashMap<>();

    /** Returns what was decided since the last sample. */
    synchronized Tally sample(List<CompiledPolicy> policies) {
        Tally latest = new Tally();
        Map<Series, Long> totals = new HashMap<>();
        for (CompiledPolicy policy : policies) {
            for (PolicyMetrics.Outcome outcome : PolicyMetrics.Outcome.values()) {
                Series counter = new Series(policy.metrics, outcome);
                long total = policy.metrics.total(outcome);
                totals.put(counter, total);
                latest.add(policy.id, outcome, total - sampled.getOrDefault(counter, 0L));
            }
        }
        sampled = totals;
        if (steps.size() == STEPS) {
            steps.removeFirst();
        }
        steps.addLast(new Tally().add(latest));
        return latest;
    }

    /** For one policy, or with "" for all. */
    synchronized Map<String, @Nullable Object> series(String policyId) {
        return AdminViews.series(STEP, STEPS, steps, policyId);
    }
}
