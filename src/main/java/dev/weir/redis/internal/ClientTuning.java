package dev.weir.redis.internal;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.ClusterServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.MasterSlaveServersConfig;
import org.redisson.config.ReadMode;
import org.redisson.config.ReplicatedServersConfig;
import org.redisson.config.SentinelServersConfig;
import org.redisson.config.SingleServerConfig;
import org.redisson.config.TransportMode;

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
        if (addresses(config).stream().noneMatch(address -> address.contains("+uds:"))) {
            // The native transports need libraries that Weir leaves out. Only a Unix socket cannot do without them.
            config.setTransportMode(TransportMode.NIO);
        }
        BaseConfig<?> section = section(config);
        tuneServer(section);
        if (section instanceof SingleServerConfig single) {
            single.setConnectionPoolSize(CONNECTIONS)
                    .setConnectionMinimumIdleSize(CONNECTIONS)
                    .setSubscriptionConnectionMinimumIdleSize(0);
        } else {
            tuneReplicated((BaseMasterSlaveServersConfig<?>) section);
        }
        if (section instanceof ClusterServersConfig cluster) {
            // A dead master must not keep Weir from connecting to the others.
            cluster.setScanInterval(Math.min(cluster.getScanInterval(), QUICK_MILLIS))
                    .setCheckSlotsCoverage(false);
        }
        return config;
    }

    /** The part of a configuration that names its servers. */
    private static BaseConfig<?> section(Config config) {
        if (config.isSingleConfig()) {
            return config.useSingleServer();
        }
        if (config.isClusterConfig() || config.isSentinelConfig()) {
            return config.isClusterConfig() ? config.useClusterServers() : config.useSentinelServers();
        }
        try {
            return config.useReplicatedServers();
        } catch (IllegalStateException hasMasterAndSlaves) {
            return config.useMasterSlaveServers();
        }
    }

    /** The addresses that the client first connects to. */
    static List<String> addresses(Config config) {
        BaseConfig<?> section = section(config);
        Collection<String> addresses;
        if (section instanceof SingleServerConfig single) {
            addresses = Collections.singleton(single.getAddress());
        } else if (section instanceof ClusterServersConfig cluster) {
            addresses = cluster.getNodeAddresses();
        } else if (section instanceof SentinelServersConfig sentinel) {
            addresses = sentinel.getSentinelAddresses();
        } else if (section instanceof ReplicatedServersConfig replicated) {
            addresses = replicated.getNodeAddresses();
        } else {
            addresses = Collections.singleton(((MasterSlaveServersConfig) section).getMasterAddress());
        }
        return Stream.ofNullable(addresses)
                .flatMap(Collection::stream)
                .filter(Objects::nonNull)
                .toList();
    }

    private static void tuneReplicated(BaseMasterSlaveServersConfig<?> servers) {
        servers.setReadMode(ReadMode.MASTER);
        servers.setMasterConnectionPoolSize(CONNECTIONS);
        servers.setMasterConnectionMinimumIdleSize(CONNECTIONS);
        servers.setSlaveConnectionMinimumIdleSize(0);
        servers.setSubscriptionConnectionMinimumIdleSize(0);
    }

    private static void tuneServer(BaseConfig<?> server) {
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
        server.setRetryAttempts(0);
        server.setReconnectionDelay(new ConstantDelay(Duration.ofMillis(250)));
    }
}
