package dev.weir.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Bill;
import dev.weir.Fixtures;
import dev.weir.config.internal.Sources;
import dev.weir.testing.RedisProcess;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which store an application's settings choose. */
class StoresTest {
    private static final String[] BILLED = {"api.rate=1000/month", "api.key=user", "api.keep-usage=9d"};

    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);

    private static Weir start(String... lines) {
        return Weir.start(
                Sources.of(Fixtures.settings(lines)),
                Components.services(StoresTest.class.getClassLoader()),
                List.of());
    }

    /** Starts a node, serves so many calls, and stops it. Returns its export. */
    private Bill serve(int calls, String... store) {
        Weir weir = start(Stream.concat(Stream.of(store), Stream.of(BILLED).map(line -> "policy." + line))
                .toArray(String[]::new));
        try {
            assertThat(Fixtures.admitted(weir.limiter, "api", "ana", calls)).isEqualTo(calls);
            return Bill.read(weir.engine.usage, today, today.plusDays(1), BILLED);
        } finally {
            weir.stop();
        }
    }

    private static long total(Bill bill) {
        return bill.rows().values().stream().mapToLong(Long::longValue).sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate.pro=5/s, 1000/month", "rate.pro=100/25h", "keep-usage=1d"})
    void longUsageNeedsAStoreThatLastsOrLeaveToForget(String setting) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start("policy.api.rate=5/day", "policy.api." + setting))
                .withMessageContainingAll("\"api\"", "ratelimit.jdbc.url", "ratelimit.store=memory");
        start("policy.api.rate=5/day", "policy.api." + setting, "store=memory").stop();
        start("policy.api.rate=5/day", "policy.api." + setting, "enabled=false").stop();
    }

    @Test
    void inMemoryTheExportSaysSinceWhenItCounts() {
        assertThat(serve(3, "store=memory").gaps())
                .singleElement()
                .asString()
                .contains("a restart forgets", "only since " + today);
    }

    @Test
    void aDatabaseBeatsLeaveToForgetAndLeavesNoThread(@TempDir Path folder) {
        String[] store = {
            "store=memory",
            "jdbc.url=jdbc:h2:" + folder.resolve("weir"),
            "jdbc.user=sa",
            "jdbc.password=\"a # b\"",
            "jdbc.timeout=10s"
        };
        serve(3, store);
        assertThat(total(serve(4, store))).isEqualTo(7);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("weir-jdbc"));
        store[3] = "jdbc.password=a";
        assertThatIllegalArgumentException()
                .isThrownBy(() -> serve(1, store))
                .withMessageContaining("ratelimit.jdbc.password");
    }

    @Test
    void besideADatabaseTheExportIsWholeWhateverRedisLoses(@TempDir Path folder) {
        try (RedisProcess redis = new RedisProcess().start()) {
            String[] both = {"redis.url=" + redis.url(), "jdbc.url=jdbc:h2:" + folder.resolve("weir")};
            serve(1, both[0]);
            assertThat(total(serve(10, both)))
                    .as("with what was kept in Redis before")
                    .isEqualTo(11);
            assertThat(redis.call("KEYS", "*:cal:*")).contains("user=ana");
            redis.kill();
            serve(100, both);
            redis.start();
            assertThat(total(serve(500, both))).isEqualTo(610);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
        store=postgres -> ratelimit.jdbc.url
        jdbc.url=postgres://weir:hunter2@db/shop -> expected a JDBC URL
        jdbc.url=jdbc:sqlserver://db;password=hunter2 -> No driver
        jdbc.url=jdbc:h2:mem:a|jdbc.data-source=jdbc/shop -> keep one
        jdbc.data-source=jdbc/shop -> the name of no DataSource
        jdbc.data-source=jdbc/shop|jdbc.password=hunter2 -> its own user and password
        jdbc.url=jdbc:h2:mem:a|jdbc.timeout=0s -> at least 1 ms
        policy.p.rate=5/month from 32 -> from 1 to 31
        policy.p.rate=5/week from 2 -> only a month
        """)
    void aWrongSettingNamesItsCureAndNoPassword(String lines, String cure) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(lines.split("\\|", -1)))
                .withMessageContaining(cure)
                .withMessageNotContaining("hunter2");
    }

    @Test
    void aTestThatLeavesTheDataSourceOutCountsInMemory() {
        Components ofTest = new Components() {
            @Override
            public <T> List<T> all(Class<T> type) {
                return List.of();
            }

            @Override
            public boolean isTestWithoutDataSource() {
                return true;
            }
        };
        Weir weir = Weir.start(
                Sources.of(Fixtures.settings("jdbc.data-source=dataSource", "policy.api.rate=1/month")),
                ofTest,
                List.of());
        assertThat(Fixtures.admitted(weir.limiter, "api", "ana", 2)).isEqualTo(1);
        weir.stop();
    }
}
