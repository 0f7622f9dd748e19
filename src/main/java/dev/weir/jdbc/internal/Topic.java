package dev.weir.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.internal.store.Board;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Named entries of {@code weir_entry}, each until some moment. Overrides, the board and the ledger of usage are all
 * kept so.
 */
record Topic(RowId id) {
    static final long FOREVER = Long.MAX_VALUE;

    static Topic of(Database database, String name) {
        return new Topic(RowId.of(database.options.namespace(), name));
    }

    /** Adds an entry to the rows for {@link Transaction#put}. One that has ended is a removal. */
    void write(Map<RowId, List<?>> rows, String name, long untilMillis, String text) {
        rows.put(id.member(name), List.of(untilMillis, name.getBytes(UTF_8), text.getBytes(UTF_8)));
    }

    boolean put(Transaction transaction, String name, long untilMillis, String text) throws SQLException {
        Map<RowId, List<?>> rows = new HashMap<>();
        write(rows, name, untilMillis, text);
        transaction.put(Table.ENTRY, rows);
        return true;
    }

    /** Locks an entry that never ends, and returns its text; empty if it has none. */
    String lock(Transaction transaction, String name) throws SQLException {
        transaction.lock(Table.ENTRY, List.of(id.member(name)));
        return get(transaction, List.of(name), 0)
                .getOrDefault(name, Board.Entry.ENDED)
                .text();
    }

    Map<String, Board.Entry> get(Transaction transaction, List<String> names, long nowMillis) throws SQLException {
        Map<String, Board.Entry> found = new HashMap<>();
        transaction.query(
                "SELECT id, expires, name, content FROM weir_entry WHERE id IN " + Dialect.marks(names.size()),
                names.stream().map(id::member).toList(),
                row -> keep(row, nowMillis, found));
        return found;
    }

    /** The entries that have not ended, a page at a time until there are enough. */
    Map<String, Board.Entry> read(Transaction transaction, int enough) throws SQLException {
        long nowMillis = transaction.nowMillis();
        Map<String, Board.Entry> found = new LinkedHashMap<>();
        List<RowId> page = new ArrayList<>(List.of(id.beforeMembers()));
        do {
            RowId after = page.get(page.size() - 1);
            page.clear();
            transaction.query(
                    "SELECT id, expires, name, content FROM weir_entry WHERE id > ? AND id <= ? ORDER BY id LIMIT "
                            + Transaction.MOST_ROWS,
                    List.of(after, id.afterMembers()),
                    row -> {
                        page.add(RowId.of(row.getBytes(1)));
                        keep(row, nowMillis, found);
                    });
        } while (page.size() == Transaction.MOST_ROWS && found.size() < enough);
        return found;
    }

    Map<String, String> texts(Transaction transaction) throws SQLException {
        return read(transaction, Integer.MAX_VALUE).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().text()));
    }

    private static void keep(ResultSet row, long nowMillis, Map<String, Board.Entry> found) throws SQLException {
        if (row.getLong(2) > nowMillis) {
            found.put(
                    new String(row.getBytes(3), UTF_8),
                    new Board.Entry(row.getLong(2), new String(row.getBytes(4), UTF_8)));
        }
    }

    int size(Transaction transaction) throws SQLException {
        return (int) transaction.number(
                "SELECT COUNT(*) FROM weir_entry WHERE id > ? AND id <= ? AND expires > ?",
                id.beforeMembers(),
                id.afterMembers(),
                transaction.nowMillis());
    }
}
