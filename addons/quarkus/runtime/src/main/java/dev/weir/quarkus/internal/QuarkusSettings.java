package dev.weir.quarkus.internal;

import static java.util.Objects.requireNonNullElse;

import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.SettingName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Weir's settings as Quarkus's configuration has them. */
final class QuarkusSettings {
    private static final Pattern ITEM = Pattern.compile("(.*)\\[(\\d{1,9})]");

    private QuarkusSettings() {}

    /** The names are asked of each source, because the configuration keeps its own list of them from the start. */
    static List<ConfigEntry> entries(Config config) {
        Set<String> names = new TreeSet<>();
        for (ConfigSource source : config.getConfigSources()) {
            source.getPropertyNames().stream()
                    .filter(SettingName::mayBeOurs)
                    .map(name -> name.replaceFirst("^%[^.]+\\.", ""))
                    .forEach(names::add);
        }
        // A YAML list stands both whole and item by item.
        Set<String> all = Set.copyOf(names);
        names.removeIf(name -> ITEM.matcher(name).matches() && all.contains(name.substring(0, name.lastIndexOf('['))));
        Map<String, ConfigEntry> entries = new LinkedHashMap<>();
        for (String name : names) {
            ConfigValue value = config.getConfigValue(name);
            String text = value.getValue() != null ? value.getValue() : value.getRawValue();
            if (text != null) {
                String source = requireNonNullElse(value.getSourceName(), "configuration");
                ConfigEntry entry = new ConfigEntry(
                        ITEM.matcher(name).replaceFirst("$1"),
                        text,
                        source,
                        value.getSourceOrdinal(),
                        source.startsWith("Env"));
                entries.merge(
                        entry.name(),
                        entry,
                        (first, next) -> new ConfigEntry(
                                first.name(),
                                first.value() + ", " + next.value(),
                                source,
                                first.rank(),
                                first.environment()));
            }
        }
        return List.copyOf(entries.values());
    }
}
