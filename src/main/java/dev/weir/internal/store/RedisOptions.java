package dev.weir.internal.store;

import dev.weir.internal.support.Bounds;
import dev.weir.memory.internal.MemoryBackend;
import java.time.Duration;

/**
 * A Redis store's settings.
 *
 * @param maxLocalKeys how many callers of each policy the fallback keeps
 */
public record RedisOptions(String namespace, Duration timeout, Duration refusalCache, int maxLocalKeys) {
    public static final RedisOptions DEFAULTS = new RedisOptions(
            "ratelimit", Duration.ofMillis(250), Duration.ofSeconds(1), MemoryBackend.DEFAULT_MAX_KEYS);

    public RedisOptions {
        // A brace would move the hash tag, and with it every key into one Cluster slot.
        if (!namespace.matches("[\\p{L}\\d_.:/@-]{1,100}")) {
            throw new IllegalArgumentException("a namespace is up to 100 letters, digits and _.:/@-, such as \"shop\"");
        }
        if (Bounds.span("the timeout", timeout).toMillis() == 0) {
            throw new IllegalArgumentException("the timeout is at least 1 ms, such as \"250ms\"");
        }
        Bounds.span("the refusal cache", refusalCache);
    }

    public RedisOptions withNamespace(String prefix) {
        return new RedisOptions(prefix, timeout, refusalCache, maxLocalKeys);
    }

    public RedisOptions withTimeout(Duration longest) {
        return new RedisOptions(namespace, longest, refusalCache, maxLocalKeys);
    }

    public RedisOptions withRefusalCache(Duration longest) {
        return new RedisOptions(namespace, timeout, longest, maxLocalKeys);
    }

    public RedisOptions withMaxLocalKeys(int keys) {
        return new RedisOptions(namespace, timeout, refusalCache, keys);
    }
}
