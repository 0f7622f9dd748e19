package dev.weir.jdbc.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.internal.store.Board;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The board in a database. Posts that wait at one moment share a transaction. */
final class SqlBoard implements Board {
    private final Database database;
    private Map<RowId, List<?>> waiting = new HashMap<>();
    private CompletableFuture<?> posted = completedFuture(true);
    private volatile long databaseAheadMillis;

    SqlBoard(Database database) {
        this.database = database;
    }

    private Topic topic(String name) {
        return Topic.of(database, "board:" + name);
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis() + databaseAheadMillis;
    }

    @Override
    public synchronized CompletableFuture<?> post(String name, Map<String, Entry> entries) {
        boolean isFirst = waiting.isEmpty() || posted.isDone();
        waiting = isFirst ? new HashMap<>() : waiting;
        Map<RowId, List<?>> rows = waiting;
        Topic topic = topic(name);
        entries.forEach((entryName, entry) -> topic.write(rows, entryName, entry.untilMillis(), entry.text()));
        if (isFirst) {
            posted = database.aside(transaction -> write(transaction, rows));
        }
        return posted;
    }

    private boolean write(Transaction transaction, Map<RowId, List<?>> rows) throws SQLException {
        close(rows);
        transaction.put(Table.ENTRY, rows);
        databaseAheadMillis = transaction.nowMillis() - System.currentTimeMillis();
        return true;
    }

    /** Later posts go with the next transaction. */
    @SuppressWarnings("ReferenceEquality") // A second try must not close a later post's rows.
    private synchronized void close(Map<RowId, List<?>> rows) {
        waiting = waiting == rows ? new HashMap<>() : waiting;
    }

    @Override
    public Map<String, Entry> read(String name, int enough) {
        return database.await(transaction -> topic(name).read(transaction, enough));
    }

    @Override
    public int size(String name) {
        return database.await(topic(name)::size);
    }
}
