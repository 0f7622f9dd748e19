package dev.weir.runtime.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.Policy;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.ClientAddresses;
import dev.weir.caller.internal.RequestCopy;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.config.internal.Stage;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.PathIndex;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings in force, ready for requests. Immutable: a change makes a new one. */
public final class ActiveSettings {
    public final Settings settings;
    public final Map<String, LiveOverride> overrides;
    public final ClientAddresses addresses;
    public final boolean hasAnnotations;
    /** Whether an annotation or the {@code rest} stage may take a slot or await a true cost. */
    public final boolean settlesCallsLater;
    /** What the annotations' policies can read, and so what a task must take along to another thread. */
    public final RequestCopy.Wanted wantedByAnnotations;

    /** The ids of the policies that may read a form parameter, and whether one of them applies past the filters. */
    private final Set<String> formReaders;

    private final boolean formsAreReadLater;

    /** Ignoring case can only limit more, and heeding it only exclude less, so neither leaves a path open. */
    private final Map<Stage, PathIndex<Rule>> paths = new EnumMap<>(Stage.class);

    private final PathIndex<Rule> excludedPaths = new PathIndex<>(false);

    /** A pattern such as {@code /*} must not lock the operator out, so only one that names the page applies there. */
    private final PathIndex<Rule> adminPaths = new PathIndex<>(true);

    private final Map<String, Rule> rules = new HashMap<>();
    private final Map<String, Stage> stages = new HashMap<>();

    ActiveSettings(
            Settings settings,
            Map<String, LiveOverride> overrides,
            Engine engine,
            Map<String, KeyResolver> resolvers,
            List<AnnotatedPolicy> annotations,
            @Nullable ActiveSettings before) {
        this.settings = settings;
        this.overrides = overrides;
        Settings.Proxies proxies = settings.proxies();
        // Kept where it can be, because it remembers having warned.
        this.addresses = before != null && before.settings.proxies().equals(proxies)
                ? before.addresses
                : new ClientAddresses(proxies.trusted(), proxies.header(), proxies.ipv6Prefix(), engine.warnings());
        this.formReaders = settings.policies().stream()
                .filter(policy -> policy.definition().mode() != Policy.Mode.OFF)
                .filter(policy -> policy.terms()
                        .anyMatch(term -> term.source() == KeySource.PARAM || term.source() == KeySource.RESOLVER))
                .map(policy -> policy.definition().id())
                .collect(Collectors.toSet());
        Set<String> annotatedIds = annotations.stream().map(AnnotatedPolicy::id).collect(Collectors.toSet());
        List<PolicySettings> annotated = settings.policies().stream()
                .filter(policy -> annotatedIds.contains(policy.definition().id()))
                .toList();
        this.hasAnnotations = !annotations.isEmpty();
        this.wantedByAnnotations = wantedBy(annotated, proxies);
        List<PolicyDefinition> later = settings.policies().stream()
                .filter(policy -> policy.stage() == Stage.REST
                        || annotatedIds.contains(policy.definition().id()))
                .map(PolicySettings::definition)
                .toList();
        this.formsAreReadLater = later.stream().anyMatch(policy -> formReaders.contains(policy.id()));
        this.settlesCallsLater =
                later.stream().anyMatch(policy -> policy.concurrency().isLimited() || policy.settleFrom() != null);
        for (PolicySettings policy : settings.policies()) {
            Rule rule =
                    new Rule(engine.policy(policy.definition().id()), policy.callers(), resolvers, engine.warnings());
            rules.put(rule.policy.id, rule);
            stages.put(rule.policy.id, policy.stage());
            for (PathPattern pattern : policy.paths()) {
                paths.computeIfAbsent(policy.stage(), unused -> new PathIndex<>(true))
                        .add(pattern, rule);
                if (policy.stage() == Stage.EARLY && settings.fixed().isWithinAdmin(pattern)) {
                    adminPaths.add(pattern, rule);
                }
            }
            policy.excludedPaths().forEach(pattern -> excludedPaths.add(pattern, rule));
        }
    }

    /** For settings that never change, and whose policies the engine has already. */
    public static ActiveSettings of(Settings settings, Engine engine, Map<String, KeyResolver> resolvers) {
        return new ActiveSettings(settings, Map.of(), engine, resolvers, List.of(), null);
    }

    private static RequestCopy.Wanted wantedBy(List<PolicySettings> policies, Settings.Proxies proxies) {
        Set<KeyTerm> terms = policies.stream().flatMap(PolicySettings::terms).collect(Collectors.toSet());
        Set<String> roles = policies.stream()
                .map(PolicySettings::callers)
                .flatMap(callers -> Stream.concat(callers.exempt().roles().stream(), callers.block().roles().stream()))
                .collect(Collectors.toSet());
        return new RequestCopy.Wanted(
                terms, roles, proxies.header(), terms.stream().anyMatch(term -> term.source() == KeySource.RESOLVER));
    }

    public boolean hasPaths(Stage stage) {
        return paths.containsKey(stage);
    }

    /** Whether a request that meets these rules may have its form read. */
    public boolean mayReadForm(List<Rule> met) {
        for (Rule rule : met) {
            if (formReaders.contains(rule.policy.id)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether an annotation or the {@code rest} stage reads forms. Which request will reach them, a filter cannot know.
     */
    public boolean mayReadFormLater() {
        return formsAreReadLater;
    }

    /** Asking for one's usage spends nothing, except under a policy that is there to limit just that. */
    public boolean namesUsagePath(Rule rule) {
        List<String> usage =
                PathPattern.segments(requireNonNullElse(settings.fixed().usagePath(), ""));
        return settings.policies().stream()
                .filter(policy -> policy.definition().id().equals(rule.policy.id))
                .flatMap(policy -> policy.paths().stream())
                .anyMatch(path -> !path.subtree() && path.segments().equals(usage));
    }

    public List<Rule> rulesForAdmin(String method, List<List<String>> readings) {
        Set<Rule> met = new LinkedHashSet<>();
        readings.forEach(path -> adminPaths.find(method.toUpperCase(Locale.ROOT), path, met::add));
        return List.copyOf(met);
    }

    /** The rule of a policy that an annotation or a filter has named, which no refresh can take away. */
    public Rule rule(String policyId) {
        return requireNonNull(rules.get(policyId), policyId);
    }

    /**
     * The rules that a request meets at a stage. A policy has one say in a request, so one that excluded the first path
     * does not come back on a forward.
     *
     * @param readings the segments of each path that the request may be routed as
     * @param policyIds policies that apply whatever their {@code paths}
     * @param seen the ids of the policies that the request has met, to which this adds
     */
    public List<Rule> rulesFor(
            Stage stage, String method, List<List<String>> readings, List<String> policyIds, Set<String> seen) {
        String upperCase = method.toUpperCase(Locale.ROOT);
        List<Rule> met = new ArrayList<>();
        List<Rule> excluded = new ArrayList<>();
        for (List<String> path : readings) {
            int from = excluded.size();
            excludedPaths.find(upperCase, path, excluded::add);
            Consumer<Rule> take = rule -> {
                if (excluded.lastIndexOf(rule) < from && seen.add(rule.policy.id)) {
                    met.add(rule);
                }
            };
            PathIndex<Rule> ofStage = paths.get(stage);
            if (ofStage != null) {
                ofStage.find(upperCase, path, take);
            }
            for (String id : policyIds) {
                take.accept(rule(id));
            }
        }
        for (Rule rule : excluded) {
            if (stages.get(rule.policy.id) == stage || policyIds.contains(rule.policy.id)) {
                seen.add(rule.policy.id);
            }
        }
        return met;
    }
}
