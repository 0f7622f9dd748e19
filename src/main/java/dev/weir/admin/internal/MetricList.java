package dev.weir.admin.internal;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.StoreHealth;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The names, labels and meanings of Weir's metrics, from which Prometheus's text and Micrometer's meters are both made.
 */
final class MetricList {
    static final Family DECISIONS = new Family("ratelimit.decisions", true, "Calls decided, by policy and outcome.");
    static final Family LATENCY = new Family(
            "ratelimit.store.latency", false, "Round trips to Redis, failed ones too; one may carry many decisions.");

    /** {@code name} is as Micrometer spells it. What is no counter is a gauge, except for {@link #LATENCY}. */
    record Family(String name, boolean isCounter, String help) {}

    /** One figure. {@code labels} are names and values in turn. */
    record Series(Family family, List<String> labels, LongSupplier value) {}

    private MetricList() {}

    static List<Series> of(CompiledPolicy policy) {
        return Stream.of(PolicyMetrics.Outcome.values())
                .map(outcome -> new Series(
                        DECISIONS,
                        List.of("policy", policy.name(), "outcome", outcome.label()),
                        policy.metrics.of(outcome)::sum))
                .toList();
    }

    static List<Series> of(StoreHealth health) {
        return List.of(
                new Series(
                        new Family("ratelimit.store.up", false, "Whether the store answers."),
                        List.of("store", health.kind),
                        () -> health.isUp() ? 1 : 0),
                counter("ratelimit.store.outages", "Times that the store stopped answering.", health::outages),
                counter("ratelimit.degraded.decisions", "Calls decided without the store.", health.degraded::sum),
                counter(
                        "ratelimit.dropped.callers",
                        "Callers whose usage was dropped for want of memory.",
                        health.droppedCallers::sum));
    }

    private static Series counter(String name, String help, LongSupplier value) {
        return new Series(new Family(name, true, help), List.of(), value);
    }
}
