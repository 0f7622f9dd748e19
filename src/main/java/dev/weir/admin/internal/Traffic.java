package dev.weir.admin.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.support.Json;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The last few minutes of each policy's totals on this node, for the charts. */
final class Traffic {
    static final Duration STEP = Duration.ofSeconds(1);

    private static final int STEPS = 180;

    private record Totals(long allowed, long refused) {}

    private final Deque<Map<String, Totals>> samples = new ArrayDeque<>();

    synchronized void sample(List<CompiledPolicy> policies) {
        Map<String, Totals> totals = new HashMap<>();
        for (CompiledPolicy policy : policies) {
            totals.put(
                    policy.id,
                    new Totals(
                            policy.metrics.of(PolicyMetrics.Outcome.ALLOWED).sum(),
                            policy.metrics.of(PolicyMetrics.Outcome.REFUSED).sum()
                                    + policy.metrics
                                            .of(PolicyMetrics.Outcome.SHADOW_REFUSED)
                                            .sum()));
        }
        if (samples.size() > STEPS) {
            samples.removeFirst();
        }
        samples.addLast(totals);
    }

    /** Decisions in each step, oldest first, for one policy or with "" for all. */
    synchronized Map<String, @Nullable Object> series(String policyId) {
        return Json.object(
                "steps",
                STEPS,
                "allowed",
                steps(policyId, Totals::allowed),
                "refused",
                steps(policyId, Totals::refused));
    }

    private List<Long> steps(String policyId, ToLongFunction<Totals> part) {
        long[] sums = samples.stream()
                .mapToLong(sample -> sample.entrySet().stream()
                        .filter(policy -> policyId.isEmpty() || policy.getKey().equals(policyId))
                        .mapToLong(policy -> part.applyAsLong(policy.getValue()))
                        .sum())
                .toArray();
        return IntStream.range(1, sums.length)
                .mapToObj(i -> Math.max(0, sums[i] - sums[i - 1]))
                .toList();
    }
}
