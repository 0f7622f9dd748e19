package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.redis.RedisStore;
import dev.weir.testing.Local;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Each limiter on one Redis. A peer gets its per-key objects made ahead, outside the measurement; Weir needs none. */
final class RedisContenders implements AutoCloseable {
    private static final Duration HOUR = Duration.ofHours(1);
    /** Slow, so that a bucket's state stays in Redis and a flood admits no more than the limit. */
    private static final int REFILL = 100;

    private final RedisStore weir;
    private final RedisClient lettuceClient;
    private final StatefulRedisConnection<byte[], byte[]> lettuce;
    private final ProxyManager<byte[]> bucket4j;
    private final RedissonClient redisson;

    RedisContenders(String url) {
        // The peers wait for seconds, too. With the default, a pause of the machine would send Weir to its fallback.
        weir = RedisStore.builder().timeout(Duration.ofSeconds(3)).connect(url);
        lettuceClient = RedisClient.create(url);
        lettuce = lettuceClient.connect(ByteArrayCodec.INSTANCE);
        bucket4j = Bucket4jLettuce.casBasedBuilder(lettuce)
                .expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofSeconds(10)))
                .build();
        // One event loop and a pool small enough to pipeline are what make Redisson fastest here.
        Config config =
                new Config().setCodec(StringCodec.INSTANCE).setNettyThreads(1).setUseScriptCache(true);
        config.useSingleServer().setAddress(url).setConnectionPoolSize(1).setConnectionMinimumIdleSize(1);
        redisson = Redisson.create(config);
    }

    /** With metrics on, and a listener too. */
    IntPredicate weir(List<String> keys, long limit, boolean tokenBucket) {
        Policy policy = Policy.named("api")
                .rate(tokenBucket ? REFILL + "/h burst " + limit : limit + "/h")
                .build();
        return acquiring(Deployed.limiter(weir, policy, new RateLimitListener() {}), keys);
    }

    private static IntPredicate acquiring(RateLimiter limiter, List<String> keys) {
        return key -> sharedDecision(limiter, keys.get(key)).allowed();
    }

    private static Decision sharedDecision(RateLimiter limiter, String key) {
        Decision decision = limiter.tryAcquire("api", key);
        if (decision.degraded()) {
            throw new IllegalStateException("Weir decided without Redis, so the round does not count");
        }
        return decision;
    }

    IntPredicate bucket4j(List<String> keys, long limit, Optimization optimization) {
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(bandwidth -> bandwidth.capacity(limit).refillGreedy(REFILL, HOUR))
                .build();
        List<BucketProxy> buckets = keys.stream()
                .map(key -> bucket4j.builder()
                        .withOptimization(optimization)
                        .build(key.getBytes(UTF_8), () -> configuration))
                .toList();
        Local.race(
                16,
                thread -> IntStream.range(0, keys.size())
                        .filter(i -> i % 16 == thread)
                        .mapToLong(i -> buckets.get(i).getAvailableTokens())
                        .sum());
        return key -> buckets.get(key).tryConsume(1);
    }

    IntPredicate rRateLimiter(List<String> keys, long limit) {
        List<RRateLimiter> limiters =
                keys.stream().map(redisson::getRateLimiter).toList();
        Local.race(
                16,
                thread -> IntStream.range(0, keys.size())
                        .filter(i -> i % 16 == thread && limiters.get(i).trySetRate(RateType.OVERALL, limit, HOUR))
                        .count());
        return key -> limiters.get(key).tryAcquire();
    }

    IntPredicate weirSlots(List<String> keys, int slots) {
        RateLimiter limiter =
                Deployed.limiter(weir, Policy.named("api").maxConcurrent(slots).build(), new RateLimitListener() {});
        return key -> {
            Decision decision = sharedDecision(limiter, keys.get(key));
            limiter.release(decision);
            return decision.allowed();
        };
    }

    IntPredicate semaphore(List<String> keys, int slots) {
        List<RPermitExpirableSemaphore> semaphores =
                keys.stream().map(redisson::getPermitExpirableSemaphore).toList();
        semaphores.forEach(semaphore -> semaphore.trySetPermits(slots));
        return key -> {
            String permit = Local.io(() -> semaphores.get(key).tryAcquire(0, 30, TimeUnit.SECONDS));
            if (permit != null) {
                semaphores.get(key).release(permit);
            }
            return permit != null;
        };
    }

    IntPredicate lettuceGet(List<String> keys) {
        return key -> lettuce.sync().get(keys.get(key).getBytes(UTF_8)) == null;
    }

    IntPredicate redissonGet(List<String> keys) {
        return key -> redisson.getBucket(keys.get(key)).get() == null;
    }

    @Override
    public void close() {
        weir.close();
        lettuceClient.shutdown();
        redisson.shutdown();
    }
}
