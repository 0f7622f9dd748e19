package dev.weir.jdbc.internal;

import static dev.weir.Fixtures.admitted;
import static dev.weir.testing.DatabaseProcess.USER;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.weir.Bill;
import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.OutageStory;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.jdbc.JdbcStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Local;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fleet on one database, while that or a node fails. */
class SqlFaultsTest extends SqlFixture {
    private static final String[] BILLED = {
        "api.rate=1000000/month", "api.key=user", "api.keep-usage=9d", "api.refund-on=5xx"
    };

    /** Takes the URL, a seed and a folder to meet the others in. It prints how many calls each policy admitted. */
    public static final class Racer {
        public static void main(String[] arguments) throws IOException {
            try (Store store = JdbcStore.builder()
                    .timeout(ofSeconds(20))
                    .refusalCache(Duration.ZERO)
                    .connect(arguments[0], USER, USER)) {
                RateLimiter limiter = Fixtures.limiter(
                        store,
                        "a.rate=40/h",
                        "b.rate=1/h burst 40",
                        "c.rate=40/h",
                        "c.algorithm=fixed-window",
                        "all.rate=100000/h",
                        "all.key=global");
                File meeting = Files.createFile(Path.of(arguments[2], arguments[1]))
                        .getParent()
                        .toFile();
                Local.await("all have started", ofSeconds(60), () -> meeting.list().length == 3);
                Map<String, LongAdder> admitted = new ConcurrentSkipListMap<>();
                Local.race(8, thread -> {
                    Random random = new Random(Long.parseLong(arguments[1]) * 8 + thread);
                    for (int call = 0; call < 250; call++) {
                        List<String> policies = new ArrayList<>(List.of("a", "b", "c"));
                        Collections.shuffle(policies, random);
                        Map<String, Key> keys = new LinkedHashMap<>();
                        policies.subList(0, 1 + random.nextInt(3))
                                .forEach(policy -> keys.put(policy, Key.of("ip", "c" + random.nextInt(10))));
                        if (random.nextBoolean()) {
                            keys.put("all", Key.global());
                        }
                        Decision decision = limiter.tryAcquire(keys);
                        assertThat(decision.degraded()).isFalse();
                        keys.keySet()
                                .forEach(policy -> admitted.computeIfAbsent(policy, unused -> new LongAdder())
                                        .add(decision.allowed() ? 1 : 0));
                    }
                    return true;
                });
                System.out.println("admitted " + admitted);
            }
        }

        private Racer() {}
    }

    @Test
    void threeJvmsMakeTheTablesAtOnceAndAdmitExactlyTheLimit() {
        Path meeting = Local.folder("racers");
        int logBefore = database.log().length();
        String printed = String.join(
                "",
                Local.race(
                        3,
                        seed -> Local.run(
                                ChildJvm.command("64m", Racer.class, database.url(), "" + seed, meeting.toString()))));

        Function<String, Long> admitted = policy -> Pattern.compile("[{ ]" + policy + "=(\\d+)")
                .matcher(printed)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
        assertThat(Stream.of("a", "b", "c").map(admitted)).as(printed).containsOnly(400L);
        assertThat(Fixtures.limiter(node(), "all.rate=100000/h", "all.key=global")
                        .peek("all", Key.global())
                        .remaining())
                .isEqualTo(100_000 - admitted.apply("all"));
        assertThat(database.log().substring(logBefore)).doesNotContainIgnoringCase("deadlock");
    }

