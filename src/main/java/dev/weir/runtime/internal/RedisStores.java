package dev.weir.runtime.internal;

import dev.weir.config.internal.Settings;
import dev.weir.internal.store.Backend;
import dev.weir.internal.store.RedisServers;
import dev.weir.redis.internal.Connector;
import dev.weir.redis.internal.RedisCounters;
import java.util.Optional;

/** Opens the Redis store that an application asks for. Loaded only where Redisson is present. */
final class RedisStores {
    private RedisStores() {}

    /** Empty if neither the settings nor a bean of the application name a Redis. */
    static Optional<Backend> open(Settings.Fixed fixed, Components components) {
        return Optional.ofNullable(fixed.redisUrl())
                .map(url -> url.equals(RedisServers.SETTING)
                        ? Connector.toServers(frameworksServers(components))
                        : Connector.toUrl(url))
                .or(() -> Optional.ofNullable(fixed.redisYaml())
                        .map(yaml -> Connector.toYaml(yaml, fixed.redisFileName())))
                .or(() -> Connector.borrowingFrom(components::one))
                .map(connector -> RedisCounters.open(connector, fixed.store()));
    }

    private static RedisServers frameworksServers(Components components) {
        return components
                .one(RedisServers.Source.class)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                "ratelimit.redis.url=spring needs the Spring Boot starter. Write a URL, such as \"redis://localhost:6379\"."))
                .read();
    }
}
