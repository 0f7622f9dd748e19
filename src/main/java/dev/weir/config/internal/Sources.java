package dev.weir.config.internal;

import dev.weir.internal.support.Resources;
import dev.weir.internal.support.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers Weir's entries from wherever settings live, with profiles applied and {@code ${...}} filled in. */
public final class Sources {
    private static final String PROFILE = "mp.config.profile";
    private static final Pattern PROFILED = Pattern.compile("%([^.]+)\\.(.+)");

    /** A variable's name cannot begin with a percent sign, so {@code _PROD_RATELIMIT_...} stands for {@code %prod.}. */
    private static final Pattern PROFILED_VARIABLE = Pattern.compile("(?i)^_([^_]\\w*?)_(?=ratelimit_)");

    /** Takes the names of the policies that annotations have. */
    private final Function<Collection<String>, List<ConfigEntry>> raw;

    private final Function<String, Optional<String>> lookup;
    private final @Nullable SettingsFiles files;

    private Sources(
            Function<Collection<String>, List<ConfigEntry>> raw,
            Function<String, Optional<String>> lookup,
            @Nullable SettingsFiles files) {
        this.raw = raw;
        this.lookup = lookup;
        this.files = files;
    }

    public static Sources of(Properties properties) {
        return new Sources(
                annotated -> entries(properties, "properties", 0, false),
                name -> profiledProperty(name, System.getenv(), properties),
                null);
    }

    /** A framework's own settings, with its profiles applied. {@code lookup} finds any property, for expressions. */
    public static Sources of(Supplier<List<ConfigEntry>> entries, Function<String, Optional<String>> lookup) {
        return new Sources(annotated -> entries.get(), lookup, null);
    }

    /** One file alone, read as a deployment reads it. A profile that is given beats the file's own. */
    public static Sources ofFile(byte[] bytes, String name, @Nullable String profile) throws IOException {
        SettingsFiles file = new SettingsFiles(bytes, name);
        Optional.ofNullable(profile).ifPresent(chosen -> file.merged().setProperty(PROFILE, chosen));
        return new Sources(
                annotated -> file.replaceCopiesIn(List.of()),
                wanted -> profiledProperty(wanted, System.getenv(), file.merged()),
                file);
    }

    /** MicroProfile Config; or where the server has none, as on bare Tomcat, its three default sources. */
    public static Sources of(ClassLoader application) {
        MicroProfileSources config = Resources.hasClass("org.eclipse.microprofile.config.Config")
                ? MicroProfileSources.find(application)
                : null;
        if (config == null) {
            return withoutMicroProfile(application, System.getenv());
        }
        SettingsFiles files = new SettingsFiles(application);
        return new Sources(annotated -> files.replaceCopiesIn(config.entries(annotated)), config::lookup, files);
    }

    static Sources withoutMicroProfile(ClassLoader application, Map<String, String> variables) {
        SettingsFiles files = new SettingsFiles(application);
        Text.items(property(PROFILE, variables, files.merged()).orElse(""))
                .forEach(profile -> files.addProfile(profile, application));
        Properties environment = new Properties();
        variables.forEach(
                (name, value) -> environment.put(PROFILED_VARIABLE.matcher(name).replaceFirst("%$1."), value));
        return new Sources(
                annotated -> files.replaceCopiesIn(Stream.concat(
                                entries(System.getProperties(), "system properties", ConfigEntry.rankOf(400), false)
                                        .stream(),
                                entries(environment, "environment", ConfigEntry.rankOf(300), true).stream())
                        .toList()),
                name -> profiledProperty(name, variables, files.merged()),
                files);
    }

    private static Optional<String> profiledProperty(String name, Map<String, String> variables, Properties last) {
        List<String> names = new ArrayList<>(List.of(name));
        Text.items(property(PROFILE, variables, last).orElse(""))
                .forEach(profile -> names.add(0, "%" + profile + "." + name));
        return firstOf(names, variables, last);
    }

    private static Optional<String> property(String name, Map<String, String> variables, Properties last) {
        return firstOf(List.of(name), variables, last);
    }

    /** The highest source wins, and within it the first name. */
    private static Optional<String> firstOf(List<String> names, Map<String, String> variables, Properties last) {
        return Stream.<Function<String, @Nullable String>>of(
                        System::getProperty,
                        name -> variables.containsKey(name)
                                ? variables.get(name)
                                : variables.get(name.replaceAll("\\W", "_").toUpperCase(Locale.ROOT)),
                        last::getProperty)
                .flatMap(source -> names.stream().flatMap(name -> Stream.ofNullable(source.apply(name))))
                .findFirst();
    }

    static List<ConfigEntry> entries(Properties properties, String source, long rank, boolean environment) {
        return properties.stringPropertyNames().stream()
                .filter(SettingName::mayBeOurs)
                .map(name -> new ConfigEntry(name, properties.getProperty(name, ""), source, rank, environment))
                .toList();
    }

    /** What is doubtful in the lines of the settings files. */
    public List<String> warnings() {
        return files == null ? List.of() : List.copyOf(files.warnings);
    }

    /** The lines of the settings files that are not read as they must have been meant. */
    public List<String> errors() {
        return files == null ? List.of() : List.copyOf(files.errors);
    }

    public List<ConfigEntry> entries() {
        return entries(List.of());
    }

    /** Reads the sources afresh. The order is stable, so equal lists mean that nothing changed. */
    public List<ConfigEntry> entries(List<AnnotatedPolicy> annotations) {
        List<String> profiles = Text.items(lookup.apply(PROFILE).orElse(""));
        Expressions expressions = new Expressions(lookup);
        List<ConfigEntry> entries = new ArrayList<>();
        for (ConfigEntry entry : raw.apply(
                annotations.stream().flatMap(one -> one.configNames().stream()).toList())) {
            String name = SettingName.withoutMark(entry.name());
            Matcher profiled = PROFILED.matcher(name);
            if (!profiled.matches()) {
                entries.add(entry.with(name, expressions.expand(entry.value()), entry.rank()));
            } else if (isActive(profiled.group(1), profiles, entry.environment())) {
                entries.add(entry.with(profiled.group(2), expressions.expand(entry.value()), entry.rank() + 2));
            }
        }
        entries.sort(Comparator.comparingLong(ConfigEntry::rank).reversed().thenComparing(ConfigEntry::name));
        return entries;
    }

    /** A property may name several profiles. A variable has lost its profile's case and punctuation. */
    private static boolean isActive(String named, List<String> profiles, boolean environment) {
        UnaryOperator<String> spelling = environment ? Text::canonical : UnaryOperator.identity();
        return Text.items(named).stream()
                .map(spelling)
                .anyMatch(profiles.stream().map(spelling).toList()::contains);
    }
}
