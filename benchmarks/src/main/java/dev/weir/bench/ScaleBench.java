package dev.weir.bench;

import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.Store;
import dev.weir.memory.InMemoryStore;
import dev.weir.redis.RedisStore;
import dev.weir.testing.Local;
import dev.weir.testing.RedisProcess;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How cost and size grow with keys and rules. */
final class ScaleBench {
    private static final int THREADS = 200;

    private ScaleBench() {}

    static void run() {
        onRedis();
        inMemory();
        Jmh.measure(PathBench.class, 1, "rules", "10", "1000").print("Path rules, in memory, one thread", "10 rules");
        sizes();
    }

    private static void onRedis() {
        try (RedisProcess few = new RedisProcess().start();
                RedisProcess many = new RedisProcess().start();
                RedisContenders onFew = new RedisContenders(few.url());
                RedisContenders onMany = new RedisContenders(many.url())) {
            compare(
                    "Keys on Redis, 200 threads",
                    THREADS,
                    keys -> (keys.size() == 10_000 ? onFew : onMany)
                            .weir(keys, RedisBench.NEVER_REACHED)
                            .blocking());
        }
    }

    /** 100,000 customers on one rate, and then each on a rate of its own. */
    static void ownRates() {
        List<Key> plain = RedisBench.keys(100_000).stream()
                .map(name -> Key.of("user", name))
                .toList();
        List<Key> negotiated = IntStream.range(0, plain.size())
                .mapToObj(i -> plain.get(i).withRates((RedisBench.NEVER_REACHED + i) + "/h"))
                .toList();
        try (RedisProcess redis = new RedisProcess().start();
                RedisStore onRedis =
                        RedisStore.builder().timeout(Duration.ofSeconds(3)).connect(redis.url());
                Store inMemory = InMemoryStore.create(InstantSource.system(), 200_000)) {
            for (Store store : List.of(onRedis, inMemory)) {
                int threads = store.equals(onRedis) ? THREADS : 1;
                RateLimiter limiter = Deployed.limiter(
                        store,
                        Policy.named("api")
                                .key("user")
                                .rate(RedisBench.NEVER_REACHED + "/h")
                                .build());
                negotiated.parallelStream().forEach(key -> limiter.tryAcquire("api", key));
                Function<List<Key>, Supplier<Table.Round>> round = keys -> () -> Drive.measure(
                        key -> limiter.tryAcquire("api", keys.get(key)).allowed(),
                        keys.size(),
                        threads,
                        Long.MAX_VALUE);
                Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
                rounds.put("One rate", round.apply(plain));
                rounds.put("A rate each", round.apply(negotiated));
                Table.interleaved(rounds)
                        .print(
                                "100,000 customers in " + store.backend().health().kind + ", " + threads + " threads",
                                "One rate");
            }
        }
    }

    private static void inMemory() {
        compare("Keys in memory, one thread", 1, keys -> {
            RateLimiter limiter = RateLimiter.builder(InMemoryStore.create(InstantSource.system(), 2_000_000))
                    .policy(Policy.named("api")
                            .rate(RedisBench.NEVER_REACHED + "/h")
                            .build())
                    .build();
            return key -> limiter.tryAcquire("api", keys.get(key)).allowed();
        });
        // Shows how much of the growth is the processor's cache, which any map of callers outgrows.
        compare("The same for a map of Guava limiters", 1, keys -> {
            Map<String, com.google.common.util.concurrent.RateLimiter> limiters = new ConcurrentHashMap<>();
            return key -> limiters.computeIfAbsent(
                            keys.get(key), unused -> com.google.common.util.concurrent.RateLimiter.create(1e9))
                    .tryAcquire();
        });
    }

    /** Every key has state before the rounds begin. */
    private static void compare(String title, int threads, Function<List<String>, IntPredicate> open) {
        Map<String, Supplier<Table.Round>> rounds = new LinkedHashMap<>();
        for (int count : new int[] {10_000, 1_000_000}) {
            IntPredicate limiter = open.apply(RedisBench.keys(count));
            Local.race(
                    threads,
                    thread -> IntStream.iterate(thread, key -> key < count, key -> key + threads)
                            .filter(limiter)
                            .count());
            rounds.put(count + " keys", () -> Drive.measure(limiter, count, threads, Long.MAX_VALUE));
        }
        Table.interleaved(rounds).print(title, "10000 keys");
    }

    private static void sizes() {
        System.out.printf(
                "%n### One caller in Redis, by MEMORY USAGE%n%n| Rate | Permits taken | Bytes |%n|---|---|--:|%n");
        try (RedisProcess redis = new RedisProcess().start();
                RedisStore store = RedisStore.connect(redis.url())) {
            size(redis, store, "10000/h", "all, one by one, within seconds", 10_000, 1, Duration.ZERO);
            size(redis, store, "10000/5s", "all, evenly over the period", 100, 100, Duration.ofMillis(47));
            size(redis, store, "100/h", "all", 100, 1, Duration.ZERO);
            size(redis, store, "10000/h burst 10000", "all", 10_000, 1, Duration.ZERO);
            size(redis, store, "10000/month", "all", 10_000, 1, Duration.ZERO);
        }
    }

    private static void size(
            RedisProcess redis, Store store, String rate, String how, int calls, long cost, Duration pause) {
        redis.call("FLUSHALL");
        RateLimiter limiter = RateLimiter.builder(store)
                .policy(Policy.named("api").key("ip").rate(rate).build())
                .build();
        for (int i = 0; i < calls; i++) {
            Jmh.mustAdmit(limiter.tryAcquire("api", "203.0.113.7", cost).allowed());
            if (!pause.isZero()) {
                Local.sleep(pause);
            }
        }
        System.out.printf("| `%s` | %s | %s |%n", rate, how, redis.call("MEMORY", "USAGE", redis.call("KEYS", "*")));
    }
}
