package dev.weir.redis.internal;

import java.time.Duration;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.ClusterServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.ReadMode;
import org.redisson.config.SingleServerConfig;

/**
 * Fits a client that Weir owns to Weir's work. Redisson's defaults suit blocking calls from many threads; Weir
 * pipelines batches from one, and must find a returning Redis within seconds.
 */
final class ClientTuning {
    /** Redisson pipelines on a pool smaller than ten. */
    private static final int CONNECTIONS = 1;

    private static final int QUICK_MILLIS = 1000;

    private ClientTuning() {}

    static Config tune(Config config) {
        // Redisson's default codec needs Kryo, which Weir leaves out of the WAR.
        config.setCodec(ByteArrayCodec.INSTANCE)
                .setThreads(1)
                .setNettyThreads(1)
                .setLazyInitialization(false);
        // Its cache of scripts needs SCRIPT LOAD, which some proxies deny.
        config.setUseScriptCache(false);
        config.setReferenceEnabled(false);
        config.setUseThreadClassLoader(false);
        if (config.isSingleConfig()) {
            tuneServer(config.useSingleServer())
                    .setConnectionPoolSize(CONNECTIONS)
                    .setConnectionMinimumIdleSize(CONNECTIONS)
                    .setSubscriptionConnectionMinimumIdleSize(0);
        } else if (config.isClusterConfig()) {
            ClusterServersConfig cluster = tuneReplicated(config.useClusterServers());
            cluster.setScanInterval(Math.min(cluster.getScanInterval(), QUICK_MILLIS));
        } else if (config.isSentinelConfig()) {
            tuneReplicated(config.useSentinelServers());
        }
        return config;
    }

    private static <T extends BaseMasterSlaveServersConfig<T>> T tuneReplicated(T servers) {
        return tuneServer(servers)
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionPoolSize(CONNECTIONS)
                .setMasterConnectionMinimumIdleSize(CONNECTIONS)
                .setSlaveConnectionMinimumIdleSize(0)
                .setSubscriptionConnectionMinimumIdleSize(0);
    }

    private static <T extends BaseConfig<T>> T tuneServer(T server) {
        SingleServerConfig defaults = new Config().useSingleServer();
        if (server.getConnectTimeout() == defaults.getConnectTimeout()) {
            server.setConnectTimeout(2 * QUICK_MILLIS);
        }
        // Redisson drops a connection whose ping is late, even for a pause of this JVM. So it only keeps an idle one
        // open.
        server.setPingConnectionInterval(
                Math.max(server.getPingConnectionInterval(), defaults.getPingConnectionInterval()));
        // Redisson derives its timer's tick from this delay. The default is random, and in 3.49 can give a tick of 0.
        server.setRetryDelay(new ConstantDelay(Duration.ofMillis(QUICK_MILLIS)));
        return server.setRetryAttempts(0).setReconnectionDelay(new ConstantDelay(Duration.ofMillis(250)));
    }
}
