package dev.weir.config.internal;

import dev.weir.Policy;
import dev.weir.caller.internal.OverloadSettings;
import dev.weir.internal.key.Network;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.store.JdbcSettings;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Errors;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reading of all the settings. Immutable.
 *
 * @param enabled whether {@code ratelimit.enabled} leaves any policy on
 *  @param overload null if no request may be shed
 * @param errors what is wrong in settings that are each valid. An operator's override may bring that about, and still
 * holds.
 */
public record Settings(
        boolean enabled,
        Fixed fixed,
        Duration refresh,
        Proxies proxies,
        Http http,
        @Nullable OverloadSettings overload,
        List<PolicySettings> policies,
        List<String> errors,
        List<String> warnings) {
    /** These settings; throws if they have errors. */
    public Settings checked() {
        Errors.throwIfAny(errors);
        return this;
    }

    /** The policies that are not off. */
    public List<PolicySettings> policiesInForce() {
        return policies.stream()
                .filter(policy -> policy.definition().mode() != Policy.Mode.OFF)
                .toList();
    }

    /** What is used once, at start. {@code redisUrl} and {@code redisYaml} may hold passwords. */
    public record Fixed(
            @Nullable String redisUrl,
            @Nullable String redisYaml,
            String redisFileName,
            @Nullable JdbcSettings jdbc,
            boolean acceptsMemory,
            StoreOptions store,
            boolean strict,
            boolean autoRegister,
            @Nullable String adminRole,
            String adminPath,
            @Nullable String usagePath) {
        /** What follows {@code admin.path} in a path; null if that is not on the operator's page. */
        public @Nullable String withinAdmin(String path) {
            int length = adminPath.length();
            boolean within = adminRole != null
                    && path.startsWith(adminPath)
                    && (path.length() == length || path.charAt(length) == '/');
            return within ? path.substring(length) : null;
        }

        /** Whether a pattern names the operator's page or a part of it, and nothing else. */
        public boolean isWithinAdmin(PathPattern pattern) {
            return adminRole != null && PathPattern.below(adminPath).covers(pattern);
        }

        @Override
        public String toString() {
            return "Fixed[" + store + "]";
        }
    }

    public record Proxies(List<Network> trusted, String header, int ipv6Prefix) {}

    public record Http(boolean ietfHeaders, boolean isDraft12, boolean legacyHeaders, boolean errorPage) {}
}
