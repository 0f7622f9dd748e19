package dev.weir.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The SQL that differs between databases. */
enum Dialect {
    POSTGRESQL("CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT)"),
    MYSQL("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))"),
    H2("DATEDIFF(MICROSECOND, TIMESTAMP WITH TIME ZONE '1970-01-01 00:00:00+00', CURRENT_TIMESTAMP(6))");

    /** The database's time, in microseconds since the epoch. */
    final String clock;

    Dialect(String clock) {
        this.clock = clock;
    }

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new StoreFailure(
                        StoreFailure.Kind.SET_UP,
                        "Weir counts in PostgreSQL, MySQL, MariaDB or H2, and this is " + Text.quote(product) + ".",
                        false);
        };
    }

    /**
     * What begins a transaction. Read committed takes no gap locks, and sees a row as its last holder left it. The
     * database ends the transaction of a node that freezes with rows locked, and that of one which has given up waiting
     * for a lock.
     */
    List<String> begin(long idleSeconds, long waitSeconds) {
        String isolation = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";
        return switch (this) {
            case POSTGRESQL ->
                List.of(isolation + "; SET LOCAL idle_in_transaction_session_timeout = '" + idleSeconds
                        + "s'; SET LOCAL statement_timeout = '" + waitSeconds + "s'");
            case MYSQL ->
                List.of(
                        "SET @weir_idle = @@wait_timeout, @weir_row = @@innodb_lock_wait_timeout, @weir_table = @@lock_wait_timeout,"
                                + " wait_timeout = " + idleSeconds + ", innodb_lock_wait_timeout = " + waitSeconds
                                + ", lock_wait_timeout = " + waitSeconds,
                        isolation);
            case H2 -> List.of();
        };
    }

    /** What leaves a connection as {@link #begin} found it. */
    List<String> end() {
        return this == MYSQL
                ? List.of(
                        "SET wait_timeout = @weir_idle, innodb_lock_wait_timeout = @weir_row, lock_wait_timeout = @weir_table")
                : List.of();
    }

    /**
     * Writes rows in the order given, new or not. With no columns, it only locks them, and adds those that are missing.
     */
    String upsert(Table table, List<String> columns, int rows) {
        String names = Stream.concat(Stream.of("id"), columns.stream()).collect(joining(", ", " (", ")"));
        String values = " VALUES " + String.join(", ", Collections.nCopies(rows, marks(columns.size() + 1)));
        return switch (this) {
            case POSTGRESQL ->
                "INSERT INTO " + table + names + values + " ON CONFLICT (id) DO UPDATE SET "
                        + (columns.isEmpty()
                                ? "id = excluded.id WHERE false"
                                : each(columns, column -> "excluded." + column));
            case MYSQL ->
                "INSERT INTO " + table + names + values + " ON DUPLICATE KEY UPDATE "
                        + (columns.isEmpty() ? "id = id" : each(columns, column -> "VALUES(" + column + ")"));
            case H2 -> "MERGE INTO " + table + names + " KEY (id)" + values;
        };
    }

    private static String each(List<String> columns, UnaryOperator<String> value) {
        return columns.stream()
                .map(column -> column + " = " + value.apply(column))
                .collect(joining(", "));
    }

    static String marks(int count) {
        return "(" + "?, ".repeat(count - 1) + "?)";
    }

    /**
     * The statements that make the tables. They change nothing that is there, so several nodes may run them at once.
     */
    List<String> createTables() {
        String file = new String(Resources.read(Dialect.class, "/dev/weir/jdbc/" + Text.lower(name()) + ".sql"), UTF_8);
        // PostgreSQL's "if not exists" does not see a table that another transaction is making.
        Stream<String> turn =
                this == POSTGRESQL ? Stream.of("SELECT pg_advisory_xact_lock(2003134834)") : Stream.empty();
        return Stream.concat(turn, Stream.of(file.strip().split(";", -1)).filter(statement -> !statement.isBlank()))
                .toList();
    }
}
