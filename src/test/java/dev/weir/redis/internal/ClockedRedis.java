package dev.weir.redis.internal;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;

import dev.weir.Store;
import dev.weir.TestClock;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.StoreOptions;
import dev.weir.testing.RedisCli;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A Redis store whose scripts read a test's clock in place of TIME. They compute as they always do. */
final class ClockedRedis implements Store {
    /** One of these is on each master of the tests' Cluster, and a script can read only its own node's. */
    private static final List<String> CLOCK_KEYS = List.of("{b}clock", "{c}clock", "{a}clock");

    /** Lua 5.4, which some servers run, throws where Redis's Lua 5.1 rounds. */
    private static final String STRICT_FORMAT = """
            local lenient = string
            local string = { sub = string.sub, format = function(format, number)
              assert(not format:find('%%d') or number % 1 == 0, 'number has no integer representation')
              return lenient.format(format, number)
            end }
            """;

    /**
     * Redis expires keys by the real clock, which is decades behind the test's, so this does it. A key with under ten
     * years to go was given a length and not a date, and is left to Redis. The time is read last, so that a busy
     * machine can only make a key's end seem later.
     */
    private static final String MOVE_CLOCK = """
            redis.call('SET', KEYS[1], ARGV[1], 'EX', 3600)
            for _, key in ipairs(redis.call('KEYS', ARGV[2])) do
              local left = redis.call('PTTL', key)
              local time = redis.call('TIME')
              if left > 3e11 and (time[1] * 1000 + left) * 1000 + time[2] < tonumber(ARGV[1]) then redis.call('DEL', key) end
            end
            """;

    final String namespace;

    private final List<RedisCli> masters;
    private final Backend backend;
    private volatile Instant now;

    ClockedRedis(Connector connector, List<Integer> masterPorts, String namespace) {
        this.namespace = namespace;
        this.masters = masterPorts.stream().map(RedisCli::new).toList();
        tell(new TestClock().instant());
        String clock = "local now\nfor _, key in ipairs({'" + String.join("', '", CLOCK_KEYS)
                + "'}) do now = now or tonumber(redis.pcall('GET', key)) end\n" + STRICT_FORMAT;
        // The refusal cache and the renewal of leases run on the real clock, so they have tests of their own.
        StoreOptions options = StoreOptions.DEFAULTS
                .withNamespace(namespace)
                .withTimeout(ofSeconds(10))
                .withLease(ofDays(366))
                .withRefusalCache(Duration.ZERO);
        this.backend = RedisCounters.open(connector, options, Script.Library.withClock(clock), () -> now);
    }

    /** Empties the store, and returns its clock. */
    TestClock restart() {
        masters.forEach(master -> keys(master).forEach(key -> master.call("DEL", key)));
        return new TestClock(this::tell);
    }

    private void tell(Instant moment) {
        for (int i = 0; i < masters.size(); i++) {
            masters.get(i)
                    .call(
                            "EVAL",
                            MOVE_CLOCK,
                            1,
                            CLOCK_KEYS.get(i),
                            ChronoUnit.MICROS.between(Instant.EPOCH, moment),
                            namespace + ":*");
        }
        now = moment;
    }

    private List<String> keys(RedisCli master) {
        return master.list("KEYS", namespace + ":*");
    }

    /** Apart from usage by day, which Weir deletes itself. */
    List<String> keysWithoutExpiry() {
        return masters.stream()
                .flatMap(master -> keys(master).stream()
                        .filter(key -> !key.contains("{usage:")
                                && master.call("PTTL", key).equals("-1")))
                .toList();
    }

    @Override
    public Backend backend() {
        return backend;
    }

    @Override
    public void close() {
        backend.close();
        masters.forEach(RedisCli::close);
    }
}
