package dev.weir.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Store;
import dev.weir.StoreContract;
import dev.weir.testing.RedisFleet;
import dev.weir.testing.ShardingProxy;
import dev.weir.testing.SharedRedis;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

/** The contract on each way of running Redis. */
class RedisContractTest {
    abstract static class OnRedis extends StoreContract {
        private RedisFleet fleet;
        private ClockedRedis store;

        abstract ClockedRedis connect();

        ClockedRedis connect(RedisFleet started, int masters) {
            fleet = started;
            return new ClockedRedis(
                    Connector.toYaml(fleet.yaml(), "redisson.yaml"),
                    fleet.servers().stream()
                            .limit(masters)
                            .map(server -> server.port)
                            .toList(),
                    "contract");
        }

        @BeforeAll
        void start() {
            store = connect();
        }

        @Override
        protected Store emptyStore() {
            clock = store.restart();
            return store;
        }

        @AfterEach
        void everyKeyExpiresAndRedisDecidedEverything() {
            assertThat(store.keysWithoutExpiry()).isEmpty();
            assertThat(store.backend().health().failure()).isNull();
            assertThat(store.backend().health().degraded.sum()).isZero();
        }

        @AfterAll
        void stop() {
            store.close();
            Optional.ofNullable(fleet).ifPresent(RedisFleet::close);
        }
    }

    @Nested
    class OneNode extends OnRedis {
        @Override
        ClockedRedis connect() {
            return new ClockedRedis(
                    Connector.toUrl(SharedRedis.URL), List.of(SharedRedis.PORT), SharedRedis.namespace());
        }

        @Override
        protected int modelRuns() {
            return 80;
        }
    }

    @Nested
    class Cluster extends OnRedis {
        @Override
        ClockedRedis connect() {
            return connect(RedisFleet.cluster(), 3);
        }
    }

    @Nested
    class BehindAShardingProxy extends OnRedis {
        @AutoClose
        private ShardingProxy proxy;

        @Override
        ClockedRedis connect() {
            proxy = new ShardingProxy();
            return new ClockedRedis(
                    Connector.toUrl(proxy.url()),
                    proxy.servers.stream().map(server -> server.port).toList(),
                    "contract");
        }
    }

    @Nested
    class Sentinel extends OnRedis {
        @Override
        ClockedRedis connect() {
            return connect(RedisFleet.sentinel(), 1);
        }
    }

    @Nested
    class Tls extends OnRedis {
        @Override
        ClockedRedis connect() {
            return connect(RedisFleet.tls(), 1);
        }
    }
}
