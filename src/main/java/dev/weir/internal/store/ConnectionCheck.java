package dev.weir.internal.store;

import dev.weir.internal.support.Resources;
import java.util.ServiceLoader;

/**
 * Checks the settings that say how to reach Redis, and connects to nothing. It is found by {@code ServiceLoader}, so
 * that reading settings needs no Redis client until one of them is set. A fault is an {@link IllegalArgumentException}.
 */
public interface ConnectionCheck {
    void checkUrl(String url);

    void checkFile(String yaml);

    /** An application that counts in memory may leave the Redis client out. */
    static boolean hasClient() {
        return Resources.hasClass("org.redisson.api.RedissonClient");
    }

    static ConnectionCheck load() {
        if (!hasClient()) {
            throw new IllegalArgumentException(
                    "Redis needs org.redisson:redisson, which this application has excluded");
        }
        return ServiceLoader.load(ConnectionCheck.class, ConnectionCheck.class.getClassLoader())
                .findFirst()
                .orElseThrow();
    }
}
