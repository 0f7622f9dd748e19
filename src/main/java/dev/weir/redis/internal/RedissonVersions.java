package dev.weir.redis.internal;

import dev.weir.internal.support.Resources;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;

/** Where Redisson's versions differ. An application that declares its own gets that one, and Weir must run on it. */
final class RedissonVersions {
    static final String OLDEST = "3.49";

    /** Version 4 renamed the plain list type. With a codec of bytes, this one reads the same. */
    static final RScript.ReturnType LIST = RScript.ReturnType.MAPVALUELIST;

    /** Version 4 renamed the number type too. This one hands a number on as it came. */
    static final RScript.ReturnType NUMBER = RScript.ReturnType.VALUE;

    /** Whether {@code RRateLimiter} can change its limit and keep its usage. */
    static final boolean KEEPS_USAGE = Resources.hasClass("org.redisson.api.ratelimiter.RateLimiterArgs");

    private RedissonVersions() {}

    @SuppressWarnings("deprecation") // Version 4 logs a warning for the setters that version 3 has.
    static void signIn(Config config, BaseConfig<?> servers, @Nullable String user, @Nullable String given) {
        // Redisson signs in only if there is a password, so a user without one needs an empty one.
        String password = user != null && given == null ? "" : given;
        try {
            config.setUsername(user).setPassword(password);
        } catch (NoSuchMethodError version3) {
            servers.setUsername(user);
            servers.setPassword(password);
        }
    }
}
