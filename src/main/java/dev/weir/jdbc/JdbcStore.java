package dev.weir.jdbc;

import dev.weir.Store;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.JdbcSettings;
import dev.weir.internal.store.StoreOptions;
import dev.weir.jdbc.internal.Connections;
import dev.weir.jdbc.internal.SqlCounters;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Counts in PostgreSQL, MySQL, MariaDB or H2, so that a limit holds across every node that shares the database.
 *
 * <p>Opening a store makes its tables if they are missing. It waits for one attempt to connect, and does not fail if
 * the database is down: each policy then does what its {@code on-store-failure} says. The store's transactions run on
 * its own threads, and never join the application's.
 *
 * <pre>{@code
 * Store store = JdbcStore.builder().namespace("shop").using(dataSource);
 * }</pre>
 */
public final class JdbcStore implements Store {
    private final Backend backend;

    private JdbcStore(Backend backend) {
        this.backend = backend;
    }

    /**
     * {@return a store with the default settings}
     *
     * @param url a JDBC URL that needs no user and password beside it
     * @throws IllegalArgumentException if no driver takes the URL
     */
    public static JdbcStore connect(String url) {
        return builder().connect(url, null, null);
    }

    /**
     * {@return a store with the default settings}
     *
     * @param dataSource the application's own pool, which Weir never closes
     */
    public static JdbcStore using(DataSource dataSource) {
        return builder().using(dataSource);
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
     * Sends the last usage, and ends the store's threads and its own connections. A later decision is an {@link
     * IllegalStateException}.
     */
    @Override
    public void close() {
        backend.close();
    }

    /** Collects a store's settings. Each means what the setting of the same name means. Not thread-safe. */
    public static final class Builder {
        private StoreOptions options = StoreOptions.DEFAULTS.withTimeout(JdbcSettings.DEFAULT_TIMEOUT);

        private Builder() {}

        /**
         * {@return this builder, with a name that keeps its rows apart from those of other applications}
         *
         * @param name by default {@code ratelimit}; stores that share it share counters
         */
        public Builder namespace(String name) {
            options = options.withNamespace(name);
            return this;
        }

        /**
         * {@return this builder, with how long the database may leave a statement unanswered}
         *
         * @param longest by default a second
         */
        public Builder timeout(Duration longest) {
            options = options.withTimeout(longest);
            return this;
        }

        /**
         * {@return this builder, with how long a node may repeat a refusal without asking the database}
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
         * {@return a store with up to two connections of its own}
         *
         * @param url a JDBC URL
         * @param user null if the URL names one, or none is needed
         * @param password likewise
         * @throws IllegalArgumentException if no driver takes the URL
         */
        public JdbcStore connect(String url, @Nullable String user, @Nullable String password) {
            return new JdbcStore(SqlCounters.open(Connections.to(url, user, password), options));
        }

        /**
         * {@return a store that borrows a connection for each transaction}
         *
         * @param dataSource a pool that Weir never closes
         */
        public JdbcStore using(DataSource dataSource) {
            return new JdbcStore(SqlCounters.open(Connections.of(dataSource), options));
        }
    }
}
