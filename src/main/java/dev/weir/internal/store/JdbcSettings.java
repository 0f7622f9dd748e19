package dev.weir.internal.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The database that the settings name, by a URL or by the name of a {@code DataSource}. Its text shows no password. */
public record JdbcSettings(
        @Nullable String url,
        @Nullable String user,
        @Nullable String password,
        @Nullable String dataSource,
        Duration timeout) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(1);

    public static String checkUrl(String url) {
        if (!url.matches("jdbc:[\\w-]+:.+")) {
            throw new IllegalArgumentException(
                    "expected a JDBC URL, such as \"jdbc:postgresql://localhost:5432/shop\"");
        }
        return url;
    }

    @Override
    public String toString() {
        return "JdbcSettings[" + timeout + "]";
    }
}
