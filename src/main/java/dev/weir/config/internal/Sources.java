package dev.weir.config.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gathers Weir's entries from wherever settings live, with profiles applied and {@code ${...}} filled in. */
public final class Sources {
    private static final Pattern EXPRESSION = Pattern.compile("(?<!\\\\)\\$\\{([^${}:]+)(?::([^${}]*))?}");
    private static final Pattern PROFILED = Pattern.compile("%([^.]+)\\.(.+)");
    private static final int DEEPEST_EXPRESSION = 8;
    private static final int LONGEST_EXPANSION = 1 << 20;

    private final Supplier<List<ConfigEntry>> raw;
    private final Function<String, Optional<String>> lookup;

    private Sources(Supplier<List<ConfigEntry>> raw, Function<String, Optional<String>> lookup) {
        this.raw = raw;
        this.lookup = lookup;
    }

    public static Sources of(Properties properties) {
        return new Sources(() -> entries(properties, "properties", 0, false), name -> property(name, properties));
    }

    /** MicroProfile Config; or where the server has none, as on bare Tomcat, its three default sources. */
    public static Sources of(ClassLoader application) {
        SettingsFiles files = new SettingsFiles(application);
        MicroProfileSources config = Resources.hasClass("org.eclipse.microprofile.config.Config")
                ? MicroProfileSources.find(application)
                : null;
        if (config != null) {
            return new Sources(() -> files.replaceCopiesIn(config.entries()), config::lookup);
        }
        Properties environment = new Properties();
        environment.putAll(System.getenv());
        return new Sources(
                () -> files.replaceCopiesIn(Stream.concat(
                                entries(System.getProperties(), "system properties", ConfigEntry.rankOf(400), false)
                                        .stream(),
                                entries(environment, "environment", ConfigEntry.rankOf(300), true).stream())
                        .toList()),
                name -> property(name, files.merged()));
    }

    private static Optional<String> property(String name, Properties last) {
        String variable = name.replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
        return Stream.of(System.getProperty(name), System.getenv(name), System.getenv(variable), last.getProperty(name))
                .filter(Objects::nonNull)
                .findFirst();
    }

    static List<ConfigEntry> entries(Properties properties, String source, long rank, boolean environment) {
        return properties.stringPropertyNames().stream()
                .filter(SettingName::mayBeOurs)
                .map(name -> new ConfigEntry(name, properties.getProperty(name, ""), source, rank, environment))
                .toList();
    }

    /** Reads the sources afresh. The order is stable, so equal lists mean that nothing changed. */
    public List<ConfigEntry> entries() {
        List<String> profiles = Text.items(lookup.apply("mp.config.profile").orElse(""));
        List<ConfigEntry> entries = new ArrayList<>();
        for (ConfigEntry entry : raw.get()) {
            String name = SettingName.withoutMark(entry.name());
            Matcher profiled = PROFILED.matcher(name);
            if (!profiled.matches()) {
                entries.add(entry.with(name, expand(entry.value()), entry.rank()));
            } else if (profiles.contains(profiled.group(1))) {
                entries.add(entry.with(profiled.group(2), expand(entry.value()), entry.rank() + 2));
            }
        }
        entries.sort(Comparator.comparingLong(ConfigEntry::rank).reversed().thenComparing(ConfigEntry::name));
        return entries;
    }

    /** MicroProfile Config drops a whole property that it cannot expand. Here the expression stays, to be reported. */
    private String expand(String value) {
        String text = value;
        for (int i = 0; i < DEEPEST_EXPRESSION && text.contains("${") && text.length() < LONGEST_EXPANSION; i++) {
            text = EXPRESSION
                    .matcher(text)
                    .replaceAll(found -> Matcher.quoteReplacement(
                            lookup.apply(found.group(1)).orElse(requireNonNullElse(found.group(2), found.group()))));
        }
        return text;
    }
}
