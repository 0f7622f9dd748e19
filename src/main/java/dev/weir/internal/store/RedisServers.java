package dev.weir.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Redis that a framework's own settings name. Its adapter offers a {@link Source} as a component.
 *
 * @param nodes each such as {@code redis://host:6379}: the one server, the Cluster's nodes or the sentinels
 * @param sentinel null unless the nodes are sentinels
 */
public record RedisServers(
        List<String> nodes,
        boolean isCluster,
        @Nullable Sentinel sentinel,
        int database,
        @Nullable String user,
        @Nullable String password) {
    /** The value of {@code ratelimit.redis.url} that asks for these. */
    public static final String SETTING = "spring";

    /** Reads them only when they are asked for. */
    public interface Source {
        RedisServers read();
    }

    public record Sentinel(
            String master, @Nullable String user, @Nullable String password) {}

    @Override
    public String toString() {
        return nodes.toString();
    }
}
