package dev.weir.config.internal;

import dev.weir.Policy;
import dev.weir.caller.internal.CallerList;
import dev.weir.caller.internal.CallerSettings;
import dev.weir.caller.internal.PolicyRoutes;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.key.KeyTerm;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Errors in settings that are each valid, and together cannot do what they say. */
final class Contradictions {
    private final List<String> errors = new ArrayList<>();
    private final PolicySettings policy;
    private final PolicyDefinition definition;
    private final String subject;

    private Contradictions(PolicySettings policy) {
        this.policy = policy;
        this.definition = policy.definition();
        this.subject = "policy " + Text.quote(definition.name());
    }

    static List<String> in(List<PolicySettings> policies, List<AnnotatedPolicy> annotations, Settings.Fixed fixed) {
        return policies.stream()
                .filter(policy -> policy.definition().mode() != Policy.Mode.OFF)
                .flatMap(policy -> new Contradictions(policy)
                                .find(
                                        annotations.stream()
                                                .anyMatch(one -> one.id()
                                                        .equals(policy.definition()
                                                                .id())),
                                        fixed)
                                .stream())
                .toList();
    }

    private List<String> find(boolean isAnnotated, Settings.Fixed fixed) {
        errors.addAll(definition.errors());
        if (!definition.urls().isEmpty()) {
            checkUrls(isAnnotated);
        } else if (policy.terms().anyMatch(term -> term.source() == KeySource.HOST)) {
            errors.add(
                    subject
                            + " reads host, which is that of an outgoing request, and it has no urls. For the host that a client asked for, write header:Host.");
        }
        if (!definition.notifyAt().isEmpty()
                && policy.callers().limitsFrom() == null
                && !definition.hasWindowToNotice()) {
            errors.add(
                    subject
                            + " has notify-at, which needs a calendar or a fixed window, and it has neither. Set algorithm=calendar, or add a monthly rate.");
        }
        if (!policy.paths().isEmpty()) {
            checkKeys();
            checkPaths(fixed);
        } else if (isAnnotated && !policy.excludedPaths().isEmpty()) {
            errors.add(
                    subject
                            + " has exclude-paths, which do not stop its @RateLimited from applying. Give it paths in place of the annotation.");
        }
        return errors;
    }

    private void checkKeys() {
        if (definition.key().alwaysNeeds(KeySource.ARG)) {
            errors.add(subject + " counts by " + definition.key()
                    + ", and a request that meets its paths has no arguments."
                    + " Take the key from the request, or leave the policy to @RateLimited.");
        }
        Set<String> variables = policy.paths().stream()
                .flatMap(path -> path.variables().stream())
                .collect(Collectors.toSet());
        for (KeyTerm term : policy.terms().distinct().toList()) {
            boolean isVariable = variables.contains(term.name());
            boolean isAlsoAskedOfPath = policy.terms()
                    .anyMatch(other ->
                            other.source() == KeySource.PATH && other.name().equals(term.name()));
            if (term.source() == KeySource.PARAM && isVariable && !isAlsoAskedOfPath) {
                errors.add(subject + " reads " + term.kind() + ", which is a query or form parameter. For the {"
                        + term.name() + "} in its path, write path:" + term.name() + ".");
            } else if (term.source() == KeySource.PATH && !isVariable) {
                errors.add(subject + " reads " + term.kind() + ", and none of its paths has a {" + term.name()
                        + "}. Write it in, as in /tenants/{" + term.name() + "}/*.");
            }
        }
        Set<String> plans = new TreeSet<>(definition.plans().keySet());
        plans.addAll(definition.concurrency().byPlan().keySet());
        if (policy.callers().plan() == null && !plans.isEmpty()) {
            errors.add(subject + " has rates for plans " + plans
                    + " and no \"plan\" setting, so the filter never uses them."
                    + " Say where a caller's plan is found, as with plan=claim:plan or plan=role.");
        }
    }

    private void checkPaths(Settings.Fixed fixed) {
        for (PathPattern path : policy.paths()) {
            if (policy.stage() != Stage.EARLY && fixed.isWithinAdmin(path)) {
                errors.add(policy.about(path)
                        + " is the operator's page, which only a policy with stage=early can limit.");
            }
        }
        for (PolicyRoutes.Cost cost : policy.callers().routes().costs()) {
            if (policy.paths().stream().noneMatch(cost.path()::overlaps)) {
                errors.add(
                        policy.about(cost.path()) + " has a cost, and is outside the policy's paths. Add it to them.");
            }
        }
    }

    private void checkUrls(boolean isAnnotated) {
        if (isAnnotated || !policy.paths().isEmpty()) {
            errors.add(subject + " has urls, and " + (isAnnotated ? "a @RateLimited names it" : "paths")
                    + " too, so one call could be charged twice. Keep one of the two.");
        }
        CallerSettings callers = policy.callers();
        if (callers.plan() != null
                || callers.limitsFrom() != null
                || !callers.exempt().equals(CallerList.NONE)
                || !callers.block().equals(CallerList.NONE)
                || !callers.routes().costs().isEmpty()
                || !policy.excludedPaths().isEmpty()
                || callers.unknownCaller() != CallerSettings.UnknownCaller.ADDRESS) {
            errors.add(
                    subject
                            + " has urls, and plan, limits-from, exempt, block, costs, exclude-paths and unknown-caller are only for requests that come in. Remove them.");
        }
    }
}
