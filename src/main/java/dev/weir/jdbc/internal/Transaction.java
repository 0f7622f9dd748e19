package dev.weir.jdbc.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.support.Durations;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * One transaction on one connection. Closing it rolls back what was not committed, and leaves the connection as it was
 * found.
 */
final class Transaction implements AutoCloseable {
    /** Keeps a statement far below any driver's limit on parameters. */
    static final int MOST_ROWS = 1000;

    interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    final Dialect dialect;

    private final Connection connection;
    private final LongUnaryOperator clock;
    private final Runnable onAnswer;
    private final List<String> beginning;
    private final boolean wasAutoCommit;
    private final int networkTimeoutBefore;
    private boolean isOpen;

    /**
     * {@code clock} turns the database's time into the store's. {@code onAnswer} runs after each statement, and may
     * throw.
     */
    Transaction(Connection connection, Duration timeout, Duration patience, LongUnaryOperator clock, Runnable onAnswer)
            throws SQLException {
        this.connection = connection;
        this.clock = clock;
        this.onAnswer = onAnswer;
        this.dialect = Dialect.of(connection);
        this.wasAutoCommit = connection.getAutoCommit();
        this.networkTimeoutBefore = connection.getNetworkTimeout();
        // The lane gives up first, then the database, and last the socket, which frees the lane's thread.
        long waitSeconds = Durations.secondsUp(patience) + 1;
        this.beginning = dialect.begin(Durations.secondsUp(timeout), waitSeconds);
        connection.setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, (waitSeconds + 1) * 1000));
    }

    void begin() throws SQLException {
        if (connection.getAutoCommit()) {
            connection.setAutoCommit(false);
        }
        isOpen = true;
        execute(beginning);
    }

    /** PostgreSQL takes no further statement in a transaction that has failed. */
    void beginAgain() throws SQLException {
        connection.rollback();
        execute(dialect.end());
        begin();
    }

    void execute(List<String> statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
            onAnswer.run();
        }
    }

    private static void bind(PreparedStatement statement, Collection<?> parameters) throws SQLException {
        int index = 1;
        for (Object parameter : parameters) {
            statement.setObject(index++, parameter instanceof RowId id ? id.bytes() : parameter);
        }
    }

    void query(String sql, Collection<?> parameters, RowReader reader) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    reader.read(rows);
                }
            }
        }
        onAnswer.run();
    }

    /** The first column of a query's one row. */
    long number(String sql, Object... parameters) throws SQLException {
        AtomicLong number = new AtomicLong();
        query(sql, List.of(parameters), row -> number.set(row.getLong(1)));
        return number.get();
    }

    List<RowId> ids(String sql, Object... parameters) throws SQLException {
        List<RowId> ids = new ArrayList<>();
        query(sql, List.of(parameters), row -> ids.add(RowId.of(row.getBytes(1))));
        return ids;
    }

    /** The store's time, from a reading of the dialect's clock. */
    long micros(long reading) {
        return clock.applyAsLong(reading);
    }

    long nowMillis() throws SQLException {
        return micros(number("SELECT " + dialect.clock)) / 1000;
    }

    /**
     * Locks rows in their order, and adds an empty one for each that is missing. Locking only what exists would leave a
     * race.
     */
    void lock(Table table, Collection<RowId> ids) throws SQLException {
        upsert(table, List.of(), ids.stream().collect(Collectors.toMap(id -> id, id -> List.of())));
    }

    /** Writes rows, each with the table's columns after its id. */
    void put(Table table, Map<RowId, List<?>> rows) throws SQLException {
        upsert(table, table.columns(), rows);
    }

    private void upsert(Table table, List<String> columns, Map<RowId, List<?>> rows) throws SQLException {
        List<RowId> ids = rows.keySet().stream().sorted().toList();
        for (int from = 0; from < ids.size(); from += MOST_ROWS) {
            List<RowId> some = ids.subList(from, Math.min(ids.size(), from + MOST_ROWS));
            List<Object> parameters = new ArrayList<>();
            for (RowId id : some) {
                parameters.add(id);
                parameters.addAll(requireNonNull(rows.get(id)));
            }
            try (PreparedStatement statement =
                    connection.prepareStatement(dialect.upsert(table, columns, some.size()))) {
                bind(statement, parameters);
                statement.executeUpdate();
            }
            onAnswer.run();
        }
    }

    /**
     * Deletes the rows that meet a condition with no parameters. Each has a statement, since one for all would lock in
     * any order.
     */
    void delete(Table table, Collection<RowId> ids, String condition) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement("DELETE FROM " + table + " WHERE id = ? AND " + condition)) {
            for (RowId id : new TreeSet<>(ids)) {
                bind(statement, List.of(id));
                statement.addBatch();
            }
            statement.executeBatch();
        }
        onAnswer.run();
    }

    void commit() throws SQLException {
        connection.commit();
        isOpen = false;
    }

    @Override
    public void close() throws SQLException {
        if (isOpen) {
            connection.rollback();
        }
        for (String sql : dialect.end()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
        if (wasAutoCommit) {
            connection.setAutoCommit(true);
        }
        connection.setNetworkTimeout(Runnable::run, networkTimeoutBefore);
    }
}
