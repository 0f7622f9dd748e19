package dev.weir.cli;

import static java.util.Objects.requireNonNullElse;

import dev.weir.Policy;
import dev.weir.caller.internal.Rule;
import dev.weir.cli.log.LoggedRequest;
import dev.weir.config.internal.PolicySettings;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.policy.RateSyntax;
import dev.weir.internal.support.Durations;
import dev.weir.runtime.internal.ActiveSettings;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the logs can show of each policy. One that they cannot show must not refuse anything in the replay, so this is
 * found out first, by reading only as far as some question is open.
 */
final class Survey {
    private static final long SECOND = 1_000_000;

    /** By policy id, the sources that no request of that policy has had so far. */
    private final Map<String, Set<KeyTerm>> unseen = new HashMap<>();

    private final Set<String> met = new HashSet<>();
    private boolean hasFractions;

    Survey(Scenario scenario) throws IOException {
        List<PolicySettings> policies = scenario.settings().policies().stream()
                .filter(policy ->
                        !policy.paths().isEmpty() && policy.definition().mode() != Policy.Mode.OFF)
                .toList();
        policies.forEach(policy -> unseen.put(
                policy.definition().id(),
                policy.terms()
                        .filter(term -> term.source() != KeySource.IP && term.source() != KeySource.GLOBAL)
                        .collect(Collectors.toCollection(HashSet::new))));
        boolean needsFractions = policies.stream().anyMatch(Survey::isFinerThanSeconds);
        if (hasOpenKeys() || needsFractions) {
            ActiveSettings active = scenario.file()
                    .activate(scenario.settings(), SettingsFile.engine(InstantSource.system(), 1, List.of()));
            scenario.logs().read(Function.identity(), line -> {
                hasFractions |= line.micros() % SECOND != 0;
                boolean found = look(scenario, active, line);
                return (needsFractions && !hasFractions) || (!found && !needsFractions) || hasOpenKeys();
            });
        }
    }

    /** Tells whether the line had a source that was new. */
    private boolean look(Scenario scenario, ActiveSettings active, LoggedRequest line) {
        List<String> path = scenario.pathOf(line);
        boolean found = false;
        for (List<Rule> rules : path == null
                ? List.<List<Rule>>of()
                : Routing.rulesFor(active, line.method(), path).values()) {
            for (Rule rule : rules) {
                met.add(rule.policy.id);
                found |= unseen.getOrDefault(rule.policy.id, new HashSet<>()).removeIf(scenario.requestOf(line)::has);
            }
        }
        return found;
    }

    private boolean hasOpenKeys() {
        return unseen.values().stream().flatMap(Set::stream).anyMatch(Survey::canBeLogged);
    }

    private static boolean canBeLogged(KeyTerm term) {
        return term.source() == KeySource.USER || term.source().isChosenByClient();
    }

    /** A bucket that refills more than its burst in a second would admit more than it does when all come at once. */
    private static boolean isFinerThanSeconds(PolicySettings policy) {
        return policy.definition().rates().stream().anyMatch(rate -> {
            long period = Durations.micros(rate.period());
            return rate.burst().isPresent()
                    ? (double) rate.burst().getAsLong() * (double) period < (double) rate.permits() * SECOND
                    : period < SECOND;
        });
    }

    /** Why a policy cannot be replayed; empty if it can. */
    Optional<String> obstacle(PolicySettings policy) {
        PolicyDefinition definition = policy.definition();
        if (definition.mode() == Policy.Mode.OFF) {
            return Optional.of("it is off");
        }
        if (!definition.urls().isEmpty()) {
            return Optional.of("it limits outgoing calls, which an access log does not show");
        }
        if (policy.paths().isEmpty()) {
            return Optional.of(
                    "it has no paths, and a log does not show which methods ran. Give it the paths of its annotation");
        }
        List<KeyTerm> missing = missing(definition.id(), definition.key().terms());
        if (!missing.isEmpty()) {
            return Optional.of(
                    "it counts by " + definition.key() + ", and none of its requests in the log has " + missing.get(0));
        }
        if (definition.rates().isEmpty() && definition.concurrency().isLimited()) {
            return Optional.of("it limits calls at once, and the log does not show how they overlapped");
        }
        return !hasFractions && isFinerThanSeconds(policy)
                ? Optional.of("the log has whole seconds, which cannot judge " + RateSyntax.format(definition.rates())
                        + ". Log milliseconds")
                : Optional.empty();
    }

    /** A policy that no request met has no caller to get wrong. */
    private List<KeyTerm> missing(String policyId, Stream<KeyTerm> terms) {
        return terms.filter(unseen.getOrDefault(policyId, Set.of())::contains)
                .filter(term -> met.contains(policyId) || !canBeLogged(term))
                .distinct()
                .toList();
    }

    /** What the replay of a policy leaves out. */
    List<String> caveats(PolicySettings policy, boolean logHasFractions) {
        PolicyDefinition definition = policy.definition();
        List<String> caveats = new ArrayList<>();
        missing(definition.id(), policy.callers().terms())
                .forEach(term -> caveats.add("The log has no " + term
                        + ", so no caller gets the plan, limit, exemption or block that it would give."));
        if (!policy.callers().exempt().roles().isEmpty()
                || !policy.callers().block().roles().isEmpty()) {
            caveats.add("The log has no roles, so nobody is exempt or blocked by one.");
        }
        if (definition.concurrency().isLimited()) {
            caveats.add("The log does not show how calls overlapped, so max-concurrent is left out.");
        }
        if (definition.settleFrom() != null) {
            caveats.add("The log has no true costs, so each call keeps its estimate.");
        }
        if (!requireNonNullElse(definition.maxWait(), Duration.ZERO).isZero()) {
            caveats.add("A call that would have waited for max-wait counts as refused.");
        }
        if (!logHasFractions
                && definition.rates().stream().anyMatch(rate -> rate.period().toSeconds() < 10)) {
            caveats.add("The log has whole seconds, so the figures for so short a period are rough.");
        }
        return caveats;
    }
}
