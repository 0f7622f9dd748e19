package dev.weir.jdbc.internal;

import static dev.weir.testing.DatabaseProcess.USER;
import static java.time.Duration.ofSeconds;

import dev.weir.SharedDatabase;
import dev.weir.Store;
import dev.weir.jdbc.JdbcStore;
import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Local;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.junit.jupiter.api.AfterEach;

/** Nodes on an empty database server, with the default timeout and refusal cache. */
abstract class SqlFixture {
    final DatabaseProcess database = SharedDatabase.emptied();

    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

    <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    Store node() {
        return keep(JdbcStore.builder().connect(database.url(), USER, USER));
    }

    static void awaitUp(Store node) {
        Local.await(
                "the database is back",
                ofSeconds(30),
                () -> node.backend().health().isUp());
    }
}
