package dev.weir.config.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.Rate;
import dev.weir.caller.internal.CallerList;
import dev.weir.caller.internal.CallerSettings;
import dev.weir.caller.internal.PolicyRoutes;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeyParser;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.Concurrency;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.policy.Notices;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.PolicyDraft;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.policy.Statuses;
import dev.weir.internal.support.Durations;
import dev.weir.internal.support.Text;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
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
    record Defaults(boolean enabled, List<Rate> rate, Policy.OnStoreFailure onStoreFailure, KeyParser keys) {}

    private final SettingsTable table;
    private final Defaults defaults;
    private final String name;
    private final List<AnnotatedPolicy> annotations;
    /** The ids that its settings may stand under, the most exact first. */
    private final List<String> ids;

    private PolicyReader(SettingsTable table, Defaults defaults, String name, List<AnnotatedPolicy> annotations) {
        this.table = table;
        this.defaults = defaults;
        this.name = name;
        this.annotations = annotations;
        this.ids = Stream.concat(Stream.of(name), annotations.stream().flatMap(one -> one.configNames().stream()))
                .map(Text::canonical)
                .distinct()
                .toList();
    }

    static List<PolicySettings> readAll(SettingsTable table, Defaults defaults, List<AnnotatedPolicy> annotations) {
        Map<String, List<AnnotatedPolicy>> declared = annotations.stream()
                .collect(Collectors.groupingBy(AnnotatedPolicy::id, TreeMap::new, Collectors.toList()));
        List<PolicyReader> readers = new ArrayList<>();
        declared.values()
                .forEach(same -> readers.add(
                        new PolicyReader(table, defaults, same.get(0).name(), same)));
        Map<String, String> configured = table.policyNames();
        readers.forEach(reader -> reader.ids.forEach(configured::remove));
        List<String> annotated = readers.stream().map(reader -> reader.name).toList();
        for (String name : configured.values()) {
            PolicyReader reader = new PolicyReader(table, defaults, name, List.of());
            readers.add(reader);
            Text.nearest(name, annotated)
                    .filter(near -> reader.locate("paths").isEmpty()
                            && reader.locate("urls").isEmpty())
                    .ifPresent(near -> table.warnings.add("policy " + Text.quote(name)
                            + " has no paths and no annotation names it; did you mean " + Text.quote(near) + "?"));
        }
        annotations.forEach(
                one -> one.faults().forEach(fault -> table.problem("@RateLimited on " + one.where() + ": " + fault)));
        List<String> names = readers.stream().map(reader -> reader.name).toList();
        return readers.stream()
                .flatMap(reader -> table
                        .attempt("ratelimit.policy." + reader.name, () -> reader.read(names))
                        .flatMap(policy -> policy)
                        .stream())
                .toList();
    }

    /** Checks every policy, and leaves out those without a rate, since an annotation may give it. */
    static List<PolicySettings> readThoseWithRates(
            SettingsTable table, Defaults defaults, Consumer<PolicySettings> leftOut) {
        List<PolicyReader> readers = table.policyNames().values().stream()
                .map(name -> new PolicyReader(table, defaults, name, List.of()))
                .toList();
        List<AnnotatedPolicy> standIns = readers.stream()
                .filter(reader -> reader.locate("rate").isEmpty()
                        && !reader.limitsSlots()
                        && readers.stream().noneMatch(reader::isSlipOf))
                .map(reader -> AnnotatedPolicy.standIn(reader.name))
                .toList();
        Set<String> withoutRate = standIns.stream().map(AnnotatedPolicy::id).collect(Collectors.toSet());
        Map<Boolean, List<PolicySettings>> parts = readAll(table, defaults, standIns).stream()
                .collect(Collectors.partitioningBy(
                        policy -> withoutRate.contains(policy.definition().id())));
        requireNonNull(parts.get(true)).forEach(leftOut);
        return requireNonNull(parts.get(false));
    }

    /** Paths without a rate, one letter from a rate without paths, are the two halves of one policy. */
    private boolean isSlipOf(PolicyReader other) {
        return locate("paths").isPresent()
                && other.locate("paths").isEmpty()
                && other.locate("rate").isPresent()
                && Text.distance(
                                ids.get(0).replaceAll("\\d", ""),
                                other.ids.get(0).replaceAll("\\d", ""))
                        == 1;
    }

    private Optional<PolicySettings> read(List<String> allNames) {
        PolicyDraft draft = new PolicyDraft(name);
        annotations.stream().findFirst().ifPresent(first -> draft.label(first.label()));
        Optional<String> origin = readRates(draft, allNames);
        setting(
                        "algorithm",
                        text -> Text.choice(Algorithm.class, text),
                        one -> one.algorithm() == Algorithm.AUTO
                                ? ""
                                : one.algorithm().name())
                .ifPresent(draft::algorithm);
        draft.key(setting("key", this::callerKey, AnnotatedPolicy::key)
                .orElse(defaults.keys.parse(locate("urls").isPresent() ? "global" : "ip")));
        apply("urls", draft::urls);
        apply("max-pause", text -> draft.maxPause(SettingsReader.timeOrOff(text)));
        setting("message", text -> text, AnnotatedPolicy::message).ifPresent(draft::message);
        setting("max-concurrent", Concurrency::parse, AnnotatedPolicy::maxConcurrent)
                .ifPresent(draft::slots);
        setting("settle-from", CostSource::parse, AnnotatedPolicy::settleFrom).ifPresent(draft::settleFrom);
        apply("notify-at", text -> draft.notifyAt(Notices.parse(text)));
        apply("keep-usage", text -> draft.keepUsage(SettingsReader.timeOrOff(text)));
        apply("max-hold", text -> draft.maxHold(Durations.parse(text)));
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
        KeyExpression plan = configured("plan", this::planSource).orElse(null);
        KeyExpression limitsFrom =
                configured("limits-from", this::trustedSource).orElse(null);
        CallerList exempt = configured("exempt", text -> CallerList.parse(text, defaults.keys))
                .orElse(CallerList.NONE);
        CallerList block = configured("block", text -> CallerList.parse(text, defaults.keys))
                .orElse(CallerList.NONE);
        Optional<CallerSettings.UnknownCaller> unknownCaller =
                configured("unknown-caller", text -> Text.choice(CallerSettings.UnknownCaller.class, text));
        PolicyRoutes routes = new PolicyRoutes(
                configured("paths", PathPattern::parseAll).orElse(List.of()),
                configured("costs", PolicyRoutes::parseCosts).orElse(List.of()));
        List<PathPattern> excluded =
                configured("exclude-paths", PathPattern::parseAll).orElse(List.of());
        Optional<Stage> stage = configured("stage", text -> Text.choice(Stage.class, text));
        return origin.map(from -> {
            PolicyDefinition definition = draft.build();
            if ((plan != null || limitsFrom != null) && definition.algorithm() == Algorithm.REDISSON) {
                throw new IllegalArgumentException(
                        "the redisson algorithm takes no plan or limits-from; sliding-window does");
            }
            // A request without HTTP Basic tries no password, so it must not count as a wrong one of its address.
            boolean countsGuesses =
                    definition.countsFailures() && definition.key().alwaysNeeds(KeySource.BASIC);
            CallerSettings callers = new CallerSettings(
                    plan == null ? null : plan.withRoles(PlanRoles.of(definition, plansAsTyped())),
                    limitsFrom,
                    exempt,
                    block,
                    unknownCaller.orElse(
                            countsGuesses ? CallerSettings.UnknownCaller.SKIP : CallerSettings.UnknownCaller.ADDRESS),
                    routes);
            boolean beforeSignIn = stage.isEmpty() && callers.areKnownBeforeSignIn(definition);
            return new PolicySettings(definition, callers, excluded, stage.orElse(Stage.FILTER), beforeSignIn, from);
        });
    }

    private List<String> plansAsTyped() {
        return ids.stream().flatMap(id -> table.plansAsTyped(id).stream()).toList();
    }

    private KeyExpression callerKey(String text) {
        KeyExpression key = defaults.keys.parse(text);
        if (key.reads(KeySource.ROLE)) {
            throw new IllegalArgumentException("a role names a plan, and no caller; write key=user and plan=role");
        }
        return key;
    }

    private KeyExpression planSource(String text) {
        KeyExpression plan = defaults.keys.parse(text);
        if (plan.reads(KeySource.ROLE)
                && (plansAsTyped().isEmpty() || plan.alternatives().stream().anyMatch(terms -> terms.size() > 1))) {
            throw new IllegalArgumentException(
                    "role is joined with nothing else, and needs a plan for each role, such as rate.pro=100/min");
        }
        return plan;
    }

    /** Tells where the rate came from; nothing if there is none, which has then been reported. */
    private Optional<String> readRates(PolicyDraft draft, List<String> allNames) {
        for (int i = ids.size() - 1; i >= 0; i--) {
            for (SettingName plan : table.qualified(ids.get(i), "rate")) {
                table.read(plan, text -> done(() -> draft.plan(plan.qualifier(), RateSyntax.parse(text))));
            }
            for (SettingName plan : table.qualified(ids.get(i), "max-concurrent")) {
                table.read(plan, text -> done(() -> draft.planSlots(plan.qualifier(), Concurrency.parse(text))));
            }
        }
        Optional<List<Rate>> rates = setting("rate", RateSyntax::parse, AnnotatedPolicy::rate);
        Optional<ConfigEntry> entry = locate("rate").flatMap(table::entry);
        if (entry.isPresent()
                || annotations.stream().anyMatch(one -> !one.rate().isBlank())) {
            rates.ifPresent(draft::rates);
            return rates.map(unused -> entry.map(ConfigEntry::source).orElse("annotation"));
        }
        if (annotations.stream()
                .anyMatch(one -> !one.named() && one.maxConcurrent().isEmpty())) {
            draft.rates(defaults.rate);
            return Optional.of("default-rate");
        }
        if (limitsSlots()) {
            draft.rates(List.of());
            return Optional.of(locate("max-concurrent")
                    .flatMap(table::entry)
                    .map(ConfigEntry::source)
                    .orElse("annotation"));
        }
        String user = annotations.isEmpty()
                ? ""
                : ", and @RateLimited on " + annotations.get(0).where() + " names this policy";
        table.problem("ratelimit.policy." + name + ".rate is missing" + user + "; expected a rate, such as \"100/min\""
                + Text.suggestion(
                        name,
                        allNames.stream().filter(other -> !other.equals(name)).toList()));
        return Optional.empty();
    }

    private KeyExpression trustedSource(String text) {
        KeyExpression source = defaults.keys.parse(text);
        Set<KeySource> trusted = EnumSet.of(KeySource.ATTRIBUTE, KeySource.CLAIM, KeySource.RESOLVER);
        if (!source.terms().allMatch(term -> trusted.contains(term.source()))
                || source.alternatives().stream().anyMatch(terms -> terms.size() > 1)) {
            throw new IllegalArgumentException(
                    "expected an attribute, a claim or a KeyResolver's name, such as \"attribute:limits\"; a client must not choose its own limit");
        }
        return source;
    }

    private boolean limitsSlots() {
        return locate("max-concurrent").isPresent()
                || annotations.stream().anyMatch(one -> !one.maxConcurrent().isEmpty());
    }

    private Optional<SettingName> locate(String setting) {
        return ids.stream()
                .map(id -> new SettingName(id, setting, ""))
                .filter(candidate -> table.entry(candidate).isPresent())
                .findFirst();
    }

    private <T> Optional<T> configured(String setting, Function<String, T> parser) {
        return locate(setting).flatMap(found -> table.read(found, parser));
    }

    private void apply(String setting, Consumer<String> use) {
        configured(setting, text -> done(() -> use.accept(text)));
    }

    private static boolean done(Runnable step) {
        step.run();
        return true;
    }

    /**
     * The annotations are checked even where config beats them, so that removing the setting cannot break a deployment.
     */
    private <T> Optional<T> setting(
            String setting, Function<String, T> parser, Function<AnnotatedPolicy, String> member) {
        Map<T, AnnotatedPolicy> said = new LinkedHashMap<>();
        for (AnnotatedPolicy one : annotations) {
            String text = member.apply(one);
            if (!text.isBlank()) {
                table.attempt(
                                "@RateLimited on " + one.where() + ": " + setting + " " + Text.quote(text),
                                () -> parser.apply(text))
                        .ifPresent(value -> said.putIfAbsent(value, one));
            }
        }
        if (said.size() > 1) {
            table.problem("policy " + Text.quote(name) + " has conflicting values for " + setting + ": "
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
