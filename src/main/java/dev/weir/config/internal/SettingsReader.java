package dev.weir.config.internal;

import dev.weir.Policy;
import dev.weir.caller.internal.OverloadSettings;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.Network;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.store.ConnectionCheck;
import dev.weir.internal.store.JdbcSettings;
import dev.weir.internal.store.RedisServers;
import dev.weir.internal.store.StoreOptions;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns entries and annotations into {@link Settings}, or into one message that lists every problem. */
public final class SettingsReader {
    private enum HeaderStyle {
        IETF,
        IETF_12,
        LEGACY,
        NONE
    }

    private enum RefusalStyle {
        PROBLEM,
        ERROR_PAGE
    }

    private final SettingsTable table;

    private SettingsReader(SettingsTable table) {
        this.table = table;
    }

    /**
     * Reads the settings.
     *
     * @param entries highest rank first
     * @param resolvers the canonical names of the application's key resolvers
     */
    public static Settings read(List<ConfigEntry> entries, List<AnnotatedPolicy> annotations, Set<String> resolvers) {
        List<String> declared = annotations.stream()
                .flatMap(one -> one.configNames().stream())
                .map(Text::canonical)
                .toList();
        SettingsTable table = new SettingsTable(entries, declared);
        return new SettingsReader(table)
                .read(annotations, resolvers, defaults -> PolicyReader.readAll(table, defaults, annotations));
    }

    /** Reads settings with no sight of the application's annotations, which may hold a policy's rate. A policy that has none
     * here is checked, and then goes to {@code leftOut}. */
    public static Settings readWithoutAnnotations(
            List<ConfigEntry> entries, Set<String> resolvers, Consumer<PolicySettings> leftOut) {
        SettingsTable table = new SettingsTable(entries, List.of());
        return new SettingsReader(table)
                .read(List.of(), resolvers, defaults -> PolicyReader.readThoseWithRates(table, defaults, leftOut));
    }

    private Settings read(
            List<AnnotatedPolicy> annotations,
            Set<String> resolvers,
            Function<PolicyReader.Defaults, List<PolicySettings>> readPolicies) {
        Settings.Fixed fixed = fixed();
        Settings.Proxies proxies = proxies();
        Settings.Http http = http();
        Duration refresh = table.global("refresh", SettingsReader::timeOrOff).orElse(Duration.ofSeconds(10));
        PolicyReader.Defaults defaults = new PolicyReader.Defaults(
                table.global("enabled", SettingsReader::flag).orElse(true),
                table.global("default-rate", RateSyntax::parse).orElse(RateSyntax.parse("100/min")),
                table.global("on-store-failure", text -> Text.choice(Policy.OnStoreFailure.class, text))
                        .orElse(Policy.OnStoreFailure.LOCAL),
                keyParser(resolvers, proxies.ipv6Prefix()));
        List<PolicySettings> policies = readPolicies.apply(defaults);
        OverloadSettings overload = overload(defaults);
        table.throwIfWrong();
        table.warnings.addAll(Advice.on(policies));
        return new Settings(
                defaults.enabled(),
                fixed,
                refresh,
                proxies,
                http,
                overload,
                policies,
                Contradictions.in(policies, annotations, fixed),
                List.copyOf(table.warnings));
    }

    private Settings.Fixed fixed() {
        String url = table.global(
                        "redis.url",
                        text -> text.equalsIgnoreCase(RedisServers.SETTING)
                                ? RedisServers.SETTING
                                : checked(text, ConnectionCheck.load()::checkUrl))
                .orElse(null);
        String yaml = table.global("redis.config", place -> checked(readFile(place), ConnectionCheck.load()::checkFile))
                .orElse(null);
        if (url != null && yaml != null) {
            table.problem("ratelimit.redis.url and ratelimit.redis.config are both set; keep one");
        }
        StoreOptions redis = StoreOptions.DEFAULTS;
        redis = option(redis, "namespace", StoreOptions::withNamespace);
        redis = option(redis, "redis.timeout", (options, text) -> options.withTimeout(Durations.parse(text)));
        redis = option(redis, "redis.refusal-cache", (options, text) -> options.withRefusalCache(timeOrOff(text)));
        redis = option(redis, "redis.lease", (options, text) -> options.withLease(Durations.parse(text)));
        redis = option(
                redis,
                "memory.max-keys",
                (options, text) -> options.withMaxLocalKeys(number(text, 1, Integer.MAX_VALUE, "100000")));
        redis = option(redis, "memory.budget", (options, text) -> options.withMemoryBudget(bytes(text)));
        return new Settings.Fixed(
                url,
                yaml,
                table.global("redis.config", place -> place).orElse(""),
                jdbc(),
                table.global(
                                "store",
                                text -> matching(
                                        text,
                                        "(?i)(in[- ]?)?memory",
                                        "\"memory\"; for another store, set ratelimit.redis.url or ratelimit.jdbc.url in its place"))
                        .isPresent(),
                redis,
                table.global("strict", SettingsReader::flag).orElse(false),
                table.global("http.auto-register", SettingsReader::flag).orElse(true),
                table.global("admin.role", SettingsReader::role).orElse(null),
                table.global("admin.path", SettingsReader::adminPath).orElse("/ratelimit"),
                table.global("usage.path", SettingsReader::adminPath).orElse(null));
    }

