package dev.weir.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Decision;
import dev.weir.Fixtures;
import dev.weir.RateLimiter;
import dev.weir.cdi.internal.WeirExtension;
import dev.weir.internal.store.StoreHealth;
import dev.weir.runtime.internal.Application;
import dev.weir.testing.SharedRedis;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.RedissonKeys;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** An application whose limited methods finish on the event loop of the client that Weir borrows. */
class OwnRedissonTest {
    @ApplicationScoped
    static class Cache {
        @Produces
        @ApplicationScoped
        static RedissonClient client() {
            Config config = new Config().setCodec(StringCodec.INSTANCE).setNettyThreads(1);
            config.useSingleServer().setAddress(SharedRedis.URL);
            return Redisson.create(config);
        }

        static void close(@Disposes RedissonClient client) {
            client.shutdown(0, 2, TimeUnit.SECONDS);
        }

        @RateLimited(value = "cache", rate = "1/h", key = "global")
        CompletionStage<String> read(CompletionStage<String> result) {
            return result;
        }
    }

    @Test
    void settlingThereStallsNothingAndLosesNoRefund() {
        Properties before = (Properties) System.getProperties().clone();
        System.getProperties()
                .putAll(Fixtures.settings("policy.cache.refund-on=2xx", "namespace=" + SharedRedis.namespace()));
        try (SeContainer container = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addExtensions(new WeirExtension())
                .addBeanClasses(Cache.class)
                .initialize()) {
            RateLimiter limiter = container.select(RateLimiter.class).get();
            Executor loop = ((RedissonKeys)
                            container.select(RedissonClient.class).get().getKeys())
                    .getConnectionManager()
                    .getServiceManager()
                    .getGroup();
            for (int i = 0; i < 20; i++) {
                CompletableFuture<String> result = new CompletableFuture<>();
                container.select(Cache.class).get().read(result);
                CompletableFuture.runAsync(() -> result.complete("done"), loop).join();
                Decision own = limiter.tryAcquire("cache", "unknown");
                assertThat(own.allowed()).isTrue();
                CompletableFuture.runAsync(() -> limiter.settle(own, 200), loop).join();
            }
            StoreHealth health = Application.weir().engine.backend().health();
            assertThat(List.of(health.kind, health.outages(), health.degraded.sum()))
                    .containsExactly("redis", 0L, 0L);
            assertThat(health.warnings.list()).isEmpty();
            assertThat(CompletableFuture.supplyAsync(() -> limiter.tryAcquire("cache", "blocking"), loop)
                            .join()
                            .degraded())
                    .isTrue();
            assertThat(health.warnings.list()).singleElement().asString().contains("acquireAsync");
        } finally {
            System.setProperties(before);
        }
    }
}
