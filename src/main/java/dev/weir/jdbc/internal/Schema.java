package dev.weir.jdbc.internal;

import dev.weir.internal.store.StoreFailure;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Makes the tables if they are missing, and finds out whether this user can work with them. */
final class Schema {
    private static final int VERSION = 1;

    private Schema() {}

    static boolean ensure(Transaction transaction) throws SQLException {
        long version = version(transaction);
        if (version == 0) {
            transaction.execute(transaction.dialect.createTables());
        } else if (version > VERSION) {
            throw new StoreFailure(
                    StoreFailure.Kind.SET_UP,
                    "Its tables have schema " + version + ", and this Weir knows " + VERSION + ". Upgrade Weir.",
                    false);
        }
        List<RowId> trial = List.of(RowId.of("", UUID.randomUUID().toString()));
        for (Table table : Table.values()) {
            transaction.query(
                    "SELECT " + String.join(", ", table.columns()) + " FROM " + table + " WHERE id = ?",
                    trial,
                    row -> {});
            List<RowId> row =
                    table == Table.ACCOUNT ? trial : List.of(trial.get(0).member(""));
            transaction.lock(table, row);
            transaction.delete(table, row, "TRUE");
        }
        return true;
    }

    /** Zero if there is none yet. It is written last, so it stands for all the tables. */
    private static long version(Transaction transaction) throws SQLException {
        try {
            return transaction.number("SELECT MAX(version) FROM weir_schema");
        } catch (SQLException e) {
            if (!SqlErrors.lacksTable(e)) {
                throw e;
            }
            transaction.beginAgain();
            return 0;
        }
    }
}
