package dev.weir.jdbc.internal;

import static dev.weir.Fixtures.storeOf;
import static dev.weir.testing.DatabaseProcess.USER;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.Bill;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.Overrides;
import dev.weir.internal.store.Shared;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Text;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Schema 1, which every later build must read. The folder {@code schema-1} is what users' databases hold: never change
 * its lines, only add to them.
 */
class SqlFormatTest extends SqlFixture {
    static final String[] POLICIES = {
        "sliding.rate=10/min, 10000/h",
        "sliding.key=user",
        "fixed.rate=10/90s",
        "fixed.algorithm=fixed-window",
        "bucket.rate=1/s burst 10",
        "bucket.key=header:X-Api-Key",
        "login.rate=1/h",
        "login.ban=2h",
        "login.refund-on=2xx",
        "slots.max-concurrent=3",
        "billed.rate=10/month from 15",
        "billed.key=user",
        "billed.notify-at=80%, 90%",
        "billed.keep-usage=9d"
    };

    private static final Path FIXTURE = Path.of("test/resources/schema-1");

    final TestClock clock = new TestClock();
    final List<Integer> notices = new CopyOnWriteArrayList<>();

    Store open(String url) {
        return keep(storeOf(SqlCounters.open(
                Connections.to(url, USER, USER),
                StoreOptions.DEFAULTS.withTimeout(ofSeconds(10)),
                clock,
                reading -> ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()))));
    }

    RateLimiter limiter(Store store) {
        return Fixtures.limiter(
                store,
                new RateLimitListener() {
                    @Override
                    public void onThreshold(String policy, String caller, int percent, Decision decision) {
                        notices.add(percent);
                    }
                },
                POLICIES);
    }

    /** A row is its table and its columns, between spaces. Bytes begin with 0x. */
    private static void load(String url) throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection(url, USER, USER);
                Statement statement = connection.createStatement()) {
            for (String sql : Files.readString(
                            FIXTURE.resolve(Text.lower(Dialect.of(connection).name()) + ".sql"))
                    .strip()
                    .split(";\n", -1)) {
                statement.execute(sql);
            }
            for (String line : Files.readAllLines(FIXTURE.resolve("rows.txt"))) {
                String[] words = line.split(" ", -1);
                try (PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO " + words[0] + " VALUES " + Dialect.marks(words.length - 1))) {
                    for (int column = 1; column < words.length; column++) {
                        insert.setObject(column, valueOf(words[column]));
                    }
                    insert.execute();
                }
            }
        }
    }

    private static Object valueOf(String word) {
        if (word.startsWith("0x")) {
            return HexFormat.of().parseHex(word.substring(2));
        }
        return word.matches("\\d+") ? Long.valueOf(word) : word.matches("[\\d-]+") ? LocalDate.parse(word) : word;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void storedStateIsReadRightly(boolean inH2) throws IOException, SQLException {
        String url = inH2 ? "jdbc:h2:" + Local.folder("h2").resolve("weir") : database.url();
        load(url);
        clock.advance(ofMillis(2500));
        Store store = open(url);
        RateLimiter limiter = limiter(store);

        assertThat(Stream.of(
                        limiter.peek("sliding", "alice"),
                        limiter.peek("fixed", "192.0.2.1"),
                        limiter.peek("bucket", "secret"),
                        limiter.peek("billed", "Zoë")))
                .extracting(Decision::remaining, Decision::resetAfter)
                .containsExactly(
                        tuple(5L, ofMillis(3_599_500)),
                        tuple(5L, ofMillis(87_500)),
                        tuple(7L, ofMillis(2500)),
                        tuple(2L, Duration.between(clock.instant(), Instant.parse("2096-02-15T00:00:00Z"))));
        assertThat(limiter.peek("login", "mallory").retryAfter())
                .contains(ofHours(2).minusMillis(2500));
        assertThat(limiter.tryAcquire("login", "pending"))
                .matches(decision -> !decision.allowed() && !decision.banned());
        assertThat(limiter.peek("slots", "busy").remaining()).isEqualTo(2);
        limiter.tryAcquire("billed", "Zoë");
        assertThat(notices).containsExactly(90);

        Shared shared = store.backend().shared();
        assertThat(shared.overrides().ofPolicies())
                .isEqualTo(Map.of("sliding", new LiveOverride("20/min", "shadow", 0, "operator")));
        assertThat(shared.overrides().ofCallersSince(0))
                .isEqualTo(new Overrides.Update(
                        1,
                        true,
                        Map.of(
                                PolicyCaller.parse("billed:user=bob"),
                                Optional.of(new LiveOverride("50/month", "", 0, "operator")))));
        assertThat(shared.board().read("bans"))
                .isEqualTo(Map.of("login:ip=mallory", new Board.Entry(4009254087654L, "operator")));
        LocalDate day = LocalDate.of(2096, 1, 17);
        assertThat(Bill.read(store, day, day, "billed.rate=1/s", "billed.keep-usage=9d"))
                .isEqualTo(new Bill(
                        Map.of(day + " user=Zoë", 9L),
                        List.of(day + ": this store has counted only since 2096-01-17T09:41:27Z")));
    }
}
