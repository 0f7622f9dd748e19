package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Decision;
import dev.weir.Key;
import dev.weir.Policy;
import dev.weir.RateLimitListener;
import dev.weir.RateLimiter;
import dev.weir.redis.RedisStore;
import dev.weir.testing.Local;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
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
    private @Nullable RateLimiter deployed;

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
    Contender weir(List<String> keys, long limit) {
        RateLimiter limiter = deploy(Policy.named("api").rate(limit + "/h").build());
        return new Contender(
                key -> shared(limiter.tryAcquire("api", keys.get(key))).allowed(),
                key -> limiter.acquireAsync("api", Key.of("key", keys.get(key)), 1, Duration.ZERO)
                        .thenApply(decision -> shared(decision).allowed()));
    }

    private RateLimiter deploy(Policy policy) {
        undeploy();
        deployed = Deployed.limiter(weir, policy, new RateLimitListener() {});
        return deployed;
    }

    private void undeploy() {
        if (deployed != null) {
            deployed.close();
        }
    }

    static Decision shared(Decision decision) {
        if (decision.degraded()) {
            throw new IllegalStateException("Weir decided without Redis, so the round does not count");
        }
        return decision;
    }

    Contender bucket4j(List<String> keys, long limit) {
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(bandwidth -> bandwidth.capacity(limit).refillGreedy(REFILL, HOUR))
                .build();
        List<BucketProxy> buckets = keys.stream()
                .map(key -> bucket4j.builder()
                        .withOptimization(Optimizations.batching())
                        .build(key.getBytes(UTF_8), () -> configuration))
                .toList();
        List<AsyncBucketProxy> async = keys.stream()
                .map(key -> bucket4j.asAsync()
                        .builder()
                        .withOptimization(Optimizations.batching())
                        .build(key.getBytes(UTF_8), () -> CompletableFuture.completedFuture(configuration)))
                .toList();
        Local.race(
                16,
                thread -> IntStream.range(0, keys.size())
                        .filter(i -> i % 16 == thread)
                        .mapToLong(i -> buckets.get(i).getAvailableTokens())
                        .sum());
        return new Contender(
                key -> buckets.get(key).tryConsume(1), key -> async.get(key).tryConsume(1));
    }

    Contender rRateLimiter(List<String> keys, long limit) {
        List<RRateLimiter> limiters =
                keys.stream().map(redisson::getRateLimiter).toList();
        Local.race(
                16,
                thread -> IntStream.range(0, keys.size())
                        .filter(i -> i % 16 == thread && limiters.get(i).trySetRate(RateType.OVERALL, limit, HOUR))
                        .count());
        return new Contender(
                key -> limiters.get(key).tryAcquire(), key -> limiters.get(key).tryAcquireAsync());
    }

    IntPredicate weirSlots(List<String> keys, int slots) {
        RateLimiter limiter = deploy(Policy.named("api").maxConcurrent(slots).build());
        return key -> {
            Decision decision = shared(limiter.tryAcquire("api", keys.get(key)));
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

    @Override
    public void close() {
        undeploy();
        weir.close();
        lettuceClient.shutdown();
        redisson.shutdown();
    }
}
