package dev.weir.redis;

import static java.util.Objects.requireNonNull;

import dev.weir.Store;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreOptions;
import dev.weir.redis.internal.Connector;
import dev.weir.redis.internal.RedisCounters;
import java.time.Duration;
import org.redisson.api.RedissonClient;

/**
 * Counts in Redis 6.2 or later, so that a limit holds across every node that shares it.
 *
 * <p>Opening a store waits for one attempt to connect, and does not fail if Redis is down: each policy then does
 * what its {@code on-store-failure} says, until a background probe finds Redis again.
 *
 * <pre>{@code
 * Store store = RedisStore.builder().namespace("shop").connect("redis://localhost:6379");
 * }</pre>
 */
public final class RedisStore implements Store {
    private final Backend backend;

    private RedisStore(Backend backend) {
        this.backend = backend;
    }

    /**
     * {@return a store with the default settings}
     *
     * @param url {@code redis://} or {@code rediss://}, with optional user, password, port and database
     * @throws IllegalArgumentException if the URL is malformed
     */
    public static RedisStore connect(String url) {
        return builder().connect(url);
    }

    /**
     * {@return a store with the default settings}
     *
     * @param client the application's own client, which Weir never closes
     */
    public static RedisStore using(RedissonClient client) {
        return builder().using(client);
    }

    /** {@return a builder, for settings other than the defaults} */
    public static Builder builder() {
        return new Builder();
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

    /**
     * Ends the store's threads, and its connections unless they are the application's. Blocks for about a second. A
     * later decision is an {@link IllegalStateException}.
     */
    @Override
    public void close() {
        backend.close();
    }

    /** Collects a store's settings. Each means what the setting of the same name means. Not thread-safe. */
    public static final class Builder {
        private StoreOptions options = StoreOptions.DEFAULTS;

        private Builder() {}

        /**
         * {@return this builder, with a prefix for its keys}
         *
         * @param prefix by default {@code ratelimit}; stores that share it share counters
         */
        public Builder namespace(String prefix) {
            options = options.withNamespace(prefix);
            return this;
        }

        /**
         * {@return this builder, with how long Redis may leave a call unanswered}
         *
         * @param longest by default 250 ms
         */
        public Builder timeout(Duration longest) {
            options = options.withTimeout(longest);
            return this;
        }

        /**
         * {@return this builder, with how long a node may repeat a refusal without asking Redis}
         *
         * @param longest by default a second; zero is off
         */
        public Builder refusalCache(Duration longest) {
            options = options.withRefusalCache(longest);
            return this;
        }

        /**
         * {@return this builder, with how long a dead node's slots stay taken}
         *
         * @param length by default 30 seconds; a live node renews its own
         */
        public Builder lease(Duration length) {
            options = options.withLease(length);
            return this;
        }

        /**
         * {@return a store with a client of its own}
         *
         * @param url {@code redis://} or {@code rediss://}, with optional user, password, port and database
         * @throws IllegalArgumentException if the URL is malformed
         */
        public RedisStore connect(String url) {
            return new RedisStore(RedisCounters.open(Connector.toUrl(url), options));
        }

        /**
         * {@return a store on the application's client}
         *
         * @param client a client that Weir never closes
         */
        public RedisStore using(RedissonClient client) {
            return new RedisStore(RedisCounters.open(Connector.borrowing(requireNonNull(client)), options));
        }
    }
}
