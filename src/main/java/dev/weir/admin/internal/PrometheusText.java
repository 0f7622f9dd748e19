package dev.weir.admin.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.StoreHealth;
import java.math.BigDecimal;
import java.util.List;

/** This node's figures in Prometheus's text format. A caller is never a label. */
final class PrometheusText {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final StringBuilder out = new StringBuilder();

    private PrometheusText() {}

    static String of(Engine engine) {
        PrometheusText text = new PrometheusText();
        text.decisions(engine.policies());
        text.store(engine.backend().health());
        return text.out.toString();
    }

    private void decisions(List<CompiledPolicy> policies) {
        String name = family("ratelimit_decisions_total", "counter", "Calls decided, by policy and outcome.");
        for (CompiledPolicy policy : policies) {
            String escaped = policy.name().replace("\\", "\\\\").replace("\"", "\\\"");
            for (PolicyMetrics.Outcome outcome : PolicyMetrics.Outcome.values()) {
                sample(
                        name + "{policy=\"" + escaped + "\",outcome=\"" + outcome.label() + "\"}",
                        policy.metrics.of(outcome).sum());
            }
        }
    }

    private void store(StoreHealth health) {
        sample(
                family("ratelimit_store_up", "gauge", "Whether the store answers.") + "{store=\"" + health.kind + "\"}",
                health.isUp() ? 1 : 0);
        sample(
                family("ratelimit_store_outages_total", "counter", "Times that the store stopped answering."),
                health.outages());
        sample(
                family("ratelimit_degraded_decisions_total", "counter", "Calls decided without the store."),
                health.degraded.sum());
        sample(
                family(
                        "ratelimit_dropped_callers_total",
                        "counter",
                        "Callers whose usage was dropped for want of memory."),
                health.droppedCallers.sum());
        String latency = family(
                "ratelimit_store_latency_seconds", "histogram", "Round trips to Redis; one may carry many decisions.");
        long[] calls = health.callsByLatency();
        long total = 0;
        for (int i = 0; i < calls.length; i++) {
            total += calls[i];
            String bound = i == calls.length - 1
                    ? "+Inf"
                    : BigDecimal.valueOf(StoreHealth.LATENCY_BOUNDS.get(i), 6)
                            .stripTrailingZeros()
                            .toPlainString();
            sample(latency + "_bucket{le=\"" + bound + "\"}", total);
        }
        sample(latency + "_sum", health.callSeconds());
        sample(latency + "_count", total);
    }

    private String family(String name, String type, String help) {
        out.append("# HELP ")
                .append(name)
                .append(' ')
                .append(help)
                .append("\n# TYPE ")
                .append(name)
                .append(' ')
                .append(type)
                .append('\n');
        return name;
    }

    private void sample(String series, Number value) {
        out.append(series).append(' ').append(value).append('\n');
    }
}
