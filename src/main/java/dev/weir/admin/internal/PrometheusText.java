package dev.weir.admin.internal;

import dev.weir.internal.engine.Engine;
import dev.weir.internal.store.StoreHealth;
import dev.weir.runtime.internal.Weir;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** This node's figures in Prometheus's text format. A caller is never a label. */
final class PrometheusText {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final StringBuilder out = new StringBuilder();
    private final Set<String> described = new HashSet<>();

    private PrometheusText() {}

    static String of(Weir weir) {
        Engine engine = weir.engine;
        PrometheusText text = new PrometheusText();
        // The format wants a family's samples together.
        engine.policies().stream()
                .flatMap(policy -> MetricList.of(policy).stream())
                .sorted(Comparator.comparing(series -> series.family().name()))
                .forEach(text::series);
        MetricList.of(engine.backend().health()).forEach(text::series);
        MetricList.ofOverload(weir).forEach(text::series);
        text.latency(engine.backend().health());
        return text.out.toString();
    }

    private void series(MetricList.Series series) {
        boolean counter = series.family().isCounter();
        String name = describe(series.family(), counter ? "_total" : "", counter ? "counter" : "gauge");
        sample(name, series.labels(), series.value().getAsLong());
    }

    private void latency(StoreHealth health) {
        String name = describe(MetricList.LATENCY, "_seconds", "histogram");
        long[] calls = health.callsByLatency();
        long total = 0;
        for (int i = 0; i < calls.length; i++) {
            total += calls[i];
            String bound = i == calls.length - 1
                    ? "+Inf"
                    : BigDecimal.valueOf(StoreHealth.LATENCY_BOUNDS.get(i), 6)
                            .stripTrailingZeros()
                            .toPlainString();
            sample(name + "_bucket", List.of("le", bound), total);
        }
        sample(name + "_sum", List.of(), health.callSeconds());
        sample(name + "_count", List.of(), total);
    }

    /** Writes a family's help and type ahead of its first sample, and returns its name. */
    private String describe(MetricList.Family family, String suffix, String type) {
        String name = family.name().replace('.', '_') + suffix;
        if (described.add(name)) {
            out.append("# HELP " + name + " " + family.help() + "\n# TYPE " + name + " " + type + "\n");
        }
        return name;
    }

    private void sample(String name, List<String> labels, Number value) {
        StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < labels.size(); i += 2) {
            pairs.add(labels.get(i) + "=\""
                    + labels.get(i + 1).replace("\\", "\\\\").replace("\"", "\\\"") + "\"");
        }
        out.append(name).append(pairs).append(' ').append(value).append('\n');
    }
}
