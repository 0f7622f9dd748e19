package dev.weir.config.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Reads MicroProfile Config source by source, because {@code Config} itself caches names or values on some servers. */
final class MicroProfileSources {
    private final Config config;

    private MicroProfileSources(Config config) {
        this.config = config;
    }

    /** Null if the API is there without an implementation. */
    static @Nullable MicroProfileSources find(ClassLoader application) {
        try {
            ConfigProviderResolver.instance();
        } catch (IllegalStateException noImplementation) {
            return null;
        }
        return new MicroProfileSources(ConfigProvider.getConfig(application));
    }

    /**
     * A source need not list its names. One that lists none of Weir's is asked for each setting of each known policy.
     */
    List<ConfigEntry> entries(Collection<String> annotatedPolicies) {
        Map<ConfigSource, List<String>> listed = new LinkedHashMap<>();
        for (ConfigSource source : config.getConfigSources()) {
            listed.put(
                    source,
                    List.copyOf(requireNonNullElse(source.getPropertyNames(), Set.<String>of())).stream()
                            .filter(SettingName::mayBeOurs)
                            .toList());
        }
        List<String> possible = SettingName.allBeside(
                listed.values().stream().flatMap(List::stream).toList(), annotatedPolicies);
        List<ConfigEntry> entries = new ArrayList<>();
        listed.forEach((source, names) -> {
            boolean environment = source.getClass().getSimpleName().startsWith("Env");
            for (String name : names.isEmpty() ? possible : names) {
                String value = source.getValue(name);
                if (value != null) {
                    entries.add(new ConfigEntry(
                            name,
                            value,
                            environment ? "environment" : source.getName(),
                            ConfigEntry.rankOf(source.getOrdinal()),
                            environment));
                }
            }
        });
        return entries;
    }

    Optional<String> lookup(String name) {
        return config.getOptionalValue(name, String.class);
    }
}
