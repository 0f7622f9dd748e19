package dev.weir.config.internal;

import static java.util.stream.Collectors.joining;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.Rate;
import dev.weir.caller.internal.Exemptions;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyVocabulary;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.PolicyDraft;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.policy.Statuses;
import dev.weir.internal.support.Text;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads one policy. Each setting comes from config, or else from the policy's annotations, or else is the default. */
final class PolicyReader {
    record Defaults(boolean enabled, List<Rate> rate, Policy.OnStoreFailure onStoreFailure, KeyVocabulary keys) {}

    private final Sheet sheet;
    private final Defaults defaults;
    private final String name;
    private final List<Declaration> declarations;
    /** The ids that its settings may stand under, the most exact first. */
    private final List<String> ids;

    private PolicyReader(Sheet sheet, Defaults defaults, String name, List<Declaration> declarations) {
        this.sheet = sheet;
        this.defaults = defaults;
        this.name = name;
        this.declarations = declarations;
        this.ids = Stream.concat(Stream.of(name), declarations.stream().flatMap(one -> one.configNames().stream()))
                .map(Text::canonical)
                .distinct()
                .toList();
    }

    static List<PolicySettings> readAll(Sheet sheet, Defaults defaults, List<Declaration> declarations) {
        Map<String, List<Declaration>> declared = declarations.stream()
                .collect(Collectors.groupingBy(Declaration::id, TreeMap::new, Collectors.toList()));
        List<PolicyReader> readers = new ArrayList<>();
        declared.values()
                .forEach(same -> readers.add(
                        new PolicyReader(sheet, defaults, same.get(0).name(), same)));
        Map<String, String> configured = sheet.policyNames();
        readers.forEach(reader -> reader.ids.forEach(configured::remove));
        List<String> annotated = readers.stream().map(reader -> reader.name).toList();
        for (String name : configured.values()) {
            PolicyReader reader = new PolicyReader(sheet, defaults, name, List.of());
            readers.add(reader);
            Text.nearest(name, annotated)
                    .filter(near -> reader.locate("paths").isEmpty())
                    .ifPresent(near -> sheet.warnings.add("policy " + Text.quote(name)
                            + " has no paths and no annotation names it; did you mean " + Text.quote(near) + "?"));
        }
        declarations.forEach(
                one -> one.faults().forEach(fault -> sheet.problem("@RateLimited on " + one.where() + ": " + fault)));
        List<String> names = readers.stream().map(reader -> reader.name).toList();
        return readers.stream()
                .flatMap(reader -> sheet
                        .attempt("ratelimit.policy." + reader.name, () -> reader.read(names))
                        .flatMap(policy -> policy)
                        .stream())
                .toList();
    }

    private Optional<PolicySettings> read(List<String> allNames) {
        PolicyDraft draft = new PolicyDraft(name);
        declarations.stream().findFirst().ifPresent(first -> draft.label(first.label()));
        Optional<String> origin = readRates(draft, allNames);
        setting(
                        "algorithm",
                        text -> Text.choice(Algorithm.class, text),
                        one -> one.algorithm() == Algorithm.AUTO
                                ? ""
                                : one.algorithm().name())
                .ifPresent(draft::algorithm);
        draft.key(setting("key", defaults.keys::parse, Declaration::key).orElse(defaults.keys.parse("ip")));
        setting("message", text -> text, Declaration::message).ifPresent(draft::message);
        apply("zone", text -> draft.zone(zone(Text.tidy(text))));
        apply("cost", text -> draft.cost(RateSyntax.count(text)));
        apply("mode", text -> draft.mode(Text.choice(Policy.Mode.class, text)));
        apply("refund-on", text -> draft.refundOn(Statuses.parse(text)));
        apply("ban", text -> draft.ban(SettingsReader.timeOrOff(text)));
        apply("max-wait", text -> draft.maxWait(SettingsReader.timeOrOff(text)));
        apply("max-waiting", text -> draft.maxWaiting(RateSyntax.count(text)));
        draft.onStoreFailure(configured("on-store-failure", text -> Text.choice(Policy.OnStoreFailure.class, text))
                .orElse(defaults.onStoreFailure));
        if (!defaults.enabled) {
            draft.mode(Policy.Mode.OFF);
        }
        KeyExpression plan = configured("plan", defaults.keys::parse).orElse(null);
        Exemptions exemptions = configured("exempt", Exemptions::parse).orElse(Exemptions.NONE);
        List<PathPattern> paths = configured("paths", PathPattern::parseAll).orElse(List.of());
        List<PathPattern> excluded =
                configured("exclude-paths", PathPattern::parseAll).orElse(List.of());
        Optional<PolicySettings> policy =
                origin.map(from -> new PolicySettings(draft.build(), plan, exemptions, paths, excluded, from));
        if (plan != null
                && policy.filter(read -> read.definition().algorithm() == Algorithm.REDISSON)
                        .isPresent()) {
            throw new IllegalArgumentException("the redisson algorithm takes no plan; sliding-window does");
        }
        return policy;
    }

