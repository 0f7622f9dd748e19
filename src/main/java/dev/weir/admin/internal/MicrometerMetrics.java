package dev.weir.admin.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.internal.policy.PolicyMetrics;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.ThrottledLog;
import dev.weir.runtime.internal.Weir;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Timer;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Meters that read Weir's own counts, in the application's registry bean or else the global one. */
final class MicrometerMetrics {
    private static final Duration NEW_POLICIES_EVERY = Duration.ofSeconds(5);

    private final MeterRegistry registry;
    private final List<Meter> meters = new ArrayList<>();
    private final Map<PolicyMetrics, List<Meter>> byPolicy = new HashMap<>();

    private MicrometerMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Returns the undoing. */
    static Runnable register(Weir weir) {
        MicrometerMetrics metrics =
                new MicrometerMetrics(weir.components.one(MeterRegistry.class).orElse(Metrics.globalRegistry));
        metrics.addStore(weir.engine.backend().health());
        MetricList.ofOverload(weir).forEach(series -> metrics.meters.add(metrics.register(series)));
        metrics.follow(weir.engine.policies());
        weir.every(NEW_POLICIES_EVERY, () -> metrics.follow(weir.engine.policies()));
        return metrics::removeAll;
    }

    private void addStore(StoreHealth health) {
        MetricList.of(health).forEach(series -> meters.add(register(series)));
        Timer latency = Timer.builder(MetricList.LATENCY.name())
                .description(MetricList.LATENCY.help())
                .serviceLevelObjectives(StoreHealth.LATENCY_BOUNDS.stream()
                        .map(Durations::ofMicros)
                        .toArray(Duration[]::new))
                .register(registry);
        meters.add(latency);
        health.subscribeToCalls(micros -> latency.record(micros, TimeUnit.MICROSECONDS));
    }

    /** Micrometer holds the object of a meter weakly, so that is the series, which the function holds too. */
    private Meter register(MetricList.Series series) {
        MetricList.Family family = series.family();
        String[] tags = series.labels().toArray(String[]::new);
        ToDoubleFunction<MetricList.Series> value =
                same -> (double) series.value().getAsLong();
        return family.isCounter()
                ? FunctionCounter.builder(family.name(), series, value)
                        .description(family.help())
                        .tags(tags)
                        .register(registry)
                : Gauge.builder(family.name(), series, value)
                        .description(family.help())
                        .tags(tags)
                        .register(registry);
    }

    private synchronized void follow(List<CompiledPolicy> policies) {
        Set<PolicyMetrics> gone = new HashSet<>(byPolicy.keySet());
        policies.forEach(policy -> gone.remove(policy.metrics));
        gone.forEach(metrics -> requireNonNull(byPolicy.remove(metrics)).forEach(registry::remove));
        for (CompiledPolicy policy : policies) {
            List<MetricList.Series> series = MetricList.of(policy);
            List<Meter> before = byPolicy.getOrDefault(policy.metrics, List.of());
            if (series.size() != before.size()) {
                before.forEach(registry::remove);
                byPolicy.put(policy.metrics, series.stream().map(this::register).toList());
            }
        }
    }

    private void removeAll() {
        try {
            follow(List.of());
            meters.forEach(registry::remove);
        } catch (RuntimeException e) {
            ThrottledLog.LOG.log(
                    Level.DEBUG, "The registry bean ended before Weir did, and took the meters with it", e);
        }
    }
}
