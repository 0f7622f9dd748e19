package dev.weir.jdbc.internal;

import static dev.weir.Fixtures.storeOf;
import static dev.weir.testing.DatabaseProcess.USER;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.SharedDatabase;
import dev.weir.Store;
import dev.weir.StoreContract;
import dev.weir.TestClock;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.Local;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

/** The contract on a database server, and on H2. */
class SqlContractTest {
    abstract static class OnDatabase extends StoreContract {
        private Store store;
        private Connection connection;
        private volatile Instant now = new TestClock().instant();

        abstract String url();

        @BeforeAll
        void start() throws SQLException {
            // The refusal cache and the renewal of leases run on the real clock, so they have tests of their own.
            StoreOptions options = StoreOptions.DEFAULTS
                    .withTimeout(ofSeconds(10))
                    .withLease(ofDays(366))
                    .withRefusalCache(Duration.ZERO);
            Connections connections = Connections.to(url(), USER, USER);
            store = storeOf(SqlCounters.open(
                    connections, options, () -> now, reading -> ChronoUnit.MICROS.between(Instant.EPOCH, now)));
            connection = connections.open();
        }

        @Override
        protected Store emptyStore() {
            Stream.of(Table.values()).forEach(table -> delete(table, "TRUE"));
            return storeAt(new TestClock(moment -> {
                now = moment;
                delete(Table.ACCOUNT, "expires <= " + moment.toEpochMilli());
            }));
        }

        private Store storeAt(TestClock made) {
            clock = made;
            now = made.instant();
            return store;
        }

        private synchronized void delete(Table table, String condition) {
            Local.io(() -> {
                try (Transaction transaction =
                        new Transaction(connection, ofSeconds(10), ofSeconds(10), micros -> micros, () -> {})) {
                    transaction.begin();
                    transaction.delete(
                            table, transaction.ids("SELECT id FROM " + table + " WHERE " + condition), condition);
                    transaction.commit();
                }
                return true;
            });
        }

        @AfterEach
        void theDatabaseDecidedEverything() {
            assertThat(store.backend().health().failure()).isNull();
            assertThat(store.backend().health().degraded.sum()).isZero();
        }

        @AfterAll
        void stop() throws SQLException {
            store.close();
            connection.close();
        }
    }

    @Nested
    class Server extends OnDatabase {
        @Override
        String url() {
            return SharedDatabase.emptied().url();
        }
    }

    @Nested
    class H2 extends OnDatabase {
        @Override
        String url() {
            return "jdbc:h2:" + Local.folder("h2").resolve("weir");
        }
    }
}