    private @Nullable JdbcSettings jdbc() {
        JdbcSettings jdbc = new JdbcSettings(
                table.global("jdbc.url", JdbcSettings::checkUrl).orElse(null),
                table.global("jdbc.user", text -> text).orElse(null),
                table.global("jdbc.password", text -> text).orElse(null),
                table.global("jdbc.data-source", Text::tidy).orElse(null),
                table.global(
                                "jdbc.timeout",
                                text -> StoreOptions.DEFAULTS
                                        .withTimeout(Durations.parse(text))
                                        .timeout())
                        .orElse(JdbcSettings.DEFAULT_TIMEOUT));
        if (jdbc.url() != null && jdbc.dataSource() != null) {
            table.problem("ratelimit.jdbc.url and ratelimit.jdbc.data-source are both set; keep one");
        }
        if (jdbc.dataSource() != null && (jdbc.user() != null || jdbc.password() != null)) {
            table.problem(
                    "a data source has its own user and password; remove ratelimit.jdbc.user and ratelimit.jdbc.password");
        }
        return jdbc.url() == null && jdbc.dataSource() == null ? null : jdbc;
    }

    private StoreOptions option(
            StoreOptions options, String setting, BiFunction<StoreOptions, String, StoreOptions> change) {
        return table.global(setting, text -> change.apply(options, text)).orElse(options);
    }

    private @Nullable OverloadSettings overload(PolicyReader.Defaults defaults) {
        KeyParser keys = defaults.keys();
        Policy.Mode mode = table.global("overload.mode", text -> Text.choice(Policy.Mode.class, text))
                .orElse(Policy.Mode.ENFORCE);
        OverloadSettings overload = new OverloadSettings(
                table.global("overload.paths", PathPattern::parseAll).orElse(List.of()),
                table.global("overload.exclude-paths", PathPattern::parseAll).orElse(List.of()),
                table.global("overload.key", text -> overloadKey(keys.parse(text)))
                        .orElseGet(() -> keys.parse("user|ip")),
                table.global("overload.first", text -> OverloadSettings.Ranked.parse(text, keys))
                        .orElse(OverloadSettings.Ranked.NONE),
                table.global("overload.last", text -> OverloadSettings.Ranked.parse(text, keys))
                        .orElse(OverloadSettings.Ranked.NONE),
                mode == Policy.Mode.SHADOW);
        Set<String> written = SettingName.GLOBAL.stream()
                .filter(name -> name.startsWith("overload.")
                        && table.entry(new SettingName("", name, "")).isPresent())
                .collect(Collectors.toSet());
        if (!written.isEmpty() && !written.contains("overload.paths") && mode != Policy.Mode.OFF) {
            table.problem("ratelimit.overload.paths is missing, so nothing would be shed; expected such as \"/api/*\"");
        }
        return overload.paths().isEmpty() || mode == Policy.Mode.OFF || !defaults.enabled() ? null : overload;
    }

    private static KeyExpression overloadKey(KeyExpression key) {
        if (Stream.of(KeySource.PARAM, KeySource.ARG, KeySource.HOST, KeySource.ROLE)
                .anyMatch(key::reads)) {
            throw new IllegalArgumentException(
                    "a request is shed before its body is read or its method called; expected such as \"user|ip\" or \"header:X-Api-Key|ip\"");
        }
        return key;
    }

    private Settings.Proxies proxies() {
        return new Settings.Proxies(
                table.global("trusted-proxies", Network::parseAll).orElse(List.of()),
                table.global(
                                "forwarded-header",
                                text -> matching(text, "[\\w-]+", "one header's name, such as \"X-Forwarded-For\""))
                        .orElse("X-Forwarded-For"),
                table.global("ipv6-prefix", text -> number(text.replaceFirst("^/", ""), 1, 128, "64"))
                        .orElse(IpAddress.DEFAULT_IPV6_PREFIX));
    }

