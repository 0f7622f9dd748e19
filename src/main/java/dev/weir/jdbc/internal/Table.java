package dev.weir.jdbc.internal;

import dev.weir.internal.support.Text;
import java.util.List;

/** The tables of schema 1 that hold data. Each has the primary key {@code id}, a {@link RowId}. */
enum Table {
    ACCOUNT("expires", "state"),
    ENTRY("expires", "name", "content"),
    USAGE("namespace", "policy", "usage_day", "caller", "used");

    private final String columns;

    Table(String... columns) {
        this.columns = String.join(", ", columns);
    }

    /** Those after {@code id}. */
    List<String> columns() {
        return List.of(columns.split(", ", -1));
    }

    @Override
    public String toString() {
        return "weir_" + Text.lower(name());
    }
}
