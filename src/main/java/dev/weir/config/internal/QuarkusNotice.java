package dev.weir.config.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.support.Resources;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.config.spi.ConfigSourceProvider;

/** Provides no source. It is the one part of Weir that Quarkus loads by itself, and so the place to speak up there. */
public final class QuarkusNotice implements ConfigSourceProvider {
    private static final AtomicBoolean SAID = new AtomicBoolean();

    public QuarkusNotice() {}

    @Override
    public Iterable<ConfigSource> getConfigSources(ClassLoader loader) {
        if (Resources.hasClass("io.quarkus.runtime.Quarkus") && !SAID.getAndSet(true)) {
            LOG.log(
                    Level.WARNING,
                    "Weir: on Quarkus, @RateLimited limits nothing, and nor do paths without quarkus-undertow."
                            + " Build a RateLimiter in code, and call its acquireAsync.");
        }
        return List.of();
    }
}
