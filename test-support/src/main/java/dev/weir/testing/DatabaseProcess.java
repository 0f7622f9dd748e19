package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real database server that a test can kill, freeze and restart. It is PostgreSQL, unless {@code WEIR_DATABASE} says
 * {@code pgbouncer}, which is PostgreSQL behind that pooler in transaction mode, {@code mariadb} or {@code mysql}.
 */
public final class DatabaseProcess implements AutoCloseable {
    public static final String KIND = requireNonNullElse(System.getenv("WEIR_DATABASE"), "postgresql");

    /** Also the name of the database, and the password. */
    public static final String USER = "weir";

    private static final boolean IS_POOLED = KIND.equals("pgbouncer");
    private static final String SERVER = IS_POOLED ? "postgresql" : KIND;
    public static final boolean IS_POSTGRESQL = SERVER.equals("postgresql");

    private final int serverPort = Local.freePort();
    private final int port = IS_POOLED ? Local.freePort() : serverPort;

    /** Not in the checkout, which PostgreSQL's own user may be unable to enter. */
    private final Path folder = Local.io(() -> Files.createTempDirectory("weir-database"));

    private final Path log = Local.folder("database").resolve("log");
    private final List<String> arguments;
    private @Nullable Process server;
    private @Nullable Process pooler;

    /** A test kills processes and not the machine, so only a benchmark needs the server to wait for the disk. */
    public DatabaseProcess(boolean waitsForDisk) {
        this.arguments =
                waitsForDisk ? List.of() : List.of(IS_POSTGRESQL ? "-F" : "--innodb-flush-log-at-trx-commit=2");
    }

    public DatabaseProcess start() {
        List<String> command = new ArrayList<>(List.of(
                Local.project().resolve("bin/serve-database").toString(),
                SERVER,
                Integer.toString(serverPort),
                folder.toString()));
        command.addAll(arguments);
        server = Local.start(new ProcessBuilder(command), log);
        await(serverPort);
        if (IS_POOLED && pooler == null) {
            pooler = startPooler();
        }
        await(port);
        return this;
    }

    private void await(int at) {
        Local.await("the database answers; see " + log, Duration.ofMinutes(2), () -> {
            DriverManager.getConnection(urlAt(at), USER, USER).close();
            return true;
        });
    }

    private Process startPooler() {
        Path settings = folder.resolve("pgbouncer.ini");
        Local.io(() -> Files.writeString(folder.resolve("users"), "\"weir\" \"weir\"\n\"clerk\" \"clerk\"\n"));
        Local.io(() -> Files.write(
                settings,
                List.of(
                        "[databases]",
                        "weir = host=" + Local.HOST + " port=" + serverPort,
                        "[pgbouncer]",
                        "listen_addr = " + Local.HOST,
                        "listen_port = " + port,
                        "unix_socket_dir =",
                        "pool_mode = transaction",
                        "default_pool_size = 3",
                        "server_round_robin = 1",
                        "server_login_retry = 1",
                        "auth_type = scram-sha-256",
                        "auth_file = " + folder.resolve("users"),
                        "ignore_startup_parameters = extra_float_digits",
                        System.getProperty("user.name").equals("root") ? "user = postgres" : "")));
        return Local.start(new ProcessBuilder("pgbouncer", settings.toString()), log);
    }

    private static String urlAt(int port) {
        return "jdbc:" + SERVER + "://" + Local.HOST + ":" + port + "/weir";
    }

    public String url() {
        return urlAt(port);
    }

    /** A connection of the test's own, past any pooler. */
    public Connection connect() {
        return Local.io(() -> DriverManager.getConnection(urlAt(serverPort), USER, USER));
    }

    public void execute(String... statements) {
        Local.io(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                for (String sql : statements) {
                    statement.execute(sql);
                }
            }
            return true;
        });
    }

    /** The first column of a query's one row. */
    public long number(String query) {
        return Local.io(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(query)) {
                return row.next() ? row.getLong(1) : 0;
            }
        });
    }

    public String log() {
        return Local.io(() -> new String(Files.readAllBytes(log), UTF_8));
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** PostgreSQL has a process for each connection, which may end at any moment. */
    private void signal(String name) {
        Process main = requireNonNull(server);
        Local.run(
                "sh",
                "-c",
                Stream.concat(Stream.of(main.toHandle()), main.descendants())
                        .map(child -> "kill -" + name + " " + child.pid() + "; ")
                        .collect(joining("", "", "true")));
    }

    public void kill() {
        if (server != null && server.isAlive()) {
            // Or it would replace its processes as they are killed.
            freeze();
            Local.kill(server);
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(pooler).ifPresent(Local::kill);
        kill();
        Local.run("rm", "-rf", folder.toString());
    }
}
