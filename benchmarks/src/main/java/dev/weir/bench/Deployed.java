package dev.weir.bench;

import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.config.internal.Sources;
import dev.weir.internal.engine.EngineLimiter;
import dev.weir.runtime.internal.Components;
import dev.weir.runtime.internal.Weir;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** Weir as an application with the operator's page runs it: metrics, the fleet's figures and the log are all on. */
final class Deployed {
    private Deployed() {}

    static RateLimiter limiter(Store store, Policy policy, RateLimitListener... listeners) {
        Properties settings = new Properties();
        settings.setProperty("ratelimit.admin.role", "operator");
        Components components = new Components() {
            @Override
            public <T> List<T> all(Class<T> type) {
                return Stream.concat(Stream.of(store), Stream.of(listeners))
                        .filter(type::isInstance)
                        .map(type::cast)
                        .toList();
            }
        };
        Weir weir = Weir.start(Sources.of(settings), components, List.of());
        weir.engine.install(List.of(policy.definition()));
        return new EngineLimiter(weir.engine, weir::stop);
    }
}
