package dev.weir.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.Text;
import java.net.URL;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;

/** Reads {@code redis://user:password@host:port/database}. No message repeats the URL, which may hold a password. */
final class RedisUrl {
    private static final Pattern URL = Pattern.compile(
            "(?<scheme>rediss?|valkeys?)://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
                    + "(?<host>\\[[\\p{XDigit}:.]+\\]|[\\w.-]+)(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern NOT_AN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    private RedisUrl() {}

    static Config toConfig(String text) {
        Matcher url = URL.matcher(text.strip());
        int port = url.matches() ? Integer.parseInt(requireNonNullElse(url.group("port"), "6379")) : 0;
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("expected a URL such as \"redis://localhost:6379\" or"
                    + " \"rediss://user:password@host:6380/0\"; Sentinel and Cluster take ratelimit.redis.config");
        }
        Config config = new Config();
        RedissonVersions.signIn(
                config, config.useSingleServer(), decode(url.group("user")), decode(url.group("password")));
        config.useSingleServer()
                .setAddress(Text.lower(url.group("scheme")) + "://" + url.group("host") + ":" + port)
                .setDatabase(Integer.parseInt(requireNonNullElse(url.group("database"), "0")));
        return config;
    }

    /** In a URL's user part a plus is a plus, and people leave a percent sign bare. */
    private static @Nullable String decode(@Nullable String part) {
        if (part == null || part.isEmpty()) {
            return null;
        }
        return URLDecoder.decode(NOT_AN_ESCAPE.matcher(part).replaceAll("%25").replace("+", "%2B"), UTF_8);
    }
}