    /** Tells where the rate came from; nothing if there is none, which has then been reported. */
    private Optional<String> readRates(PolicyDraft draft, List<String> allNames) {
        for (int i = ids.size() - 1; i >= 0; i--) {
            for (SettingName plan : sheet.qualified(ids.get(i), "rate")) {
                sheet.read(plan, text -> done(() -> draft.plan(plan.qualifier(), RateSyntax.parse(text))));
            }
        }
        Optional<List<Rate>> rates = setting("rate", RateSyntax::parse, Declaration::rate);
        Optional<ConfigEntry> entry = locate("rate").flatMap(sheet::entry);
        if (entry.isPresent()
                || declarations.stream().anyMatch(one -> !one.rate().isBlank())) {
            rates.ifPresent(draft::rates);
            return rates.map(unused -> entry.map(ConfigEntry::source).orElse("annotation"));
        }
        if (declarations.stream().anyMatch(one -> !one.named())) {
            draft.rates(defaults.rate);
            return Optional.of("default-rate");
        }
        String user = declarations.isEmpty()
                ? ""
                : ", and @RateLimited on " + declarations.get(0).where() + " names this policy";
        sheet.problem("ratelimit.policy." + name + ".rate is missing" + user + "; expected a rate, such as \"100/min\""
                + Text.suggestion(
                        name,
                        allNames.stream().filter(other -> !other.equals(name)).toList()));
        return Optional.empty();
    }

    private Optional<SettingName> locate(String setting) {
        return ids.stream()
                .map(id -> new SettingName(id, setting, ""))
                .filter(candidate -> sheet.entry(candidate).isPresent())
                .findFirst();
    }

    private <T> Optional<T> configured(String setting, Function<String, T> parser) {
        return locate(setting).flatMap(found -> sheet.read(found, parser));
    }

    private void apply(String setting, Consumer<String> use) {
        configured(setting, text -> done(() -> use.accept(text)));
    }

    private static boolean done(Runnable step) {
        step.run();
        return true;
    }

    /** The annotations are checked even where config beats them, so that removing the setting cannot break a deployment. */
    private <T> Optional<T> setting(String setting, Function<String, T> parser, Function<Declaration, String> member) {
        Map<T, Declaration> said = new LinkedHashMap<>();
        for (Declaration one : declarations) {
            String text = member.apply(one);
            if (!text.isBlank()) {
                sheet.attempt(
                                "@RateLimited on " + one.where() + ": " + setting + " " + Text.quote(text),
                                () -> parser.apply(text))
                        .ifPresent(value -> said.putIfAbsent(value, one));
            }
        }
        if (said.size() > 1) {
            sheet.problem("policy " + Text.quote(name) + " has conflicting values for " + setting + ": "
                    + said.values().stream()
                            .map(one -> Text.quote(member.apply(one)) + " on " + one.where())
                            .collect(joining(" and "))
                    + "; say it once");
        }
        return configured(setting, parser).or(() -> said.keySet().stream().findFirst());
    }

    private static ZoneId zone(String text) {
        Set<String> known = ZoneId.getAvailableZoneIds();
        try {
            return ZoneId.of(known.stream()
                    .filter(text.replace(' ', '_')::equalsIgnoreCase)
                    .findFirst()
                    .orElse(text.toUpperCase(Locale.ROOT)));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "expected a zone, such as \"Europe/Berlin\" or \"+05:30\"" + Text.suggestion(text, known), e);
        }
    }
}
