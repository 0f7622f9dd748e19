package dev.weir.runtime.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.store.ConnectionCheck;
import dev.weir.internal.support.Resources;
import java.lang.System.Logger.Level;
import java.util.Iterator;
import java.util.ServiceConfigurationError;
import java.util.stream.Stream;
import javax.cache.Caching;

/**
 * Redisson's JAR offers itself as a JCache provider. An application that got it only with Weir would then cache in a Redis
 * that it has not set up, or no longer have one default provider.
 */
public final class CacheProviders {
    private CacheProviders() {}

    /** Takes it out of JCache's list for this class loader. Whoever asks for it by name still gets it. */
    public static void hideRedissons(ClassLoader application) {
        // Weir leaves both libraries out, so together they show that the application has asked for Redisson itself.
        boolean isWanted =
                (Resources.hasClass("com.esotericsoftware.kryo.Kryo") && Resources.hasClass("jodd.bean.BeanUtil"))
                        || System.getProperty("javax.cache.spi.CachingProvider") != null
                        || Stream.of("yaml", "json")
                                .anyMatch(type -> application.getResource("redisson-jcache." + type) != null);
        if (isWanted || !Resources.hasClass("javax.cache.Caching") || !ConnectionCheck.hasClient()) {
            return;
        }
        try {
            for (Iterator<?> providers =
                            Caching.getCachingProviders(application).iterator();
                    providers.hasNext(); ) {
                if (providers.next().getClass().getName().startsWith("org.redisson.")) {
                    providers.remove();
                }
            }
        } catch (RuntimeException | LinkageError | ServiceConfigurationError e) {
            LOG.log(Level.DEBUG, "JCache's providers could not be listed", e);
        }
    }
}
