package dev.weir.internal.store;

import dev.weir.internal.support.Bounds;
import java.time.Duration;

/** A store's settings. */
public record StoreOptions(
        String namespace, Duration timeout, Duration refusalCache, Duration lease, MemoryLimits memory) {
    public static final StoreOptions DEFAULTS = new StoreOptions(
            "ratelimit", Duration.ofMillis(250), Duration.ofSeconds(1), Duration.ofSeconds(30), MemoryLimits.DEFAULTS);

    public StoreOptions {
        // A brace would move the hash tag, and with it every key into one Cluster hash slot.
        if (!namespace.matches("[\\p{L}\\d_.:/@-]{1,100}")) {
            throw new IllegalArgumentException("a namespace is up to 100 letters, digits and _.:/@-, such as \"shop\"");
        }
        if (Bounds.span("the timeout", timeout).toMillis() == 0) {
            throw new IllegalArgumentException("the timeout is at least 1 ms, such as \"250ms\"");
        }
        Bounds.span("the refusal cache", refusalCache);
        if (Bounds.span("the lease", lease).toMillis() < 100) {
            throw new IllegalArgumentException("the lease is at least 100 ms, such as \"30s\"");
        }
    }

    /** How long a call may queue on this node while the store answers others. Past it, the node is asking too much. */
    public Duration longestBacklog() {
        return timeout.plusSeconds(5);
    }

    public StoreOptions withNamespace(String prefix) {
        return new StoreOptions(prefix, timeout, refusalCache, lease, memory);
    }

    public StoreOptions withTimeout(Duration longest) {
        return new StoreOptions(namespace, longest, refusalCache, lease, memory);
    }

    public StoreOptions withRefusalCache(Duration longest) {
        return new StoreOptions(namespace, timeout, longest, lease, memory);
    }

    public StoreOptions withLease(Duration length) {
        return new StoreOptions(namespace, timeout, refusalCache, length, memory);
    }

    public StoreOptions withMaxLocalKeys(int keys) {
        return new StoreOptions(namespace, timeout, refusalCache, lease, new MemoryLimits(memory.budget(), keys));
    }

    public StoreOptions withMemoryBudget(long bytes) {
        return new StoreOptions(namespace, timeout, refusalCache, lease, new MemoryLimits(bytes, memory.maxKeys()));
    }
}
