package dev.weir.jdbc.internal;

import dev.weir.internal.store.JdbcSettings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where a store's connections come from. */
public final class Connections {
    private static final int CONNECT_SECONDS = 10;

    private static final Map<String, String> DRIVERS = Map.of(
            "postgresql",
            "org.postgresql:postgresql",
            "mysql",
            "com.mysql:mysql-connector-j",
            "mariadb",
            "org.mariadb.jdbc:mariadb-java-client",
            "h2",
            "com.h2database:h2");

    private interface Source {
        Connection open() throws SQLException;
    }

    /** Whether one is kept between transactions. A pool's goes back at once. */
    final boolean areOwn;

    private final Source source;
    private final List<String> secrets;

    private Connections(boolean areOwn, Source source, List<String> secrets) {
        this.areOwn = areOwn;
        this.source = source;
        this.secrets = secrets;
    }

    public static Connections of(DataSource pool) {
        return new Connections(false, pool::getConnection, List.of());
    }

    /** Connects to nothing yet. Throws {@link IllegalArgumentException} if no driver takes the URL. */
    public static Connections to(String url, @Nullable String user, @Nullable String password) {
        String kind = JdbcSettings.checkUrl(url).split(":", 3)[1];
        Driver driver = driverFor(url)
                .orElseThrow(() -> new IllegalArgumentException(
                        DRIVERS.containsKey(kind)
                                ? "No driver takes this jdbc:" + kind + " URL. Check its form, and add the dependency "
                                        + DRIVERS.get(kind) + " to the application."
                                : "No driver takes a URL that begins with jdbc:" + kind
                                        + ". Weir counts in PostgreSQL, MySQL, MariaDB or H2."));
        Properties properties = new Properties();
        properties.putAll(defaultsFor(kind, url));
        Optional.ofNullable(user).ifPresent(name -> properties.put("user", name));
        Optional.ofNullable(password).ifPresent(secret -> properties.put("password", secret));
        return new Connections(
                true,
                () -> {
                    Connection connection = driver.connect(url, (Properties) properties.clone());
                    connection.setAutoCommit(false);
                    return connection;
                },
                List.of(url));
    }

    /** {@link DriverManager} looks for drivers once, which in a container is before the application's own are there. */
    private static Optional<Driver> driverFor(String url) {
        return Stream.concat(
                        ServiceLoader.load(Driver.class).stream().map(ServiceLoader.Provider::get),
                        DriverManager.drivers())
                .filter(driver -> {
                    try {
                        return driver.acceptsURL(url);
                    } catch (SQLException e) {
                        return false;
                    }
                })
                .findFirst();
    }

    /** No driver bounds the wait for a server that accepts a connection and then says nothing. */
    private static Map<String, String> defaultsFor(String kind, String url) {
        String millis = Integer.toString(CONNECT_SECONDS * 1000);
        return switch (kind) {
            // A pooler hands each transaction to any session, where a named statement is missing or is another's.
            case "postgresql" ->
                Map.of(
                        "socketTimeout",
                        Integer.toString(CONNECT_SECONDS),
                        "prepareThreshold",
                        "0",
                        "ApplicationName",
                        "Weir");
            case "mysql", "mariadb" -> Map.of("connectTimeout", millis, "socketTimeout", millis);
            // H2 would close its file as the JVM begins to end, before Weir has sent its last usage.
            case "h2" ->
                url.matches("(?i).*;(DB_CLOSE_ON_EXIT|AUTO_SERVER)=.*")
                        ? Map.of()
                        : Map.of("DB_CLOSE_ON_EXIT", "FALSE");
            default -> Map.of();
        };
    }

    Connection open() throws SQLException {
        return source.open();
    }

    /** A driver's message can quote the URL, and the URL can hold a password. */
    String withoutSecrets(String message) {
        return secrets.stream().reduce(message, (text, secret) -> text.replace(secret, "***"));
    }
}
