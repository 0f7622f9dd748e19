package dev.weir.redis.internal;

import dev.weir.internal.store.ConnectionCheck;
import dev.weir.internal.store.RedisServers;
import dev.weir.internal.store.StoreFailure;
import dev.weir.internal.support.Text;
import dev.weir.internal.support.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;

/** How to reach Redis. Making one checks its settings and connects to nothing. */
public final class Connector {
    /** Lets the settings be checked with no sight of this package. */
    public static final class Check implements ConnectionCheck {
        public Check() {}

        @Override
        public void checkUrl(String url) {
            toUrl(url);
        }

        @Override
        public void checkFile(String yaml) {
            toYaml(yaml, "");
        }
    }

    private final Function<Duration, RedisConnection> opener;
    private final List<String> addresses;

    /**
     * What is wrong in its Redisson file. That may not matter, as with one bad address of several, so Weir still tries.
     */
    private final @Nullable String fileFaults;

    private Connector(Function<Duration, RedisConnection> opener, List<String> addresses, @Nullable String fileFaults) {
        this.opener = opener;
        this.addresses = addresses;
        this.fileFaults = fileFaults;
    }

    public static Connector toUrl(String url) {
        return owning(RedisUrl.toConfig(url), null);
    }

    public static Connector toServers(RedisServers servers) {
        Config config = new Config();
        String[] nodes = servers.nodes().toArray(String[]::new);
        RedisServers.Sentinel sentinel = servers.sentinel();
        BaseConfig<?> section;
        if (sentinel != null) {
            section = config.useSentinelServers()
                    .addSentinelAddress(nodes)
                    .setMasterName(sentinel.master())
                    .setDatabase(servers.database())
                    .setSentinelUsername(sentinel.user())
                    .setSentinelPassword(sentinel.password())
                    // Redisson would refuse fewer than two sentinels, which Spring does not.
                    .setCheckSentinelsList(false);
        } else if (servers.isCluster()) {
            section = config.useClusterServers().addNodeAddress(nodes);
        } else {
            section = config.useSingleServer().setAddress(nodes[0]).setDatabase(servers.database());
        }
        RedissonVersions.signIn(config, section, servers.user(), servers.password());
        return owning(config, null);
    }

    /** From the text of a Redisson file, and its name for messages. */
    public static Connector toYaml(String yaml, String name) {
        RedissonFile file = RedissonFile.read(yaml);
        String faults = "in the Redisson file " + Text.quote(name) + ", " + String.join("; and ", file.faults()) + ".";
        return owning(file.config(), file.faults().isEmpty() ? null : faults);
    }

    private static Connector owning(Config config, @Nullable String fileFaults) {
        try {
            Config tuned = ClientTuning.tune(config);
            return new Connector(
                    timeout -> RedisConnection.owning(tuned, timeout), ClientTuning.addresses(tuned), fileFaults);
        } catch (LinkageError e) {
            throw new IllegalArgumentException(
                    "Weir needs Redisson " + RedissonVersions.OLDEST + " or later, and the application has another", e);
        }
    }

    public static Connector borrowing(RedissonClient client) {
        return new Connector(timeout -> RedisConnection.borrowing(client, timeout), List.of(), null);
    }

    /** The application's own client, if it offers one. */
    public static Optional<Connector> borrowingFrom(
            Function<Class<RedissonClient>, Optional<RedissonClient>> components) {
        return components.apply(RedissonClient.class).map(Connector::borrowing);
    }

    /** Blocks, and throws a {@link StoreFailure} if Redis cannot be reached. */
    RedisConnection open(Duration timeout, Warnings warnings) {
        try {
            RedisConnection connection = opener.apply(timeout);
            Optional.ofNullable(fileFaults).ifPresent(warnings::add);
            return connection;
        } catch (RuntimeException | LinkageError e) {
            StoreFailure failure = RedisErrors.ofConnecting(e);
            throw Optional.ofNullable(fileFaults)
                    .map(faults -> faults + " Connecting failed with " + failure.getMessage())
                    .or(() -> addresses.stream()
                            .findFirst()
                            .filter(any -> failure.kind == StoreFailure.Kind.OUTAGE)
                            .flatMap(TlsCheck::mismatch))
                    .map(cause -> new StoreFailure(StoreFailure.Kind.SET_UP, cause, false))
                    .orElse(failure);
        }
    }
}
