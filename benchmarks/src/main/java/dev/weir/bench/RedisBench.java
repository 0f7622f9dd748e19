package dev.weir.bench;

import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Weir, Bucket4j and RRateLimiter against one Redis. */
final class RedisBench {
    static final long NEVER_REACHED = 100_000_000;

    private static final String BASELINE = "Bucket4j, batching";

    private final RedisProcess redis;
    private final RedisContenders contenders;

    private RedisBench(RedisProcess redis, RedisContenders contenders) {
        this.redis = redis;
        this.contenders = contenders;
    }

    static List<String> keys(int count) {
        return IntStream.range(0, count).mapToObj(i -> "user" + i).toList();
    }

    static void compare() {
        try (RedisProcess redis = new RedisProcess().start();
                RedisContenders contenders = new RedisContenders(redis.url())) {
            RedisBench bench = new RedisBench(redis, contenders);
            bench.run("10,000 keys, 200 threads", 10_000, 200, NEVER_REACHED);
            bench.run("One hot key, 64 threads", 1, 64, NEVER_REACHED);
            bench.run("A flood of refused calls, 64 threads", 1, 64, 100);
            bench.run("One thread, 10,000 keys", 10_000, 1, NEVER_REACHED);
        }
    }

    private void run(String title, int keyCount, int threads, long limit) {
        List<String> keys = keys(keyCount);
        try (RedisCli socket = new RedisCli(redis.port)) {
            Map<String, Supplier<IntPredicate>> limiters = new LinkedHashMap<>();
            limiters.put("Weir, auto", () -> contenders.weir(keys, limit, false));
            limiters.put("Weir, token bucket", () -> contenders.weir(keys, limit, true));

            limiters.put(BASELINE, () -> contenders.bucket4j(keys, limit, Optimizations.batching()));
            if (keyCount > 1) {
                limiters.put("Bucket4j, plain", () -> contenders.bucket4j(keys, limit, Optimization.NONE_OPTIMIZED));
            }
            limiters.put("RRateLimiter", () -> contenders.rRateLimiter(keys, limit));
            if (threads == 1) {
                limiters.put("GET by Lettuce", () -> contenders.lettuceGet(keys));
                limiters.put("GET by Redisson", () -> contenders.redissonGet(keys));
                limiters.put(
                        "GET on a blocking socket",
                        () -> key -> socket.call("GET", keys.get(key)).isEmpty());
            }
            // Among many busy threads the compiler gets too little time, so each first runs on one.
            limiters.values().forEach(prepare -> measure(prepare, keyCount, 1, limit));
            Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
            limiters.forEach((name, prepare) -> rounds.put(name, () -> measure(prepare, keyCount, threads, limit)));
            Table.interleaved(rounds).print(title, BASELINE);
        }
    }

    private Table.Round measure(Supplier<IntPredicate> prepare, int keyCount, int threads, long limit) {
        redis.call("FLUSHALL");
        return Drive.measure(prepare.get(), keyCount, threads, limit * keyCount);
    }
}
