package dev.weir.spring.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.caller.internal.SentText;
import dev.weir.config.internal.ConfigEntry;
import dev.weir.config.internal.SettingName;
import dev.weir.config.internal.Sources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Weir's settings in Spring's {@code Environment}, which has applied the profiles already. */
public final class EnvironmentSources {
    private static final Pattern ITEM = Pattern.compile("(.*)\\[(\\d{1,9})]");
    private static final Pattern ITEM_OF_VARIABLE = Pattern.compile("(.*)_(\\d{1,9})_?");
    private static final Pattern BRACKETS = Pattern.compile("\\.?\\[([^]]+)]");
    private static final Pattern PREFIX = Pattern.compile("(?i)^rate[-_]limit(?=[._])");

    private EnvironmentSources() {}

    /** {@code above} beat every source. */
    public static Sources of(ConfigurableEnvironment environment, List<ConfigEntry> above) {
        return Sources.of(
                () -> Stream.concat(above.stream(), entries(environment).stream())
                        .toList(),
                name -> Optional.ofNullable(environment.getProperty(name)));
    }

    private static List<ConfigEntry> entries(ConfigurableEnvironment environment) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            // Boot adds sources of its own while it starts, which must not look like a change of Weir's settings.
            int rank = -entries.size();
            if (source instanceof EnumerablePropertySource<?> listed) {
                boolean isVariable = source instanceof SystemEnvironmentPropertySource;
                settingsIn(listed)
                        .forEach((name, items) -> entries.add(new ConfigEntry(
                                name, String.join(", ", items.values()), source.getName(), rank, isVariable)));
            }
        }
        return entries;
    }

    /** Each setting's value, or the items of its list by their numbers. */
    private static Map<String, Map<Integer, String>> settingsIn(EnumerablePropertySource<?> source) {
        Map<String, Map<Integer, String>> settings = new LinkedHashMap<>();
        boolean isProperties = source.getName().contains(".properties");
        for (String written : source.getPropertyNames()) {
            Matcher item =
                    (source instanceof SystemEnvironmentPropertySource ? ITEM_OF_VARIABLE : ITEM).matcher(written);
            // A variable's number is an index only in a list, which begins at 0. Otherwise it may name a plan.
            boolean isItem = item.matches()
                    && (written.endsWith("]")
                            || source.containsProperty(item.group(1) + "_0")
                            || source.containsProperty(item.group(1) + "_0_"));
            String name = relaxed(isItem ? item.group(1) : written);
            Object value = SettingName.mayBeOurs(name) ? source.getProperty(written) : null;
            if (value != null) {
                // YAML reads "off" as false, and "off" is what each setting that can be false understands.
                String text = Boolean.FALSE.equals(value) ? "off" : value.toString();
                settings.computeIfAbsent(isProperties ? asSaved(name) : name, unused -> new TreeMap<>())
                        .put(isItem ? Integer.parseInt(item.group(2)) : -1, isProperties ? asSaved(text) : text);
            }
        }
        return settings;
    }

    /** Boot reads a properties file as ISO-8859-1, and editors save it as UTF-8. */
    private static String asSaved(String read) {
        return ISO_8859_1.newEncoder().canEncode(read) ? SentText.decode(read.getBytes(ISO_8859_1), null) : read;
    }

    /** Spring takes {@code rate-limit} for {@code ratelimit}. An application may have names of its own there too. */
    private static String relaxed(String written) {
        String name = BRACKETS.matcher(written).replaceAll(".$1");
        String joined = PREFIX.matcher(name).replaceFirst("ratelimit");
        return SettingName.isKnown(joined) ? joined : name;
    }
}
