package dev.weir.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.Policy;
import dev.weir.caller.KeyResolver;
import dev.weir.caller.internal.ClientAddresses;
import dev.weir.caller.internal.Rule;
import dev.weir.config.internal.AnnotatedPolicy;
import dev.weir.config.internal.PolicySettings;
import dev.weir.config.internal.Settings;
import dev.weir.internal.engine.Engine;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.PathIndex;
import dev.weir.internal.policy.LiveOverride;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The settings in force, ready for requests. Immutable: a change makes a new one. */
public final class ActiveSettings {
    public final Settings settings;
    public final Map<String, LiveOverride> overrides;
    public final ClientAddresses addresses;
    /** The ids of the policies that may read a form parameter, and whether an annotation names one of them. */
    private final Set<String> formReaders;

    private final boolean anAnnotationReadsForms;

    /** Ignoring case can only limit more, and heeding it only exclude less, so neither leaves a path open. */
    private final PathIndex<Rule> paths = new PathIndex<>(true);

    private final PathIndex<Rule> excludedPaths = new PathIndex<>(false);

    private final Map<String, Rule> rules = new HashMap<>();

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
        this.anAnnotationReadsForms = annotations.stream().anyMatch(annotated -> formReaders.contains(annotated.id()));
        for (PolicySettings policy : settings.policies()) {
            Rule rule =
                    new Rule(engine.policy(policy.definition().id()), policy.callers(), resolvers, engine.warnings());
            rules.put(rule.policy.id, rule);
            policy.paths().forEach(pattern -> paths.add(pattern, rule));
            policy.excludedPaths().forEach(pattern -> excludedPaths.add(pattern, rule));
        }
    }

    /** Whether a request that meets these rules may have its form read. Any request may reach an annotated method. */
    public boolean mayReadForm(List<Rule> met) {
        return anAnnotationReadsForms
                || (!formReaders.isEmpty() && met.stream().anyMatch(rule -> formReaders.contains(rule.policy.id)));
    }

    /** The rule of a policy that an annotation or a filter has named, which no refresh can take away. */
    public Rule rule(String policyId) {
        return requireNonNull(rules.get(policyId), policyId);
    }

    /**
     * The rules that a request meets. A policy has one say in a request, so one that excluded the first path does not
     * come back on a forward.
     *
     * @param readings the segments of each path that the request may be routed as
     * @param policyIds policies that apply whatever their {@code paths}
     * @param seen the ids of the policies that the request has met, to which this adds
     */
    public List<Rule> rulesFor(String method, List<List<String>> readings, List<String> policyIds, Set<String> seen) {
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
            paths.find(upperCase, path, take);
            policyIds.forEach(id -> take.accept(rule(id)));
        }
        excluded.forEach(rule -> seen.add(rule.policy.id));
        return met;
    }
}
