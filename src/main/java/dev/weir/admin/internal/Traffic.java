package dev.weir.admin.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** This node's decisions in each of the last seconds. */
final class Traffic {
    static final Duration STEP = Duration.ofSeconds(1);
    private static final int STEPS = 180;

    private final Deque<Tally> steps = new ArrayDeque<>();
    private Map<LongAdder, Long> sampled = new HashMap<>();

    /** Returns what was decided since the last sample. */
    synchronized Tally sample(List<CompiledPolicy> policies) {
        Tally latest = new Tally();
        Map<LongAdder, Long> totals = new HashMap<>();
        for (CompiledPolicy policy : policies) {
            for (PolicyMetrics.Outcome outcome : PolicyMetrics.Outcome.values()) {
                LongAdder counter = policy.metrics.of(outcome);
                long total = counter.sum();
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
