package dev.weir.spring.internal;

import dev.weir.internal.store.Backend;
import dev.weir.memory.internal.MemoryBackend;
import dev.weir.runtime.internal.Application;
import dev.weir.runtime.internal.Weir;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Adds the entry {@code ratelimit} to Actuator's health, unless limits are counted in memory. Its status in an outage
 * is none that Actuator sums up, so the application stays up, as it does in fact.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty(name = "management.health.ratelimit.enabled", matchIfMissing = true)
class HealthConfiguration {
    private record Entry(String status, Map<String, String> details) {}

    private static Optional<Entry> entryOf(Weir weir, boolean withDetails) {
        Backend store = weir.engine.backend();
        if (store instanceof MemoryBackend
                || weir.settings.active().settings.policiesInForce().isEmpty()) {
            return Optional.empty();
        }
        Throwable failure = store.health().failure();
        Map<String, String> details = new LinkedHashMap<>(Map.of("store", store.health().kind));
        if (failure != null) {
            details.put(
                    "reason",
                    "The store is unavailable, so each policy follows its on-store-failure: " + failure.getMessage());
        }
        return Optional.of(new Entry(failure == null ? "UP" : "DEGRADED", withDetails ? details : Map.of()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    static class OnBoot3 {
        @Bean
        org.springframework.boot.actuate.health.HealthIndicator ratelimitHealthIndicator(Application.Member member) {
            return new org.springframework.boot.actuate.health.HealthIndicator() {
                @Override
                public org.springframework.boot.actuate.health.@Nullable Health getHealth(boolean withDetails) {
                    return entryOf(member.weir(), withDetails)
                            .map(entry -> org.springframework.boot.actuate.health.Health.status(entry.status)
                                    .withDetails(entry.details)
                                    .build())
                            .orElse(null);
                }

                @Override
                public org.springframework.boot.actuate.health.@Nullable Health health() {
                    return getHealth(true);
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class OnBoot4 {
        @Bean
        HealthIndicator ratelimitHealthIndicator(Application.Member member) {
            return () -> entryOf(member.weir(), true)
                    .map(entry -> Health.status(entry.status)
                            .withDetails(entry.details)
                            .build())
                    .orElse(null);
        }
    }
}
