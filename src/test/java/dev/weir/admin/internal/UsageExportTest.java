package dev.weir.admin.internal;

import static dev.weir.testing.DatabaseProcess.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.SharedDatabase;
import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.config.Policies;
import dev.weir.internal.api.EngineLimiter;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.CompiledPolicy;
import dev.weir.jdbc.JdbcStore;
import dev.weir.memory.InMemoryStore;
import dev.weir.redis.RedisStore;
import dev.weir.testing.ChildJvm;
import dev.weir.testing.DatabaseProcess;
import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageExportTest {

    private static Engine engine(Store store, String name) {
        Engine engine = new Engine(store.backend(), List.of());
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "ratelimit.policy." + name + ".rate",
                "unlimited",
                "ratelimit.policy." + name + ".keep-usage",
                "2d",
                "ratelimit.policy." + name + ".key",
                "user",
                "ratelimit.policy.other.rate",
                "1/s"));
        engine.install(StreamSupport.stream(Policies.from(settings).spliterator(), false)
                .map(Policy::definition)
                .toList());
        return engine;
    }

    private static UsageExport export(Engine engine, String policy, String from, String to) {
        return new UsageExport(engine, new Command("operator", Map.of("policy", policy, "from", from, "to", to)::get));
    }

    @Test
    void namesStayTextAndOldDaysGo() throws IOException {
        TestClock clock = new TestClock();
        clock.set("2096-01-01T12:00:00Z");
        Engine engine = engine(InMemoryStore.create(clock), "+a,b");
        RateLimiter limiter = new EngineLimiter(engine, () -> {});
        limiter.tryAcquire("ab", "forgotten");
        clock.advance(ofDays(3));
        limiter.tryAcquire("ab", "=SUM(A1),\"x\"\r\n", 2);
        limiter.tryAcquire("ab", Key.of("@kind", "x"));
        limiter.refund(limiter.tryAcquire("ab", "refunded"));
        ByteArrayOutputStream csv = new ByteArrayOutputStream();
        export(engine, "ab", "0001-01-01", "9999-12-31").writeTo(csv);
        assertThat(csv.toString(UTF_8).split("\r\n", -1))
                .containsExactly(
                        "day,policy,caller,used",
                        "2096-01-04,\"'+a,b\",'@kind=x,1",
                        "2096-01-04,\"'+a,b\",user=%3dSUM%28A1%29%2c%22x%22%0d%0a,2",
                        "INCOMPLETE: 0001-01-01 to 2096-01-01: keep-usage does not reach back so far",
                        "");
    }

    @ParameterizedTest
    @CsvSource({
        "other, 2030-01-01, keeps no usage",
        "api, 1.1.2030, is a day",
        "api, 2031-01-01, is before",
        "api, '', is missing"
    })
    void aWrongRequestIsNamed(String policy, String from, String words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> export(engine(InMemoryStore.create(), "api"), policy, from, "2030-01-31"))
                .withMessageContaining(words);
    }

    /** Prints the number of rows in an export. */
    public static final class CountRows {
        public static void main(String[] arguments) throws IOException {
            try (Store store = arguments[0].startsWith("jdbc:")
                    ? JdbcStore.builder().connect(arguments[0], USER, USER)
                    : RedisStore.builder().timeout(ofSeconds(10)).connect(arguments[0])) {
                AtomicLong lines = new AtomicLong();
                export(engine(store, "api"), "api", arguments[1], arguments[1]).writeTo(new OutputStream() {
                    @Override
                    public void write(int b) {
                        lines.addAndGet(b == '\n' ? 1 : 0);
                    }

                    @Override
                    public void write(byte[] bytes, int from, int length) {
                        IntStream.range(from, from + length).forEach(i -> write(bytes[i]));
                    }
                });
                // The others are the heading, and a mark for the day on which counting began.
                System.out.println("rows: " + (lines.get() - 2));
            }
        }

        private CountRows() {}
    }

    @Test
    void aMillionRowsFitASmallHeapAndComeInSmallParts() {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        try (RedisProcess redis = new RedisProcess().start();
                RedisCli cli = new RedisCli(redis.port)) {
            try (Store store = RedisStore.builder().timeout(ofSeconds(10)).connect(redis.url())) {
                CompiledPolicy policy = engine(store, "api").policy("api");
                for (int i = 0; i < 1_000_000; i++) {
                    store.backend().shared().usage().add(policy, today, CallerId.of("user", "customer" + i, false), 1);
                    if (i % 50_000 == 0) {
                        // A reading first sends what is unsent, which keeps that within the budget.
                        store.backend()
                                .shared()
                                .usage()
                                .read(policy, LocalDate.EPOCH, LocalDate.EPOCH, (day, part) -> {});
                    }
                }
            }
            cli.call("CONFIG", "RESETSTAT");
            assertThat(Local.run(ChildJvm.command("32m", CountRows.class, redis.url(), today.toString())))
                    .contains("rows: 1000000");
            assertThat(cli.scriptCalls()).isGreaterThan(950);
        }
    }

    @Test
    void soDoAMillionRowsOfADatabase() {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        DatabaseProcess database = SharedDatabase.emptied();
        JdbcStore.builder().connect(database.url(), USER, USER).close();
        // Written directly, since a node would take a minute.
        database.execute("INSERT INTO weir_usage (id, caller, used) SELECT decode('"
                + CallerId.digest("ratelimit usage:api:" + today)
                + "' || lpad(to_hex(n), 32, '0'), 'hex'), 'user=customer' || n, 1 FROM generate_series(1, 1000000) n");
        assertThat(Local.run(ChildJvm.command("32m", CountRows.class, database.url(), today.toString())))
                .contains("rows: 1000000");
    }
}
