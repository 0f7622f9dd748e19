package dev.weir.spring.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.store.RedisServers;
import dev.weir.internal.support.Resources;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** The Redis of {@code spring.data.redis}, or of a service connection such as Docker Compose's, which replaces that. */
record SpringRedis(Environment environment, ApplicationContext context) implements RedisServers.Source {
    private static final String PREFIX = "spring.data.redis.";

    /** Boot 3's and Boot 4's, which have the same methods. */
    private static final List<String> DETAILS = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    @Override
    public RedisServers read() {
        if (text("ssl.bundle") != null) {
            throw new IllegalArgumentException(
                    "ratelimit.redis.url=spring cannot use an SSL bundle. Name the trust store in a Redisson file, with ratelimit.redis.config.");
        }
        String url = text("url");
        String scheme = Boolean.parseBoolean(text("ssl.enabled")) || (url != null && url.startsWith("rediss"))
                ? "rediss://"
                : "redis://";
        BeanWrapper details = details();
        if (details != null
                && details.getPropertyValue("sentinel") == null
                && details.getPropertyValue("cluster") == null) {
            return new RedisServers(
                    List.of(node(
                            scheme,
                            String.valueOf(details.getPropertyValue("standalone.host")),
                            details.getPropertyValue("standalone.port"))),
                    false,
                    null,
                    (int) requireNonNull(details.getPropertyValue("standalone.database")),
                    blankAsNull(details.getPropertyValue("username")),
                    blankAsNull(details.getPropertyValue("password")));
        }
        return url != null ? ofUrl(URI.create(url), scheme) : ofProperties(scheme);
    }

    private static RedisServers ofUrl(URI url, String scheme) {
        String[] signIn = requireNonNullElse(url.getUserInfo(), "").split(":", 2);
        return new RedisServers(
                List.of(node(scheme, url.getHost(), url.getPort() < 0 ? 6379 : url.getPort())),
                false,
                null,
                url.getPath().length() > 1 ? Integer.parseInt(url.getPath().substring(1)) : 0,
                signIn.length > 1 ? blankAsNull(signIn[0]) : null,
                blankAsNull(signIn[signIn.length - 1]));
    }

    private RedisServers ofProperties(String scheme) {
        String master = text("sentinel.master");
        List<String> nodes = Binder.get(environment)
                .bind(PREFIX + (master != null ? "sentinel.nodes" : "cluster.nodes"), Bindable.listOf(String.class))
                .orElseGet(List::of);
        return new RedisServers(
                nodes.isEmpty()
                        ? List.of(node(
                                scheme,
                                requireNonNullElse(text("host"), "localhost"),
                                requireNonNullElse(text("port"), "6379")))
                        : nodes.stream().map(node -> scheme + node.strip()).toList(),
                master == null && !nodes.isEmpty(),
                master == null
                        ? null
                        : new RedisServers.Sentinel(master, text("sentinel.username"), text("sentinel.password")),
                Integer.parseInt(requireNonNullElse(text("database"), "0")),
                text("username"),
                text("password"));
    }

    private @Nullable BeanWrapper details() {
        return DETAILS.stream()
                .filter(Resources::hasClass)
                .<Object>map(
                        name -> context.getBeanProvider(ClassUtils.resolveClassName(name, context.getClassLoader()))
                                .getIfUnique())
                .filter(Objects::nonNull)
                .map(BeanWrapperImpl::new)
                .findFirst()
                .orElse(null);
    }

    private static String node(String scheme, String host, @Nullable Object port) {
        return scheme + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    private @Nullable String text(String name) {
        return blankAsNull(environment.getProperty(PREFIX + name));
    }

    private static @Nullable String blankAsNull(@Nullable Object value) {
        return value == null || value.toString().isEmpty() ? null : value.toString();
    }
}
