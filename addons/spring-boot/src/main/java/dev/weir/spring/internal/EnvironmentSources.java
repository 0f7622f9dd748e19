package dev.weir.spring.internal;

import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.SettingName;
import dev.weir.config.internal.Sources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Weir's settings in Spring's {@code Environment}, which has applied the profiles already. */
final class EnvironmentSources {
    private static final Pattern ITEM = Pattern.compile("\\[\\d+]$");
    private static final Pattern BRACKETS = Pattern.compile("\\.?\\[([^]]+)]");
    private static final Pattern PREFIX = Pattern.compile("(?i)^rate[-_]limit(?=[._])");

    private EnvironmentSources() {}

    static Sources of(ConfigurableEnvironment environment) {
        return Sources.of(() -> entries(environment), name -> Optional.ofNullable(environment.getProperty(name)));
    }

    private static List<ConfigEntry> entries(ConfigurableEnvironment environment) {
        List<ConfigEntry> entries = new ArrayList<>();
        int rank = 0;
        for (PropertySource<?> source : environment.getPropertySources()) {
            rank--;
            if (source instanceof EnumerablePropertySource<?> listed) {
                boolean isVariable = source instanceof SystemEnvironmentPropertySource;
                for (Map.Entry<String, String> setting : settingsIn(listed).entrySet()) {
                    entries.add(
                            new ConfigEntry(setting.getKey(), setting.getValue(), source.getName(), rank, isVariable));
                }
            }
        }
        return entries;
    }

    /** The items of a YAML list become one value with commas. */
    private static Map<String, String> settingsIn(EnumerablePropertySource<?> source) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String written : source.getPropertyNames()) {
            String name = relaxed(written);
            Object value = SettingName.mayBeOurs(name) ? source.getProperty(written) : null;
            if (value != null) {
                // YAML reads "off" as false, and "off" is what each setting that can be false understands.
                settings.merge(
                        name, Boolean.FALSE.equals(value) ? "off" : value.toString(), (one, next) -> one + ", " + next);
            }
        }
        return settings;
    }

    /** Spring takes {@code rate-limit} for {@code ratelimit}. An application may have names of its own there too. */
    private static String relaxed(String written) {
        String name = BRACKETS.matcher(ITEM.matcher(written).replaceFirst("")).replaceAll(".$1");
        String joined = PREFIX.matcher(name).replaceFirst("ratelimit");
        return SettingName.isKnown(joined) ? joined : name;
    }
}
