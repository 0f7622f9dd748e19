package dev.weir.config.internal;

import dev.weir.internal.policy.PlanNames;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a property's name means, however it is spelt: {@code ratelimit.policy.my-api.max-wait} and
 * {@code RATELIMIT_POLICY_MY_API_MAX_WAIT} are one setting.
 *
 * @param policy as typed; empty for a setting of the whole application
 * @param setting its documented name
 * @param qualifier the plan, or the name of a {@code key}, as typed; or empty
 */
public record SettingName(String policy, String setting, String qualifier) {
    public static final List<String> GLOBAL = List.of(
            "enabled",
            "strict",
            "default-rate",
            "namespace",
            "redis.url",
            "redis.config",
            "redis.timeout",
            "redis.refusal-cache",
            "redis.lease",
            "jdbc.url",
            "jdbc.user",
            "jdbc.password",
            "jdbc.data-source",
            "jdbc.timeout",
            "store",
            "on-store-failure",
            "memory.budget",
            "memory.max-keys",
            "refresh",
            "trusted-proxies",
            "forwarded-header",
            "ipv6-prefix",
            "http.headers",
            "http.refusal",
            "http.auto-register",
            "admin.role",
            "admin.path",
            "usage.path",
            "overload.paths",
            "overload.exclude-paths",
            "overload.key",
            "overload.first",
            "overload.last",
            "overload.mode");
    public static final List<String> OF_POLICY = List.of(
            "rate",
            "algorithm",
            "zone",
            "key",
            "paths",
            "exclude-paths",
            "urls",
            "max-pause",
            "stage",
            "cost",
            "costs",
            "mode",
            "message",
            "exempt",
            "block",
            "unknown-caller",
            "plan",
            "refund-on",
            "ban",
            "max-wait",
            "max-waiting",
            "max-concurrent",
            "max-hold",
            "settle-from",
            "limits-from",
            "notify-at",
            "keep-usage",
            "on-store-failure");

    /** The settings that a plan can have its own value of. */
    public static final List<String> BY_PLAN = List.of("rate", "max-concurrent");

