package dev.weir.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.redis.RedisStore;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.SharedRedis;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.config.Config;

/** The POM runs this, and the store's contract again, with the oldest supported Redisson in place of Weir's own. */
class OlderRedissonIT {
    @Test
    void theOldestRedissonIsOnTheClassPath() {
        assertThat(Redisson.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath())
                .contains("redisson-" + RedissonVersions.OLDEST);
    }

    /** Its default retry delay is random, and one that ends in 01 ms makes its timer refuse to start. */
    @Test
    void theClientStartsWhicheverRetryDelayRedissonDraws() {
        try (RedisProcess redis = new RedisProcess().start()) {
            Config config = RedisUrl.toConfig(redis.url());
            config.useSingleServer().setRetryDelay(attempt -> Duration.ofMillis(701));
            assertThatNoException()
                    .isThrownBy(() -> RedisConnection.owning(ClientTuning.tune(config), Duration.ofSeconds(1))
                            .close());
        }
    }

    @Test
    void redissonsOwnAlgorithmIsAnError() {
        Policy policy =
                Policy.named("p").rate("2/d").algorithm(Algorithm.REDISSON).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RateLimiter.builder(RedisStore.connect(SharedRedis.URL))
                        .policy(policy)
                        .build())
                .withMessageContaining("needs Redisson 4.6 or later");
    }

    @ParameterizedTest
    @EnumSource(value = Algorithm.class, names = "REDISSON", mode = EnumSource.Mode.EXCLUDE)
    void everyAlgorithmCountsInARedisWithAPassword(Algorithm algorithm) {
        try (RedisProcess redis = new RedisProcess("user weir on >secret ~mine:* +@all").start();
                RedisStore store = RedisStore.builder()
                        .namespace("mine")
                        .connect(redis.url().replace("//", "//weir:secret@"))) {
            RateLimiter limiter = RateLimiter.builder(store)
                    .policy(Policy.named("p").rate("2/d").algorithm(algorithm).build())
                    .build();
            limiter.tryAcquire("p", "a");
            limiter.reset("p", "a");
            assertThat(Stream.generate(() -> limiter.tryAcquire("p", "a")).limit(3))
                    .noneMatch(decision -> decision.degraded())
                    .map(decision -> decision.allowed())
                    .containsExactly(true, true, false);
            assertThat(redis.call("CLIENT", "LIST")).contains("user=weir");
        }
    }
}
