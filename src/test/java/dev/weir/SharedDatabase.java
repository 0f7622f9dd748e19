package dev.weir;

import dev.weir.testing.DatabaseProcess;

/** One database server for all of a JVM's tests. One that harms it brings it back. */
public final class SharedDatabase {
    private static final DatabaseProcess SERVER = new DatabaseProcess(false).start();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close));
    }

    private SharedDatabase() {}

    /** The server, with none of Weir's tables. */
    public static DatabaseProcess emptied() {
        SERVER.execute("DROP TABLE IF EXISTS weir_account, weir_entry, weir_usage, weir_schema");
        return SERVER;
    }
}
