package dev.weir.jdbc.internal;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Deletes expired rows, a few in each transaction, so that a caller who comes back never waits long for its row. */
final class ExpiredRows {
    static final Duration EVERY = Duration.ofSeconds(10);

    private static final int MOST_AT_ONCE = 200;

    private final Database database;
    private final AtomicBoolean isRunning = new AtomicBoolean();

    ExpiredRows(Database database) {
        this.database = database;
    }

    void startUnlessRunning() {
        if (isRunning.compareAndSet(false, true)) {
            goOn();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // What fails is done at the next start.
    private void goOn() {
        database.aside(ExpiredRows::deleteSome).whenComplete((hasMore, failure) -> {
            if (failure == null && hasMore) {
                goOn();
            } else {
                isRunning.set(false);
            }
        });
    }

    /** Tells whether there may be more. */
    static boolean deleteSome(Transaction transaction) throws SQLException {
        long now = transaction.nowMillis();
        // Each table has a transaction to itself, so that locks are always taken in one order.
        for (Table table : List.of(Table.ENTRY, Table.ACCOUNT)) {
            List<RowId> ids = transaction.ids(
                    "SELECT id FROM " + table + " WHERE expires <= " + now + " ORDER BY expires LIMIT " + MOST_AT_ONCE);
            if (!ids.isEmpty()) {
                // Without the sum, a planner that expects no expired rows walks that index for each id.
                transaction.delete(table, ids, "expires + 0 <= " + now);
                return true;
            }
        }
        return false;
    }
}
