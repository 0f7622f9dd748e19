package dev.weir.bench;

import static dev.weir.testing.DatabaseProcess.USER;

import com.zaxxer.hikari.HikariDataSource;
import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.jdbc.JdbcStore;
import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Local;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Weir on PostgreSQL, beside the limiter that a team would write by hand, and with ten million rows. */
final class SqlBench {
    private static final String PLAIN = "One row lock for each call";
    private static final int KEYS = 10_000;
    private static final int MANY_ROWS = 10_000_000;
    private static final int EXPIRED_ROWS = 100_000;

    private SqlBench() {}

    private static JdbcStore store(DatabaseProcess database) {
        return JdbcStore.builder().timeout(Duration.ofSeconds(10)).connect(database.url(), USER, USER);
    }

    private static IntPredicate weir(JdbcStore store) {
        RateLimiter limiter = RateLimiter.builder(store)
                .policies(List.of(Policy.named("api")
                        .rate(RedisBench.NEVER_REACHED + "/h")
                        .build()))
                .build();
        List<String> callers = RedisBench.keys(KEYS);
        return key -> {
            Decision decision = limiter.tryAcquire("api", callers.get(key));
            return decision.allowed() && !decision.degraded();
        };
    }

    /** A fixed window. Its rows are made ahead. */
    private static boolean decidePlainly(DataSource pool, String caller) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement select =
                        connection.prepareStatement("SELECT used, ends FROM plain WHERE caller = ? FOR UPDATE");
                PreparedStatement update =
                        connection.prepareStatement("UPDATE plain SET used = ?, ends = ? WHERE caller = ?")) {
            select.setString(1, caller);
            long now = System.currentTimeMillis();
            try (ResultSet row = select.executeQuery()) {
                boolean goesOn = row.next() && row.getLong(2) > now;
                long used = goesOn ? row.getLong(1) : 0;
                if (used < RedisBench.NEVER_REACHED) {
                    update.setLong(1, used + 1);
                    update.setLong(
                            2,
                            goesOn ? row.getLong(2) : now + Duration.ofHours(1).toMillis());
                    update.setString(3, caller);
                    update.executeUpdate();
                }
                connection.commit();
                return used < RedisBench.NEVER_REACHED;
            }
        }
    }

    static void compare() {
        try (DatabaseProcess database = new DatabaseProcess(true).start();
                JdbcStore store = store(database);
                HikariDataSource pool = new HikariDataSource()) {
            database.execute(
                    "CREATE TABLE plain (caller TEXT PRIMARY KEY, used BIGINT, ends BIGINT) WITH (fillfactor = 70)",
                    "INSERT INTO plain SELECT 'user' || n, 0, 0 FROM generate_series(0, " + KEYS + ") n",
                    "ANALYZE plain");
            pool.setJdbcUrl(database.url());
            pool.setUsername(USER);
            pool.setPassword(USER);
            pool.setAutoCommit(false);
            pool.setMaximumPoolSize(10);
            List<String> callers = RedisBench.keys(KEYS);
            Map<String, IntPredicate> limiters = new LinkedHashMap<>();
            limiters.put("Weir", weir(store));
            limiters.put(PLAIN, key -> Local.io(() -> decidePlainly(pool, callers.get(key))));
            // Among many busy threads the compiler gets too little time, so each first runs on a few.
            limiters.values()
                    .forEach(limiter -> IntStream.of(2, 16, 16)
                            .forEach(threads -> Drive.measure(limiter, KEYS, threads, Long.MAX_VALUE)));
            run("10,000 keys, 200 threads", limiters, KEYS, 200, PLAIN);
            run("one hot key, 200 threads", limiters, 1, 200, PLAIN);
            run("10,000 keys, one thread", limiters, KEYS, 1, PLAIN);
        }
    }

    private static void run(String title, Map<String, IntPredicate> limiters, int keys, int threads, String baseline) {
        Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
        limiters.forEach(
                (name, limiter) -> rounds.put(name, () -> Drive.measure(limiter, keys, threads, Long.MAX_VALUE)));
        Table.interleaved(rounds).print("On PostgreSQL: " + title, baseline);
    }

    static void withManyRows() {
        try (DatabaseProcess small = new DatabaseProcess(true).start();
                JdbcStore ofSmall = store(small);
                DatabaseProcess large = new DatabaseProcess(true).start();
                JdbcStore ofLarge = store(large)) {
            addRows(large, 0, MANY_ROWS, Long.MAX_VALUE);
            large.execute("VACUUM ANALYZE", "CHECKPOINT");
            Map<String, IntPredicate> limiters = new LinkedHashMap<>();
            limiters.put("No other rows", weir(ofSmall));
            limiters.put("Ten million other rows", weir(ofLarge));
            limiters.values()
                    .forEach(limiter -> IntStream.of(2, 16, 16)
                            .forEach(threads -> Drive.measure(limiter, KEYS, threads, Long.MAX_VALUE)));
            run("10,000 keys, 200 threads", limiters, KEYS, 200, "No other rows");
            System.out.printf(
                    Locale.ROOT,
                    "%nThe clean-up removes %,.0f rows a second with no others, and %,.0f among ten million.%n",
                    cleanUp(small),
                    cleanUp(large));
        }
    }

    private static void addRows(DatabaseProcess database, int from, int count, long expires) {
        database.execute("INSERT INTO weir_account SELECT decode(md5(n::text), 'hex') AS id, " + expires
                + ", decode(repeat('00', 56), 'hex') FROM generate_series(" + from + ", " + (from + count - 1)
                + ") n ORDER BY id");
    }

    private static double cleanUp(DatabaseProcess database) {
        addRows(database, MANY_ROWS, EXPIRED_ROWS, 1);
        LongSupplier left = () -> database.number("SELECT COUNT(*) FROM weir_account WHERE expires = 1");
        Local.await("the clean-up begins", Duration.ofMinutes(1), () -> left.getAsLong() < EXPIRED_ROWS);
        long before = left.getAsLong();
        long began = System.nanoTime();
        Local.sleep(Duration.ofSeconds(2));
        return (double) (before - left.getAsLong()) * 1e9 / (double) (System.nanoTime() - began);
    }
}
