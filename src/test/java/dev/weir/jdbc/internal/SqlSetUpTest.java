package dev.weir.jdbc.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.Fixtures.admittedInRace;
import static dev.weir.Fixtures.storeOf;
import static dev.weir.testing.DatabaseProcess.USER;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Bill;
import dev.weir.Fixtures;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.internal.store.Board;
import dev.weir.internal.store.Breaker;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Futures;
import dev.weir.jdbc.JdbcStore;
import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Local;
import java.io.IOException;
import java.nio.file.Files;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a database must offer, and what Weir keeps in it. */
class SqlSetUpTest extends SqlFixture {
    private void assertRefused(String url, String user, String password, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Fixtures.limiter(keep(JdbcStore.builder().connect(url, user, password)), "p.rate=5/h"))
                .withMessageContainingAll(words)
                .withMessageNotContaining("hunter2");
    }

    @Test
    void aWrongPasswordDatabaseOrUrlIsAnErrorThatNamesTheCure() {
        assertRefused(database.url(), USER, "hunter2", "set up wrongly", "ratelimit.jdbc.password");
        assertRefused(database.url() + "x", USER, USER, "Create that database");
        assertRefused("jdbc:oracle:thin:scott/hunter2@localhost", USER, USER, "No driver", "PostgreSQL");
        assertRefused("postgres://weir:hunter2@localhost/weir", USER, USER, "expected a JDBC URL");
        assertRefused("jdbc:h2:relative;PASSWORD=hunter2", USER, null, "Check ratelimit.jdbc.url");
    }

    @Test
    void aUserNeedsNoMoreRightsThanTheManualGrantsAndIsToldOfAnyThatItLacks() throws IOException {
        database.execute(
                DatabaseProcess.IS_POSTGRESQL
                        ? "CREATE USER clerk PASSWORD 'clerk'"
                        : "CREATE USER clerk IDENTIFIED BY 'clerk'");
        assertRefused(database.url(), "clerk", "clerk", "Grant the user", "DDL");

        String manual = Files.readString(Local.project().resolve("docs/database.md"));
        String ddl = Files.readString(Local.project()
                .resolve("src/main/resources/dev/weir/jdbc/" + (DatabaseProcess.IS_POSTGRESQL ? "postgresql" : "mysql")
                        + ".sql"));
        assertThat(!DatabaseProcess.IS_POSTGRESQL || manual.contains(ddl))
                .as("the manual has the DDL")
                .isTrue();
        database.execute(ddl.strip().split(";\n", -1));
        List<String> grants = manual.lines()
                .filter(line -> line.startsWith("GRANT"))
                .map(line -> line.replace("shop", "clerk"))
                .toList();
        for (String grant : grants) {
            assertRefused(database.url(), "clerk", "clerk", "Grant the user");
            database.execute(grant);
        }
        Store node = keep(JdbcStore.builder().connect(database.url(), "clerk", "clerk"));
        String[] policy = {"p.rate=5/h", "p.key=user", "p.keep-usage=2d"};
        assertThat(Fixtures.limiter(node, policy).tryAcquire("p", "Žofia").degraded())
                .isFalse();
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        assertThat(Bill.read(node, today.minusDays(1), today, policy).rows().keySet())
                .singleElement()
                .asString()
                .endsWith("user=Žofia");
    }

    @Test
    void theTablesOfALaterReleaseAreLeftAlone() {
        node().close();
        database.execute("UPDATE weir_schema SET version = 2");
        assertRefused(database.url(), USER, USER, "schema 2", "Upgrade Weir");
    }

    @Test
    void callersThatACollationWouldConfuseAndOtherNamespacesStayApart() {
        RateLimiter limiter = Fixtures.limiter(node(), "p.rate=1/h", "p.key=user");
        assertThat(Stream.of("ana", "ANA", "ána", "ana ", "ana")
                        .map(user -> limiter.tryAcquire("p", user).allowed()))
                .containsExactly(true, true, true, true, false);
        Store other = keep(JdbcStore.builder().namespace("other").connect(database.url(), USER, USER));
        assertThat(admitted(Fixtures.limiter(other, "p.rate=1/h", "p.key=user"), "p", "ana", 2))
                .isEqualTo(1);
    }

    @Test
    void anAccountThatWasOverwrittenStartsAfreshAndHarmsNobody() {
        RateLimiter limiter = Fixtures.limiter(node(), "p.rate=5/h");
        limiter.tryAcquire("p", "ana");
        database.execute("UPDATE weir_account SET state = SUBSTRING(state FROM 1 FOR 20)");
        assertThat(limiter.tryAcquire("p", "ana")).matches(state -> !state.degraded() && state.remaining() == 4);
    }

    @Test
    void itCountsByTheDatabasesClockAndRemovesExpiredRows() {
        AtomicLong aheadMicros = new AtomicLong();
        StoreOptions options = StoreOptions.DEFAULTS.withTimeout(ofSeconds(10));
        LongUnaryOperator clock = reading -> reading + aheadMicros.get();
        Connections connections = Connections.to(database.url(), USER, USER);
        Store node = keep(storeOf(SqlCounters.open(connections, options, InstantSource.system(), clock)));
        RateLimiter limiter = Fixtures.limiter(node, "brief.rate=5/min", "long.rate=5/d");
        admittedInRace(
                20, 25, thread -> limiter.tryAcquire("brief", UUID.randomUUID().toString()));
        limiter.tryAcquire("long", "ana");
        assertThat(database.number("SELECT MAX(expires) FROM weir_account") - System.currentTimeMillis())
                .isBetween(ofHours(23).toMillis(), ofHours(25).toMillis());

        aheadMicros.set(Durations.micros(ofHours(1)));
        StoreHealth health = new StoreHealth("jdbc");
        Database cleaner = new Database(connections, options, health, new Breaker(health), clock);
        this.<AutoCloseable>keep(cleaner::close);
        new ExpiredRows(cleaner).startUnlessRunning();
        Local.await(
                "only the long row is left",
                ofSeconds(8),
                () -> database.number("SELECT COUNT(*) FROM weir_account") == 1);
        assertThat(limiter.peek("long", "ana").remaining()).isEqualTo(4);
    }

    @Test
    void nodesShareTheBoard() {
        Board board = node().backend().shared().board();
        long until = board.nowMillis() + 60_000;
        Futures.all(IntStream.range(0, 2500)
                        .<CompletableFuture<?>>mapToObj(i ->
                                board.post("bans", Map.of("caller" + i, new Board.Entry(until, "é\0" + i))))
                        .toList())
                .join();
        board.post("bans", Map.of("caller0", Board.Entry.ENDED)).join();

        Board other = node().backend().shared().board();
        assertThat(other.read("bans")).hasSize(2499).containsEntry("caller7", new Board.Entry(until, "é\0" + 7));
        assertThat(other.read("bans", 10)).hasSizeBetween(10, 1000);
        assertThat(List.of(other.size("bans"), other.size("nodes"))).containsExactly(2499, 0);
    }
}