    private Settings.Http http() {
        List<HeaderStyle> styles =
                table.global("http.headers", SettingsReader::headerStyles).orElse(List.of(HeaderStyle.IETF));
        RefusalStyle refusal = table.global("http.refusal", text -> Text.choice(RefusalStyle.class, text))
                .orElse(RefusalStyle.PROBLEM);
        return new Settings.Http(
                styles.contains(HeaderStyle.IETF) || styles.contains(HeaderStyle.IETF_12),
                styles.contains(HeaderStyle.IETF_12),
                styles.contains(HeaderStyle.LEGACY),
                refusal == RefusalStyle.ERROR_PAGE);
    }

    private KeyParser keyParser(Set<String> resolvers, int ipv6Prefix) {
        List<SettingName> names = table.qualified("", "key");
        Map<String, String> expressions = new HashMap<>();
        names.forEach(
                name -> table.read(name, text -> text).ifPresent(text -> expressions.put(name.qualifier(), text)));
        KeyParser keyParser = new KeyParser(expressions, resolvers::contains, ipv6Prefix);
        for (SettingName name : names) {
            table.read(name, text -> {
                if (List.of("global", "ip", "user").contains(name.qualifier())) {
                    throw new IllegalArgumentException(
                            "this key is built in; choose another name, such as ratelimit.key.tenant");
                }
                return keyParser.parse(text);
            });
        }
        return keyParser;
    }

    private static List<HeaderStyle> headerStyles(String text) {
        List<HeaderStyle> styles = Text.items(Text.tidy(text).replace(' ', ',')).stream()
                .map(item -> Text.choice(HeaderStyle.class, item))
                .distinct()
                .toList();
        if (styles.isEmpty()
                || (styles.contains(HeaderStyle.NONE) && styles.size() > 1)
                || styles.containsAll(List.of(HeaderStyle.IETF, HeaderStyle.IETF_12))) {
            throw new IllegalArgumentException(
                    "expected \"ietf\", \"legacy\", \"ietf, legacy\", \"ietf-12\" in place of \"ietf\", or \"none\"");
        }
        return styles;
    }

    private static boolean flag(String text) {
        return switch (Text.lower(Text.tidy(text))) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw new IllegalArgumentException("expected \"true\" or \"false\"");
        };
    }

    static Duration timeOrOff(String text) {
        return List.of("off", "none", "never").contains(Text.lower(Text.tidy(text)))
                ? Duration.ZERO
                : Durations.parse(text);
    }

    private static int number(String text, int least, int most, String example) {
        long number = RateSyntax.count(text);
        if (number < least || number > most) {
            throw new IllegalArgumentException(
                    "expected a number from " + least + " to " + most + ", such as \"" + example + "\"");
        }
        return (int) number;
    }

    private static long bytes(String text) {
        String size = matching(text, "(?i)[1-9]\\d{0,5} ?[MG](i?B)?", "a size in MB or GB, such as \"64MB\"");
        return Long.parseLong(size.replaceAll("\\D", "")) << (size.matches("(?i).*G.*") ? 30 : 20);
    }

    private static String role(String text) {
        return matching(text, "[^,*\"]+", "one role, such as \"operator\"");
    }

    private static String adminPath(String text) {
        String path = matching(text, "/?[\\w~-][\\w.~/-]*", "a path of its own, such as \"/ratelimit\"");
        return "/" + String.join("/", PathPattern.segments(path));
    }

    private static String matching(String typed, String regex, String expected) {
        String text = Text.tidy(typed);
        if (!text.matches(regex)) {
            throw new IllegalArgumentException("expected " + expected);
        }
        return text;
    }

    private static String checked(String text, Consumer<String> check) {
        check.accept(text);
        return text;
    }

    private static String readFile(String place) {
        String name = place.replaceFirst("^(classpath|file):", "");
        ClassLoader application = Thread.currentThread().getContextClassLoader();
        try (InputStream in = !place.startsWith("classpath:") && Files.isRegularFile(Path.of(name))
                ? Files.newInputStream(Path.of(name))
                : application.getResourceAsStream(name.replaceFirst("^/", ""))) {
            if (in == null) {
                throw new IllegalArgumentException(
                        "there is no such file or class path resource; expected such as \"/etc/app/redisson.yaml\"");
            }
            return Text.decode(in.readAllBytes(), "it");
        } catch (IOException e) {
            throw new IllegalArgumentException("it cannot be read: " + e, e);
        }
    }
}
