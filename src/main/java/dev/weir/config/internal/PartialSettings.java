package dev.weir.config.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;

import dev.weir.internal.key.KeyParser;
import dev.weir.internal.support.Text;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fits the settings to a test that starts only a part of the application. A policy is turned off there if its rate
 * stands in an annotation, or its key in a resolver, that the test has left out.
 */
public final class PartialSettings {
    private static final String ABSENT = "dev.weir.absent.";

    private final List<ConfigEntry> entries;
    private final List<ConfigEntry> added = new ArrayList<>();

    private PartialSettings(List<ConfigEntry> entries) {
        this.entries = entries;
    }

    /** The entries to put in force above the application's own. */
    public static List<ConfigEntry> above(
            List<ConfigEntry> entries, List<AnnotatedPolicy> annotations, Set<String> resolvers) {
        PartialSettings settings = new PartialSettings(entries);
        // A test of one part should not need a Redis or a database, nor spend the limits in a real one.
        settings.add("redis.url", "");
        settings.add("redis.config", "");
        settings.add("jdbc.url", "");
        settings.add("jdbc.data-source", "");
        settings.add("store", "memory");
        settings.resolversNamed(annotations).stream()
                .filter(name -> !resolvers.contains(name))
                .forEach(name -> settings.add("key." + name, "attribute:" + ABSENT + name));
        settings.policiesWithoutRate(annotations).forEach(name -> {
            settings.add("policy." + name + ".rate", "unlimited");
            settings.add("policy." + name + ".mode", "off");
        });
        for (PolicySettings policy : SettingsReader.read(
                        Stream.concat(settings.added.stream(), entries.stream()).toList(), annotations, resolvers)
                .policiesInForce()) {
            if (policy.terms().anyMatch(term -> term.name().startsWith(ABSENT))) {
                LOG.log(
                        Level.INFO,
                        "Weir: policy " + Text.quote(policy.definition().name())
                                + " is off in this test, which has not imported its KeyResolver.");
                settings.add("policy." + policy.definition().id() + ".mode", "off");
            }
        }
        return settings.added;
    }

    private void add(String setting, String value) {
        added.add(new ConfigEntry("ratelimit." + setting, value, "test", Long.MAX_VALUE, true));
    }

    private Stream<Map.Entry<SettingName, String>> settings() {
        return entries.stream()
                .flatMap(entry ->
                        SettingName.likeliest(entry.name())
                                .map(name -> Map.entry(name.canonical(), entry.value()))
                                .stream());
    }

    private Set<String> resolversNamed(List<AnnotatedPolicy> annotations) {
        Set<String> names = new TreeSet<>();
        Stream<String> expressions = settings().flatMap(setting -> switch (setting.getKey()
                .setting()) {
            case "key", "plan", "limits-from" -> Stream.of(setting.getValue());
            case "exempt", "block" ->
                Text.items(setting.getValue()).stream()
                        .filter(item -> item.matches("[\\w.-]+ ?:.*") && !item.matches("\\p{XDigit}{0,4}:.*"))
                        .map(item -> item.substring(0, item.indexOf(':')));
            default -> Stream.empty();
        });
        Stream.concat(expressions, annotations.stream().map(AnnotatedPolicy::key))
                .flatMap(expression -> Stream.of(expression.split("(?i)lower ?\\(|[()+|]")))
                .filter(word -> !word.contains(":"))
                .map(Text::canonical)
                .forEach(names::add);
        names.remove("");
        KeyParser.BUILT_IN.forEach(names::remove);
        settings()
                .filter(setting -> setting.getKey().policy().isEmpty())
                .forEach(setting -> names.remove(setting.getKey().qualifier()));
        return names;
    }

    private Set<String> policiesWithoutRate(List<AnnotatedPolicy> annotations) {
        Set<String> names = settings()
                .map(setting -> setting.getKey().policy())
                .filter(id -> !id.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
        settings()
                .map(Map.Entry::getKey)
                .filter(name -> SettingName.BY_PLAN.contains(name.setting())
                        && name.qualifier().isEmpty())
                .forEach(name -> names.remove(name.policy()));
        annotations.stream()
                .filter(one -> !one.named()
                        || !one.rate().isBlank()
                        || !one.maxConcurrent().isEmpty())
                .flatMap(one -> one.configNames().stream())
                .forEach(name -> names.remove(Text.canonical(name)));
        return names;
    }
}
