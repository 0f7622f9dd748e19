package dev.weir.jdbc.internal;

import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Text;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a driver's exception means for the store, and for a fault in the set-up what cures it. */
final class SqlErrors {
    private static final String RIGHTS =
            "Grant the user SELECT, INSERT, UPDATE and DELETE on weir_account, weir_entry and weir_usage, and SELECT on"
                    + " weir_schema. If they are not there yet, let it create tables, or run the DDL in the manual.";

    private SqlErrors() {}

    /** A container's pool wraps the driver's exception in its own. */
    private static SQLException innermost(SQLException failure) {
        return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .filter(cause -> cause instanceof SQLException sql && sql.getSQLState() != null)
                .map(SQLException.class::cast)
                .reduce((outer, inner) -> inner)
                .orElse(failure);
    }

    /** The SQL state, a slash and the vendor's number. */
    private static boolean is(SQLException failure, String regex) {
        SQLException cause = innermost(failure);
        return (cause.getSQLState() + "/" + cause.getErrorCode()).matches(regex);
    }

    static boolean lacksTable(SQLException failure) {
        return is(failure, "(42P01|42S0[234])/.*");
    }

    /** The database has undone the transaction to end a deadlock, which MySQL can have with its own clean-up. */
    static boolean wasUndone(SQLException failure) {
        return is(failure, "40(001|P01)/.*");
    }

    /** Only the lane knows whether a commit was under way, so it is the one to say that nothing ran. */
    static StoreFailure of(SQLException failure, Connections connections) {
        String message = connections
                .withoutSecrets(String.valueOf(innermost(failure).getMessage()))
                .lines()
                .findFirst()
                .orElse("");
        String cure = cureOf(failure, message);
        if (cure != null) {
            return new StoreFailure(StoreFailure.Kind.SET_UP, Text.quote(message) + ". " + cure, false);
        }
        boolean isOfOneCall = is(failure, "(22...|23...|40...|57014|55P03|25P03|HYT00)/.*|.*/1205");
        return new StoreFailure(
                isOfOneCall ? StoreFailure.Kind.ONE_CALL : StoreFailure.Kind.OUTAGE, Text.quote(message), true);
    }

    private static @Nullable String cureOf(SQLException failure, String message) {
        // A pooler gives one state to all that keeps it from connecting.
        String ofConnecting = is(failure, "08.*") ? message : "";
        if (is(failure, "28.*") || ofConnecting.matches("(?i).*(password|authentication failed).*")) {
            return "Check ratelimit.jdbc.user and ratelimit.jdbc.password, or those of the data source.";
        }
        if (is(failure, "3D000/.*|.*/(1049|90146|90149)")
                || ofConnecting.matches(".*(no such database|database .* does not exist).*")) {
            return "Create that database, and name it in the URL.";
        }
        if (is(failure, "90020/.*")) {
            return "An H2 file serves one process. Give each its own, or share a database server.";
        }
        if (is(failure, "(42501|3F000)/.*|.*/(1044|1142|1143|90040|90096)") || lacksTable(failure)) {
            return RIGHTS;
        }
        if (is(failure, "900(11|46|66)/.*|90113/.*")) {
            return "Check ratelimit.jdbc.url.";
        }
        return is(failure, "42.*") ? "Compare Weir's tables with the DDL in the manual." : null;
    }
}
