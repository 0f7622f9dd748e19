package dev.weir.runtime.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.Policy;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.ClientAddresses;
import dev.weir.caller.internal.OverloadRule;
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
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.policy.LiveOverride;
import dev.weir.internal.policy.PolicyDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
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

    /**
     * Which bodies an annotation or the {@code rest} stage reads. Which request will reach them, a filter cannot know.
     */
    public final BodyUse laterBodyUse;

    /** Which bodies the policies read that also count before sign-in. */
    public final BodyUse bodyUseBeforeSignIn;

    /** Whether an annotation needs to know who has signed in. */
    public final boolean annotationsReadUser;

    /** Null if no request may be shed. */
    public final @Nullable OverloadRule overload;

    /** Whether any policy may read a body. */
    public final boolean readsBodies;

    /** The request attributes that policies settle from. */
    public final Set<String> costAttributes;

    /** Whether a password's check can matter to any policy. */
    public final boolean watchesSignIns;

    private final Map<String, BodyUse> bodyUses = new HashMap<>();
    private final Set<String> annotatedIds;
    private final Set<String> idsOfClients;
    private final Set<String> idsBeforeSignIn = new HashSet<>();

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
        for (PolicySettings policy : settings.policies()) {
            bodyUses.put(policy.definition().id(), BodyUse.of(policy));
            if (policy.beforeSignIn()
                    && !policy.paths().isEmpty()
                    && policy.definition().mode() != Policy.Mode.OFF) {
                idsBeforeSignIn.add(policy.definition().id());
            }
        }
        this.costAttributes = settings.policies().stream()
                .flatMap(policy -> Stream.ofNullable(policy.definition().settleFrom()))
                .filter(source -> source.kind() == CostSource.Kind.ATTRIBUTE)
                .map(CostSource::name)
                .collect(Collectors.toSet());
        this.overload = settings.overload() == null
                ? null
                : new OverloadRule(settings.overload(), resolvers, engine.warnings());
        this.readsBodies = bodyUseOf(bodyUses.keySet().stream()) != BodyUse.NONE;
        this.bodyUseBeforeSignIn = bodyUseOf(idsBeforeSignIn.stream());
        this.watchesSignIns = !idsBeforeSignIn.isEmpty()
                || settings.policies().stream()
                        .anyMatch(policy -> !policy.definition().refundOn().isEmpty());
        this.annotatedIds = annotations.stream().map(AnnotatedPolicy::id).collect(Collectors.toSet());
        List<PolicySettings> annotated = settings.policies().stream()
                .filter(policy -> annotatedIds.contains(policy.definition().id()))
                .toList();
        this.idsOfClients = annotatedIds.stream()
                .filter(id ->
                        annotations.stream().filter(one -> one.id().equals(id)).allMatch(AnnotatedPolicy::onClient))
                .collect(Collectors.toSet());
        this.hasAnnotations = !annotations.isEmpty();
        this.wantedByAnnotations = wantedBy(annotated, proxies);
        List<PolicyDefinition> later = settings.policies().stream()
                .filter(policy -> policy.stage() == Stage.REST
                        || annotatedIds.contains(policy.definition().id()))
                .map(PolicySettings::definition)
                .toList();
        this.laterBodyUse = bodyUseOf(later.stream().map(PolicyDefinition::id));
        this.settlesCallsLater =
                later.stream().anyMatch(policy -> policy.concurrency().isLimited() || policy.settleFrom() != null);
        for (PolicySettings policy : settings.policies()) {
            Rule rule =
                    new Rule(engine.policy(policy.definition().id()), policy.callers(), resolvers, engine.warnings());
            rules.put(rule.policy.id, rule);
            rule.policy.callsOut = onlyPaces(policy)
                    || (policy.paths().isEmpty()
                            && isAnnotated(policy)
                            && policy.definition().key().alwaysNeeds(KeySource.GLOBAL));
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
        this.annotationsReadUser =
                annotatedIds.stream().map(rules::get).anyMatch(rule -> rule != null && rule.readsUser);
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
        boolean target = terms.stream()
                        .anyMatch(term -> term.source() == KeySource.PATH || term.source() == KeySource.ROUTE)
                || policies.stream()
                        .anyMatch(policy -> !policy.callers().routes().costs().isEmpty());
        return new RequestCopy.Wanted(
                terms,
                roles,
                proxies.header(),
                target,
                terms.stream().anyMatch(term -> term.source() == KeySource.RESOLVER));
    }

    public boolean hasPaths(Stage stage) {
        return paths.containsKey(stage);
    }

    /** Which bodies these rules may read. */
    public BodyUse bodyUseOf(List<Rule> met) {
        BodyUse use = BodyUse.NONE;
        for (Rule rule : met) {
            use = use.or(bodyUses.getOrDefault(rule.policy.id, BodyUse.NONE));
        }
        return use;
    }

    private BodyUse bodyUseOf(Stream<String> policyIds) {
        return policyIds.map(id -> bodyUses.getOrDefault(id, BodyUse.NONE)).reduce(BodyUse.NONE, BodyUse::or);
    }

    public boolean isAnnotated(PolicySettings policy) {
        return annotatedIds.contains(policy.definition().id());
    }

    /**
     * Whether a policy with no paths seems only to pace the application's own calls to someone else: it makes them
     * wait, it stands on a client, or code alone uses it and it has no key but the default.
     */
    public boolean onlyPaces(PolicySettings policy) {
        PolicyDefinition definition = policy.definition();
        return policy.paths().isEmpty()
                && (!requireNonNullElse(definition.maxWait(), Duration.ZERO).isZero()
                        || !definition.urls().isEmpty()
                        || idsOfClients.contains(definition.id())
                        || (!isAnnotated(policy)
                                && definition.key().terms().allMatch(term -> term.source() == KeySource.IP)));
    }

    public boolean countsBeforeSignIn() {
        return !idsBeforeSignIn.isEmpty();
    }

    /** Whether a rule also counts the requests that are answered before they reach Weir's filter. */
    public boolean countsBeforeSignIn(Rule rule) {
        return idsBeforeSignIn.contains(rule.policy.id);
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