    @Test
    void throughAFreezeAndAKillNoCallWaitsLongAndTheExportIsExact() throws Exception {
        LocalDate firstDay = LocalDate.now(ZoneOffset.UTC);
        List<Store> nodes = List.of(node(), node());
        List<RateLimiter> limiters =
                nodes.stream().map(node -> Fixtures.limiter(node, BILLED)).toList();
        Map<String, Long> tally = new ConcurrentHashMap<>();
        AtomicBoolean serving = new AtomicBoolean(true);
        CompletableFuture<List<Long>> longestWaits = CompletableFuture.supplyAsync(() -> Local.race(8, thread -> {
            Random random = new Random(thread);
            long longest = 0;
            while (serving.get()) {
                String user = "user" + random.nextInt(200);
                long began = System.nanoTime();
                Decision decision = limiters.get(thread % 2).tryAcquire("api", user, 1 + random.nextInt(9));
                longest = Math.max(longest, System.nanoTime() - began);
                boolean fails = random.nextInt(4) == 0;
                limiters.get(thread % 2).settle(decision, fails ? 500 : 200);
                if (!fails) {
                    tally.merge("user=" + user, decision.cost(), Long::sum);
                }
                Local.sleep(ofMillis(2));
            }
            return longest;
        }));
        try {
            Local.sleep(ofMillis(1200));
            database.freeze();
            Local.sleep(ofSeconds(4));
            database.thaw();
            nodes.forEach(SqlFixture::awaitUp);
            Local.sleep(ofMillis(1200));
            database.kill();
            Local.sleep(ofMillis(1200));
            database.start();
            nodes.forEach(SqlFixture::awaitUp);
        } finally {
            serving.set(false);
        }

        assertThat(longestWaits.get()).allMatch(nanos -> nanos < ofSeconds(3).toNanos());
        assertThat(nodes).allMatch(node -> node.backend().health().outages() >= 2);
        Bill bill = Bill.read(nodes.get(0), firstDay, firstDay.plusDays(1), BILLED);
        assertThat(bill.rows().entrySet().stream()
                        .collect(Collectors.toMap(row -> row.getKey().substring(11), Map.Entry::getValue, Long::sum)))
                .isEqualTo(tally);
        assertThat(bill.gaps()).singleElement().asString().contains("has counted only since");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket", "calendar"})
    void whatHappensInAnOutageReachesTheDatabaseAfterIt(String algorithm) {
        AtomicBoolean isCutOff = new AtomicBoolean();
        Store node = keep(JdbcStore.using(cutOffWhile(isCutOff)));
        OutageStory.play(node, node(), algorithm, () -> isCutOff.set(true), () -> isCutOff.set(false));
    }

    private DataSource cutOffWhile(AtomicBoolean isCutOff) {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (self, method, arguments) -> {
                    if (isCutOff.get()) {
                        throw new SQLException("no route", "08001");
                    }
                    return database.connect();
                });
    }

    private HikariDataSource poolOfOne() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(database.url());
        config.setUsername(USER);
        config.setPassword(USER);
        config.setMaximumPoolSize(1);
        config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        config.addDataSourceProperty("prepareThreshold", "0");
        return keep(new HikariDataSource(config));
    }

    @Test
    void aPoolThatTheApplicationHasExhaustedIsAnOutage() throws SQLException {
        HikariDataSource pool = poolOfOne();
        Store node = keep(JdbcStore.using(pool));
        RateLimiter limiter = Fixtures.limiter(node, "p.rate=5/h");
        assertThat(limiter.tryAcquire("p", "ana").degraded()).isFalse();

        try (Connection taken = pool.getConnection();
                Statement statement = taken.createStatement();
                ResultSet setting = statement.executeQuery(
                        DatabaseProcess.IS_POSTGRESQL ? "SHOW statement_timeout" : "SELECT 28800 - @@wait_timeout")) {
            assertThat(setting.next() ? setting.getString(1) : "")
                    .as("the connection is as Weir found it")
                    .isEqualTo("0");
            assertThat(limiter.acquireAsync("p", Key.of("ip", "ana"), 1, Duration.ZERO))
                    .succeedsWithin(ofSeconds(4))
                    .matches(Decision::degraded);
            assertThat(node.backend().health().isUp()).isFalse();
        }
        awaitUp(node);
        assertThat(limiter.peek("p", "ana")).matches(state -> !state.degraded() && state.remaining() == 3);
    }

    @Test
    void theDatabaseFreesTheRowsOfANodeThatFreezesInATransaction() throws SQLException {
        RateLimiter limiter = Fixtures.limiter(
                keep(JdbcStore.builder().timeout(ofSeconds(10)).connect(database.url(), USER, USER)), "p.rate=5/h");
        Transaction frozen =
                new Transaction(keep(database.connect()), ofSeconds(1), ofSeconds(1), micros -> micros, () -> {});
        frozen.begin();
        frozen.lock(Table.ACCOUNT, List.of(RowId.of("ratelimit", "p:ip=ana")));

        assertThat(limiter.tryAcquire("p", "ana").degraded()).isFalse();
        assertThatThrownBy(frozen::commit).isInstanceOf(SQLException.class);
    }

    @Test
    void aConnectionThatWasClosedWhileIdleIsNoOutage() {
        Store node = node();
        RateLimiter limiter = Fixtures.limiter(node, "p.rate=5/h");
        limiter.tryAcquire("p", "ana");
        database.kill();
        database.start();
        assertThat(limiter.tryAcquire("p", "ana")).matches(state -> !state.degraded() && state.remaining() == 3);
    }
}
