package dev.weir.bench;

import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.config.internal.Sources;
import dev.weir.internal.api.EngineLimiter;
import dev.weir.runtime.internal.Components;
import dev.weir.runtime.internal.Weir;
import java.util.List;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Weir as an application with the operator's page runs it: metrics, the fleet's figures and the log are all on. */
final class Deployed {
    /** Held, because the log forgets the level of a logger that nothing refers to. */
    private static final Logger WEIR_LOG = Logger.getLogger("dev.weir");

    static {
        // Weir starts anew for each round, also in JMH's JVMs, and would say so between the tables.
        WEIR_LOG.setLevel(Level.SEVERE);
    }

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
