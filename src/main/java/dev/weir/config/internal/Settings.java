package dev.weir.config.internal;

import dev.weir.internal.key.Network;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.store.StoreOptions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One reading of all the settings. Immutable. */
public record Settings(
        Fixed fixed,
        Duration refresh,
        Proxies proxies,
        Http http,
        List<PolicySettings> policies,
        List<String> warnings) {

    /** What is used once, at start. {@code redisUrl} and {@code redisYaml} may hold passwords. */
    public record Fixed(
            @Nullable String redisUrl,
            @Nullable String redisYaml,
            String redisFileName,
            StoreOptions store,
            boolean strict,
            boolean autoRegister,
            @Nullable String adminRole,
            String adminPath,
            @Nullable String usagePath) {
        /** Whether a pattern names the operator's page or a part of it, and nothing else. */
        public boolean isWithinAdmin(PathPattern pattern) {
            return adminRole != null
                    && new PathPattern(adminPath, Set.of(), PathPattern.segments(adminPath), true, "").covers(pattern);
        }

        @Override
        public String toString() {
            return "Fixed[" + store + "]";
        }
    }

    public record Proxies(List<Network> trusted, String header, int ipv6Prefix) {}

    public record Http(boolean ietfHeaders, boolean legacyHeaders, boolean errorPage) {}
}
