package dev.weir.quarkus.internal;

import dev.weir.RateLimiter;
import io.quarkus.arc.DefaultBean;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/**
 * Offers the Java API. A proxy, because Weir needs the listeners and resolvers to start, and they may need this bean.
 */
@Singleton
public class LimiterProducer {
    @Produces
    @ApplicationScoped
    @DefaultBean
    RateLimiter limiter(QuarkusWeir running) {
        return running.weir().limiter;
    }
}
