package dev.weir.bench;

import dev.weir.testing.RedisFleet;
import dev.weir.testing.RedisProcess;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** This tree beside the JAR of the latest release. */
@State(Scope.Benchmark)
public class ReleaseBench {
    private static final int THREADS = 200;
    private static final int KEYS = 10_000;

    @Param("TODAY")
    public String version = "";

    @Param("AUTO")
    public String algorithm = "";

    @Param("1")
    public int keys;

    private String[] names = {};
    private Predicate<String> limiter = caller -> false;

    static void onRedis() {
        try (RedisProcess redis = new RedisProcess().start()) {
            compare("one Redis", "singleServerConfig:\n  address: \"" + redis.url() + "\"\n", List.of(redis));
        }
        try (RedisFleet cluster = RedisFleet.cluster()) {
            compare("a Cluster of three masters", cluster.yaml(), cluster.servers());
        }
    }

    private static void compare(String where, String redisson, List<RedisProcess> servers) {
        List<String> callers = RedisBench.keys(KEYS);
        List<Runnable> closers = new ArrayList<>();
        Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
        for (Version version : Version.values()) {
            var node = version.open(redisson, RedisBench.NEVER_REACHED + "/h", "AUTO");
            closers.add(node);
            rounds.put(version.name(), () -> {
                servers.forEach(server -> server.call("FLUSHALL"));
                return ProcessorTime.of(
                        servers,
                        () -> Drive.measure(key -> node.test(callers.get(key)), KEYS, THREADS, Long.MAX_VALUE));
            });
        }
        Table table = Table.interleaved(rounds).print("On " + where + ": 10,000 keys, 200 threads", "RELEASED");
        System.out.printf(
                Locale.ROOT,
                "%nRedis takes %.2f of the release's time for a decision.%n",
                table.median("TODAY", Table.Round::redisMicros) / table.median("RELEASED", Table.Round::redisMicros));
        closers.forEach(Runnable::run);
    }

    static void inMemory() {
        for (String algorithm : List.of("TOKEN_BUCKET", "AUTO")) {
            for (int keys : new int[] {1, KEYS}) {
                Map<String, String> fixed = Map.of("algorithm", algorithm, "keys", Integer.toString(keys));
                Jmh.measure(ReleaseBench.class, 1, fixed, "version", "TODAY", "RELEASED")
                        .print("In memory: " + algorithm + ", " + keys + " keys, one thread", "RELEASED version");
            }
        }
    }

    @Setup
    public void open() {
        names = RedisBench.keys(keys).toArray(String[]::new);
        limiter = Version.valueOf(version).open("", "1000000000/s", algorithm);
    }

    @Benchmark
    public boolean decide() {
        return Jmh.mustAdmit(limiter.test(names[ThreadLocalRandom.current().nextInt(names.length)]));
    }
}
