package dev.weir.redis.internal;

import static dev.weir.Fixtures.admittedInRace;
import static dev.weir.Fixtures.storeOf;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.Fixtures;
import dev.weir.Key;
import dev.weir.Logged;
import dev.weir.RateLimiter;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreHealth;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** A limiter on a Redis that the test harms, with the default timeout and refusal cache unless it says otherwise. */
abstract class FaultFixture {
    private static final String[] POLICIES = {
        "local.rate=3/h",
        "allow.rate=3/h",
        "allow.on-store-failure=allow",
        "deny.rate=3/h",
        "deny.on-store-failure=deny",
        "rr.rate=3/h",
        "rr.algorithm=redisson"
    };

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    final Logged log = keep(new Logged());
    RateLimiter limiter;
    StoreHealth health;

    <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    /** The policies are added to "local", "allow", "deny" and "rr", which each admit 3 an hour. */
    void connect(Connector connector, String... policies) {
        use(RedisCounters.open(connector, StoreOptions.DEFAULTS), policies);
    }

    void use(Backend backend, String... policies) {
        health = backend.health();
        limiter = keep(Fixtures.limiter(
                storeOf(backend),
                Stream.concat(Stream.of(POLICIES), Stream.of(policies)).toArray(String[]::new)));
    }

    RedisProcess connectTo(String... configuration) {
        RedisProcess redis = keep(new RedisProcess(configuration)).start();
        connect(Connector.toUrl(redis.url()));
        return redis;
    }

    RedissonClient ownClient(Consumer<Config> servers) {
        Config config = new Config().setCodec(StringCodec.INSTANCE);
        servers.accept(config);
        RedissonClient client = Redisson.create(config);
        keep(() -> client.shutdown(0, 2, TimeUnit.SECONDS));
        return client;
    }

    /** The first lines of the manual's ACL, as the rules of a user. */
    static String manualsAcl(int lines) {
        String command = "ACL SETUSER weir ";
        return Local.io(() -> Files.readAllLines(Local.project().resolve("docs/redis.md"))).stream()
                .filter(line -> line.startsWith(command))
                .limit(lines)
                .map(line -> line.substring(command.length()))
                .collect(joining(" "));
    }

    void assertSharedAgain(String story) {
        Duration took = Local.await(
                "limits are shared again",
                ofSeconds(5),
                () -> !limiter.tryAcquire("local", UUID.randomUUID().toString()).degraded());
        System.out.println(story + ": shared again after " + took.toMillis() + " ms");
    }

    void assertNothingWasDegraded() {
        assertThat(log.lines).isEmpty();
        assertThat(List.of(health.outages(), health.degraded.sum())).containsExactly(0L, 0L);
    }

    /** Two policies for each of many callers, which on a Cluster are in different slots. */
    void assertExact() {
        assertThat(admittedInRace(
                        20,
                        5,
                        thread -> limiter.tryAcquire(
                                Map.of("local", Key.of("ip", "c" + thread), "deny", Key.of("ip", "c" + thread)))))
                .isEqualTo(60);
        assertNothingWasDegraded();
    }

    void assertSetUpFault(Connector connector, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> connect(connector))
                .withMessageContainingAll(words)
                .withMessageContaining("set up wrongly")
                .withMessageNotContaining("hunter2");
        assertThat(log.containing("unavailable")).isEmpty();
        assertThat(health.outages()).isZero();
    }
}
