package dev.weir.spring.internal;

import dev.weir.runtime.internal.CacheProviders;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Runs before Boot chooses a cache by the providers that it finds. */
public final class BeforeAutoConfiguration implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    public BeforeAutoConfiguration() {}

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        CacheProviders.hideRedissons(Thread.currentThread().getContextClassLoader());
    }
}
