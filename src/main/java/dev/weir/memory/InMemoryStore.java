package dev.weir.memory;

import dev.weir.Store;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.MemoryLimits;
import dev.weir.internal.store.StoreHealth;
import dev.weir.memory.internal.MemoryBackend;
import java.time.InstantSource;

/**
 * Counts in this JVM's heap. It has a thread, to free the memory of idle callers, only while a policy has over a
 * thousand.
 *
 * <p>Its memory is bounded. Past the bound it forgets callers with nothing in use, and then
 * those who have used least, with a warning.
 *
 * <pre>{@code
 * Store store = InMemoryStore.create(() -> Instant.parse("2030-01-31T23:59:00Z"));   // a clock that a test owns
 * }</pre>
 */
public final class InMemoryStore implements Store {
    private final MemoryBackend backend;

    private InMemoryStore(InstantSource clock, MemoryLimits limits) {
        this.backend = new MemoryBackend(clock, limits, new StoreHealth("memory"));
    }

    /** {@return a store on the system's clock, whose counters take up to a tenth of the heap} */
    public static InMemoryStore create() {
        return create(InstantSource.system());
    }

    /**
     * {@return a store whose counters take up to a tenth of the heap}
     *
     * @param clock the time that it counts by
     */
    public static InMemoryStore create(InstantSource clock) {
        return new InMemoryStore(clock, MemoryLimits.DEFAULTS);
    }

    /**
     * {@return a store with room for a number of callers, however much of the heap they take}
     *
     * @param clock the time that it counts by
     * @param maxKeys how many callers of each policy it keeps, at least 1
     */
    public static InMemoryStore create(InstantSource clock, int maxKeys) {
        return new InMemoryStore(clock, new MemoryLimits(null, maxKeys));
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
