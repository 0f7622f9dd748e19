package dev.weir.redis.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.internal.store.ConnectionCheck;
import dev.weir.internal.support.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** How to reach Redis. Making one checks its settings and connects to nothing. */
public final class Connector {
    private final Function<Duration, RedisConnection> opener;

    /** Lets the settings be checked with no sight of this package. */
    public static final class Check implements ConnectionCheck {
        public Check() {}

        @Override
        public void checkUrl(String url) {
            toUrl(url);
        }

        @Override
        public void checkFile(String yaml) {
            toYaml(yaml);
        }
    }

    private Connector(Function<Duration, RedisConnection> opener) {
        this.opener = opener;
    }

    public static Connector toUrl(String url) {
        return owning(RedisUrl.toConfig(url));
    }

    /** From the text of a Redisson YAML file. */
    public static Connector toYaml(String yaml) {
        Config config;
        try {
            config = Config.fromYAML(yaml);
        } catch (Exception | LinkageError e) {
            // The parser quotes the lines around a fault, indented, and they may hold a password. So no cause either.
            String why = String.valueOf(e.getMessage())
                    .lines()
                    .filter(line -> !line.startsWith("    "))
                    .collect(joining(" "));
            throw new IllegalArgumentException("Redisson cannot read it: " + Text.quote(why));
        }
        if (config == null || !yaml.matches("(?s).*Servers?Config.*")) {
            throw new IllegalArgumentException("expected a Redisson file with a section such as sentinelServersConfig");
        }
        return owning(config);
    }

    private static Connector owning(Config config) {
        try {
            Config tuned = ClientTuning.tune(config);
            return new Connector(timeout -> RedisConnection.owning(tuned, timeout));
        } catch (LinkageError e) {
            throw new IllegalArgumentException(
                    "Weir needs Redisson " + RedissonVersions.OLDEST + " or later, and the application has another", e);
        }
    }

    public static Connector borrowing(RedissonClient client) {
        return new Connector(timeout -> RedisConnection.borrowing(client, timeout));
    }

    /** The application's own client, if it offers one. */
    public static Optional<Connector> borrowingFrom(
            Function<Class<RedissonClient>, Optional<RedissonClient>> components) {
        return components.apply(RedissonClient.class).map(Connector::borrowing);
    }

    /** Blocks, and throws if Redis cannot be reached. */
    RedisConnection open(Duration timeout) {
        return opener.apply(timeout);
    }
}