    private static final Pattern OURS =
            Pattern.compile("ratelimit(?:[._](.*))?", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Pattern NEARLY_OURS =
            Pattern.compile("(.{4,14}?)[._-](policy[._].+)", Pattern.CASE_INSENSITIVE);
    /** Spring and Quarkus take a file's byte-order mark for a part of its first name, which would then be lost. */
    private static final Pattern MARK = Pattern.compile("^(?:\\uFEFF|\\u00EF\\u00BB\\u00BF)+");

    private static final Pattern PROFILE = Pattern.compile("^%[^.]+\\.");
    private static final int LONGEST = 1000;

    static String withoutMark(String text) {
        return MARK.matcher(text).replaceFirst("");
    }

    public static boolean isKnown(String name) {
        return !readings(name).isEmpty();
    }

    public static Optional<SettingName> likeliest(String name) {
        return readings(name).stream().findFirst();
    }

    public static boolean mayBeOurs(String raw) {
        String name = Text.tidy(PROFILE.matcher(withoutMark(raw)).replaceFirst(""));
        return OURS.matcher(name).matches() || hasMisspeltPrefix(name);
    }

    /** Only a whole policy setting counts, because the application may have other names much like ours. */
    private static boolean hasMisspeltPrefix(String name) {
        Matcher near = NEARLY_OURS.matcher(name);
        if (!near.matches()) {
            return false;
        }
        String prefix = Text.canonical(near.group(1));
        boolean close = Text.distance(prefix, "ratelimit") <= 2
                || List.of("weir", "ratelimiting").contains(prefix);
        return close && !readings("ratelimit." + near.group(2)).isEmpty();
    }

    /** Each way to read a name, likeliest first; none if it is unknown. Names may hold the separator themselves. */
    static List<SettingName> readings(String name) {
        List<String> words = words(name);
        List<SettingName> readings = new ArrayList<>();
        known(GLOBAL, words).ifPresent(setting -> readings.add(new SettingName("", setting, "")));
        int count = words.size();
        if (count > 1 && words.get(0).equalsIgnoreCase("key")) {
            readings.add(new SettingName("", "key", join(words, 1, count)));
        }
        if (count > 2 && words.get(0).equalsIgnoreCase("policy")) {
            for (int split = Math.max(2, count - 3); split < count; split++) {
                String policy = join(words, 1, split);
                known(OF_POLICY, words.subList(split, count))
                        .ifPresent(setting -> readings.add(new SettingName(policy, setting, "")));
            }
            for (int split = count - 2; split >= 2; split--) {
                for (int end = split + 1; end < Math.min(count, split + 3); end++) {
                    String policy = join(words, 1, split);
                    String plan = join(words, end, count);
                    known(BY_PLAN, words.subList(split, end))
                            .ifPresent(setting -> readings.add(new SettingName(policy, setting, plan)));
                }
            }
        }
        return readings;
    }

    private static List<String> words(String typed) {
        Matcher ours = OURS.matcher(Text.tidy(typed));
        if (typed.length() > LONGEST || !ours.matches() || ours.group(1) == null) {
            return List.of();
        }
        String rest = ours.group(1);
        List<String> words = rest.contains(".")
                ? List.of(rest.split("\\.", -1))
                : List.of(Text.lower(rest).split("_+", -1));
        return words.stream().anyMatch(word -> Text.canonical(word).isEmpty()) ? List.of() : words;
    }

    private static Optional<String> known(List<String> settings, List<String> words) {
        String typed = Text.canonical(String.join("", words));
        return settings.stream()
                .filter(setting -> Text.canonical(setting).equals(typed))
                .findFirst();
    }

    private static String join(List<String> words, int from, int to) {
        return String.join(".", words.subList(from, to));
    }

    /** These names, with those of every setting of the application, of their policies and of some more policies. */
    static List<String> allBeside(List<String> names, Collection<String> morePolicies) {
        Stream<String> policies = Stream.concat(
                        names.stream()
                                .flatMap(name -> readings(name).stream().limit(1))
                                .map(SettingName::policy),
                        morePolicies.stream())
                .filter(policy -> !policy.isEmpty())
                .distinct();
        Stream<String> settings = Stream.concat(
                GLOBAL.stream(),
                policies.flatMap(policy -> OF_POLICY.stream().map(setting -> "policy." + policy + "." + setting)));
        return Stream.concat(names.stream(), settings.map(setting -> "ratelimit." + setting))
                .distinct()
                .toList();
    }

    /** The known name that an unknown one is closest to. */
    static Optional<String> nearest(String name) {
        Matcher near = NEARLY_OURS.matcher(name);
        if (!OURS.matcher(name).matches() && near.matches()) {
            return Optional.of("ratelimit." + near.group(2));
        }
        List<String> words = words(name);
        int count = words.size();
        Optional<String> global = Text.nearest(String.join("", words), GLOBAL).map(setting -> "ratelimit." + setting);
        if (count < 3 || Text.distance(Text.canonical(words.get(0)), "policy") > 3) {
            boolean lacksPolicy = count > 1
                    && !readings("ratelimit.policy." + join(words, 0, count)).isEmpty();
            return global.or(() ->
                    Optional.of("ratelimit.policy." + join(words, 0, count)).filter(unused -> lacksPolicy));
        }
        Optional<String> last =
                Text.nearest(words.get(count - 1), OF_POLICY).map(setting -> join(words, 1, count - 1) + "." + setting);
        Optional<String> plan = Optional.of(count)
                .filter(n -> n > 3 && Text.distance(Text.lower(words.get(n - 2)), "rate") <= 2)
                .map(n -> join(words, 1, n - 2) + ".rate." + words.get(n - 1));
        return plan.or(() -> last).map(rest -> "ratelimit.policy." + rest);
    }

    /** The same setting under any spelling gives the same value here. */
    SettingName canonical() {
        return new SettingName(
                Text.canonical(policy),
                setting,
                BY_PLAN.contains(setting) ? PlanNames.id(qualifier) : Text.canonical(qualifier));
    }
}
