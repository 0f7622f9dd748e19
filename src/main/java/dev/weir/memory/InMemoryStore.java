package dev.weir.memory;

import dev.weir.Store;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;

/**
 * Counts in this JVM's heap. It has a thread, to free the memory of idle callers, only while a policy has over a
 * thousand.
 *
 * <p>Each policy keeps a bounded number of callers. Past the bound it forgets callers with nothing in use, and then
 * those who have used least, with a warning.
 *
 * <pre>{@code
 * Store store = InMemoryStore.create(() -> Instant.parse("2030-01-31T23:59:00Z"));   // a clock that a test owns
 * }</pre>
 */
public final class InMemoryStore implements Store {
    private final MemoryBackend backend;

    private InMemoryStore(MemoryBackend backend) {
        this.backend = backend;
    }

    /** {@return a store on the system's clock, with room for 100,000 callers of each policy} */
    public static InMemoryStore create() {
        return create(InstantSource.system());
    }

    /**
     * {@return a store with room for 100,000 callers of each policy}
     *
     * @param clock the time that it counts by
     */
    public static InMemoryStore create(InstantSource clock) {
        return create(clock, StoreOptions.DEFAULT_MAX_KEYS);
    }

    /**
     * {@return a store}
     *
     * @param clock the time that it counts by
     * @param maxKeys how many callers of each policy it keeps, at least 1
     */
    public static InMemoryStore create(InstantSource clock, int maxKeys) {
        return new InMemoryStore(new MemoryBackend(clock, maxKeys, new StoreHealth("memory")));
    }

    /**
     * {@inheritDoc}
     *
     * @hidden
     */
    @Override
    public Backend backend() {
        return backend;
    }

    /** Ends the store's thread, if it has one. The store can still be used. */
    @Override
    public void close() {
        backend.close();
    }
}
