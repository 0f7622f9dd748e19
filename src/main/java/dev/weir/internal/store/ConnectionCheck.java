package dev.weir.internal.store;

import java.util.ServiceLoader;

/**
 * Checks the settings that say how to reach Redis, and connects to nothing. It is found by {@code ServiceLoader}, so
 * that reading settings needs no Redis client until one of them is set. A fault is an {@link IllegalArgumentException}.
 */
public interface ConnectionCheck {
    void checkUrl(String url);

    void checkFile(String yaml);

    static ConnectionCheck load() {
        return ServiceLoader.load(ConnectionCheck.class, ConnectionCheck.class.getClassLoader())
                .findFirst()
                .orElseThrow();
    }
}
