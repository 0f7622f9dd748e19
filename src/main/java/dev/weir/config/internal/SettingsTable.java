package dev.weir.config.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.support.Errors;
import dev.weir.internal.support.Text;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The winning entry of each setting, and every problem met while reading them, to be reported together. */
final class SettingsTable {
    static final Pattern UNRESOLVED = Pattern.compile("(?<!\\\\)\\$\\{[^}]*}");
    private static final Pattern COMMENT = Pattern.compile("(?s)\\s#(?:\\s.*)?$");
    private static final Pattern IN_QUOTES = Pattern.compile("^['\"‘]([^'\"]*)['\"’]$");

    private static final Set<String> TAKEN_WHOLE = Set.of("message", "redis.url", "redis.config", "jdbc.password");

    /** Left blank, these would leave something open without a word. */
    private static final Set<String> NEVER_BLANK = Set.of("rate", "paths", "urls");

    final Set<String> warnings = new LinkedHashSet<>();

    private final Set<String> problems = new LinkedHashSet<>();
    private final Map<SettingName, ConfigEntry> winners = new LinkedHashMap<>();
    private final Set<SettingName> overridden = new HashSet<>();
    /** By the id of a policy, or "" for the application: its settings, as first typed. */
    private final Map<String, Map<SettingName, SettingName>> typed = new TreeMap<>();

    /** {@code entries} come highest rank first. */
    SettingsTable(List<ConfigEntry> entries, Collection<String> declaredIds) {
        Map<ConfigEntry, List<SettingName>> readings = new LinkedHashMap<>();
        entries.forEach(entry -> readings.put(entry, SettingName.readings(entry.name())));
        Set<String> certain = new HashSet<>(declaredIds);
        readings.values().stream()
                .filter(names -> names.size() == 1)
                .forEach(names -> certain.add(names.get(0).canonical().policy()));
        readings.forEach((entry, names) -> names.stream()
                .filter(name -> certain.contains(name.canonical().policy()))
                .findFirst()
                .or(() -> names.stream().findFirst())
                .ifPresentOrElse(name -> enter(name, entry), () -> reportUnknown(entry)));
    }

    private void enter(SettingName name, ConfigEntry entry) {
        SettingName key = name.canonical();
        ConfigEntry winner = winners.putIfAbsent(key, entry);
        // The lowest source has the last word on spelling, because an environment variable has lost it.
        typed.computeIfAbsent(key.policy(), id -> new LinkedHashMap<>()).put(key, name);
        if (winner == null) {
            return;
        }
        overridden.add(key);
        if (winner.rank() == entry.rank()
                && winner.source().equals(entry.source())
                && !Text.tidy(winner.value()).equals(Text.tidy(entry.value()))) {
            problem(winner.name() + " and " + entry.name() + " are one setting with two values; keep one");
        }
    }

    private void reportUnknown(ConfigEntry entry) {

        String hint = SettingName.nearest(entry.name())
                .map(name -> "; did you mean " + name + "?")
                .orElse("");
        String text = Text.quote(entry.name()) + " is no known setting" + hint;
        (entry.environment() ? warnings : problems).add(text);
    }

    /** The name of each policy that has a setting, by id. */
    Map<String, String> policyNames() {
        Map<String, String> names = new TreeMap<>();
        typed.forEach((id, settings) -> settings.forEach((key, name) -> {
            if (!id.isEmpty()
                    && !(names.containsKey(id)
                            && requireNonNull(winners.get(key)).environment())) {
                names.put(id, name.policy());
            }
        }));
        return names;
    }

    /** The plans of a policy's {@code rate}, or the names of the application's {@code key}. */
    List<SettingName> qualified(String policyId, String setting) {
        return typed.getOrDefault(policyId, Map.of()).keySet().stream()
                .filter(name ->
                        name.setting().equals(setting) && !name.qualifier().isEmpty())
                .toList();
    }

    /** The names of a policy's plans, with their case and punctuation. */
    List<String> plansAsTyped(String policyId) {
        return typed.getOrDefault(policyId, Map.of()).values().stream()
                .map(SettingName::qualifier)
                .filter(plan -> !plan.isEmpty())
                .toList();
    }

    /** The entry in force; none if the setting is absent or erased by an empty value. */
    Optional<ConfigEntry> entry(SettingName name) {
        ConfigEntry entry = winners.get(name);
        if (entry == null || !Text.tidy(entry.value()).isEmpty()) {
            return Optional.ofNullable(entry);
        }
        if (NEVER_BLANK.contains(name.setting()) && !overridden.contains(name)) {
            problem(entry.name() + " is empty; give it a value, such as "
                    + Text.quote(Map.of("rate", "100/min", "urls", "https://api.partner.example/*")
                            .getOrDefault(name.setting(), "/api/*"))
                    + ", or remove it");
        }
        return Optional.empty();
    }

    <T> Optional<T> global(String setting, Function<String, T> parser) {
        return read(new SettingName("", setting, ""), parser);
    }

    /** Parses a setting. A wrong one is noted as a problem, and reads as absent so that the rest are checked too. */
    <T> Optional<T> read(SettingName name, Function<String, T> parser) {
        return entry(name).flatMap(entry -> attempt(describe(name, entry), () -> parser.apply(bare(name, entry))));
    }

    private static String describe(SettingName name, ConfigEntry entry) {
        // All before the host goes, and any query: a password in a wrong URL could be anywhere there.
        boolean secret = name.setting().startsWith("redis.") || name.setting().equals("jdbc.url");
        String shown = name.setting().equals("jdbc.password")
                ? "***"
                : secret
                        ? entry.value()
                                .replaceFirst("(?s)^(\\w+://)?.*@", "$1***@")
                                .replaceFirst("(?s)[?,;].*", "?***")
                        : entry.value();
        return entry.name() + ": " + Text.quote(shown);
    }

    /**
     * A properties file has neither quotes nor comments after a value, but people write both. A message or a password
     * may mean them.
     */
    private String bare(SettingName name, ConfigEntry entry) {
        if (TAKEN_WHOLE.contains(name.setting())) {
            return usable(entry.value());
        }
        String value = usable(COMMENT.matcher(entry.value()).replaceFirst(""));
        if (value.contains(" #")) {
            warnings.add(describe(name, entry) + " is taken whole. If the end is a comment, put a space after the #.");
        }
        return IN_QUOTES.matcher(value).replaceFirst("$1").replaceAll("[“”„]", "");
    }

    private static String usable(String value) {
        Matcher unresolved = UNRESOLVED.matcher(value);
        if (unresolved.find()) {
            throw new IllegalArgumentException(unresolved.group() + " is not set anywhere");
        }
        if (value.indexOf(0xFFFD) >= 0) {
            throw new IllegalArgumentException("its file is not in UTF-8; save it as UTF-8");
        }
        return value.replace("\\${", "${").strip();
    }

    <T> Optional<T> attempt(String subject, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (IllegalArgumentException e) {
            problem(subject + ": " + e.getMessage());
            return Optional.empty();
        }
    }

    void problem(String text) {
        problems.add(text);
    }

    void throwIfWrong() {
        Errors.throwIfAny(problems);
    }
}
