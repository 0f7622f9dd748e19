package dev.weir.bench;

import dev.weir.testing.Local;
import dev.weir.testing.RedisCli;
import dev.weir.testing.RedisProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Weir, Bucket4j and RRateLimiter against one Redis: on loopback, half a millisecond away, and on a busy machine. */
final class RedisBench {
    static final long NEVER_REACHED = 100_000_000;

    private static final int MANY = 10_000;
    private static final String BUCKET4J = "Bucket4j, batching";
    private static final String REDISSON = "RRateLimiter";

    private final RedisProcess redis;
    private final RedisContenders contenders;
    private final String where;

    private RedisBench(RedisProcess redis, RedisContenders contenders, String where) {
        this.redis = redis;
        this.contenders = contenders;
        this.where = where;
    }

    static List<String> keys(int count) {
        return IntStream.range(0, count).mapToObj(i -> "user" + i).toList();
    }

    static void onLoopback() {
        try (RedisProcess redis = new RedisProcess().start();
                RedisContenders contenders = new RedisContenders(redis.url())) {
            RedisBench bench = new RedisBench(redis, contenders, "On loopback");
            bench.runAtAnyDistance(redis.port);
            bench.run("a flood of refused calls, 64 threads", 1, 100, one -> Drive.measure(one.blocking(), 1, 64, 100));
            bench.flatOut("one thread, 10,000 keys", MANY, 1);
            try (BusyLoops loops = new BusyLoops()) {
                new RedisBench(redis, contenders, "Beside four busy loops").flatOut("one hot key, 64 threads", 1, 64);
            }
        }
    }

    static void acrossANetwork() {
        try (RedisProcess redis = new RedisProcess().start();
                DelayProxy proxy = new DelayProxy(redis.port);
                RedisContenders contenders = new RedisContenders("redis://" + Local.HOST + ":" + proxy.port)) {
            new RedisBench(redis, contenders, "At 0.5 ms").runAtAnyDistance(proxy.port);
        }
    }

    private void runAtAnyDistance(int port) {
        try (RedisCli socket = new RedisCli(port)) {
            System.out.printf(
                    "%n%s, a bare GET takes %.0f us.%n",
                    where,
                    Drive.measure(key -> socket.call("GET", "none").isEmpty(), 1, 1, Long.MAX_VALUE)
                            .p50Micros());
        }
        // Among many busy threads the compiler gets too little time, so each first runs on a few.
        limiters(MANY, NEVER_REACHED).values().forEach(prepare -> {
            redis.call("FLUSHALL");
            IntPredicate limiter = prepare.get().blocking();
            IntStream.of(2, 16, 2, 16).forEach(threads -> Drive.measure(limiter, MANY, threads, Long.MAX_VALUE));
        });
        flatOut("10,000 keys, 200 threads", MANY, 200);
        flatOut("one hot key, 64 threads", 1, 64);
        run(
                "1,000 calls in flight from one thread, 10,000 keys",
                MANY,
                NEVER_REACHED,
                one -> Drive.inFlight(one.async(), MANY, 1000));
        run(
                "1,000 calls a second from 8 threads, 10,000 keys",
                MANY,
                NEVER_REACHED,
                one -> Drive.paced(
                        thread ->
                                one.blocking().test(ThreadLocalRandom.current().nextInt(MANY)),
                        8,
                        1000));
    }

    private void flatOut(String title, int keyCount, int threads) {
        run(title, keyCount, NEVER_REACHED, one -> Drive.measure(one.blocking(), keyCount, threads, Long.MAX_VALUE));
    }

    private Map<String, Supplier<Contender>> limiters(int keyCount, long limit) {
        List<String> keys = keys(keyCount);
        Map<String, Supplier<Contender>> limiters = new LinkedHashMap<>();
        limiters.put("Weir", () -> contenders.weir(keys, limit));
        limiters.put(BUCKET4J, () -> contenders.bucket4j(keys, limit));
        limiters.put(REDISSON, () -> contenders.rRateLimiter(keys, limit));
        return limiters;
    }

    private void run(String title, int keyCount, long limit, Function<Contender, Table.Round> drive) {
        Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
        limiters(keyCount, limit)
                .forEach((name, prepare) -> rounds.put(name, () -> {
                    redis.call("FLUSHALL");
                    Contender contender = prepare.get();
                    return ProcessorTime.of(List.of(redis), () -> drive.apply(contender));
                }));
        Table.interleaved(rounds).print(where + ": " + title, BUCKET4J, REDISSON);
    }
}
