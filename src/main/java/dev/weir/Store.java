package dev.weir;

import dev.weir.internal.store.Backend;

/**
 * Where usage is counted: {@code InMemoryStore} or {@code RedisStore}. Only Weir implements it.
 *
 * <p>An application that produces a {@code Store} bean has Weir use it, and closes it itself.
 */
public interface Store extends AutoCloseable {
    /**
     * {@return the store's workings; not part of the public API}
     *
     * @hidden
     */
    Backend backend();

    /** Frees the threads and connections that the store opened itself. */
    @Override
    void close();
}
