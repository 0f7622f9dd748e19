package dev.weir.bench;

import static java.util.Objects.requireNonNull;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.memory.InMemoryStore;
import io.github.bucket4j.Bucket;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The same work for each: find a random caller's limiter by its name, and take a permit. The peers' maps are filled
 * ahead and never evict, which is their best case, and they keep no metrics.
 */
@State(Scope.Benchmark)
public class MemoryBench {
    private static final int PER_SECOND = 1_000_000_000;

    @Param("1")
    public int keys;

    private String[] names = {};
    private final RateLimiter bucket = Deployed.limiter(InMemoryStore.create(), policy(Algorithm.TOKEN_BUCKET));
    private final RateLimiter auto = Deployed.limiter(InMemoryStore.create(), policy(Algorithm.AUTO));

    private final Map<String, com.google.common.util.concurrent.RateLimiter> guava = new ConcurrentHashMap<>();
    private final Map<String, Bucket> bucket4j = new ConcurrentHashMap<>();
    private final Map<String, AtomicRateLimiter> resilience4j = new ConcurrentHashMap<>();

    static void compare() {
        for (int keys : new int[] {1, 10_000}) {
            for (int threads = 1; threads <= 2; threads++) {
                Jmh.measure(MemoryBench.class, threads, "keys", Integer.toString(keys))
                        .print("In memory: " + keys + " keys, " + threads + " threads", "bucket4j");
            }
        }
    }

    private static Policy policy(Algorithm algorithm) {
        return Policy.named("api").rate(PER_SECOND + "/s").algorithm(algorithm).build();
    }

    @Setup
    public void fill() {
        names = RedisBench.keys(keys).toArray(String[]::new);
        RateLimiterConfig config = RateLimiterConfig.custom()
                .limitForPeriod(PER_SECOND)
                .limitRefreshPeriod(Duration.ofSeconds(1))
                .timeoutDuration(Duration.ZERO)
                .build();
        // One library at a time, so that each one's objects lie together in the heap.
        Stream.of(names)
                .forEach(name -> guava.put(name, com.google.common.util.concurrent.RateLimiter.create(PER_SECOND)));
        Stream.of(names)
                .forEach(name -> bucket4j.put(
                        name,
                        Bucket.builder()
                                .addLimit(limit ->
                                        limit.capacity(PER_SECOND).refillGreedy(PER_SECOND, Duration.ofSeconds(1)))
                                .build()));
        Stream.of(names).forEach(name -> resilience4j.put(name, new AtomicRateLimiter(name, config)));
    }

    private String caller() {
        return names[ThreadLocalRandom.current().nextInt(names.length)];
    }

    @Benchmark
    public boolean weirTokenBucket() {
        return Jmh.mustAdmit(bucket.tryAcquire("api", caller()).allowed());
    }

    @Benchmark
    public boolean weirAuto() {
        return Jmh.mustAdmit(auto.tryAcquire("api", caller()).allowed());
    }

    @Benchmark
    public boolean guava() {
        return Jmh.mustAdmit(requireNonNull(guava.get(caller())).tryAcquire());
    }

    @Benchmark
    public boolean bucket4j() {
        return Jmh.mustAdmit(requireNonNull(bucket4j.get(caller()))
                .tryConsumeAndReturnRemaining(1)
                .isConsumed());
    }

    @Benchmark
    public boolean resilience4j() {
        return Jmh.mustAdmit(requireNonNull(resilience4j.get(caller())).acquirePermission());
    }
}
