package dev.weir.config.internal;

import dev.weir.Policy;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.key.KeySource;
import dev.weir.internal.path.PathPattern;
import dev.weir.internal.policy.CostSource;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Warnings about settings that are valid, and quietly do less than their author may think. */
final class Advice {
    private Advice() {}

    static List<String> on(List<PolicySettings> policies, List<AnnotatedPolicy> annotations) {
        List<String> warnings = new ArrayList<>();
        for (PolicySettings policy : policies) {
            PolicyDefinition definition = policy.definition();
            String subject = "policy " + Text.quote(definition.name());
            if (isChosenByClient(definition.key())
                    && policies.stream().noneMatch(other -> standsBehind(other, policy))) {
                warnings.add(
                        subject + " counts by " + definition.key() + ", so a client gets a fresh budget with each value"
                                + " that it makes up. Unless the value is verified first, add a policy with key=ip beside it.");
            }
            Stream.concat(policy.paths().stream(), policy.excludedPaths().stream())
                    .filter(PathPattern::looksLikeRegex)
                    .forEach(
                            path -> warnings.add(
                                    "the path " + Text.quote(path.text()) + " of " + subject + " is no regular"
                                            + " expression, and matches only itself. Write {id} for one segment, or end with /* for all below."));
            if (policy.paths().isEmpty() && policy.stage() != Stage.FILTER) {
                warnings.add(
                        subject
                                + " has a stage and no paths. A stage says where paths apply; an annotation applies at its method.");
            }
            if (!policy.paths().isEmpty() && definition.key().alwaysNeeds(KeySource.ARG)) {
                warnings.add(subject + " counts by " + definition.key()
                        + ", and a request that meets its paths has no arguments."
                        + " Take the key from the request, or leave the policy to @RateLimited.");
            }
            boolean isAnnotated = annotations.stream().anyMatch(one -> one.id().equals(definition.id()));
            if (isAnnotated
                    && policy.paths().isEmpty()
                    && !policy.excludedPaths().isEmpty()) {
                warnings.add(
                        subject
                                + " has exclude-paths, which do not stop its @RateLimited from applying. Give it paths in place of the annotation.");
            }
            KeyExpression plan = policy.callers().plan();
            if (plan != null && isChosenByClient(plan)) {
                warnings.add(subject + " takes its plan from " + plan
                        + ", which a client can choose. Unless a gateway sets" + " it, use a claim or an attribute.");
            }
            if (policy.callers().exempt().terms().anyMatch(term -> term.source().isChosenByClient())) {
                warnings.add(subject
                        + " exempts callers by a value that the client chooses. Unless it is a secret or a gateway"
                        + " sets it, use a claim or an attribute.");
            }
            Set<String> plans = new TreeSet<>(definition.plans().keySet());
            plans.addAll(definition.concurrency().byPlan().keySet());
            if (plan == null && !plans.isEmpty() && !policy.paths().isEmpty()) {
                warnings.add(subject + " has rates for plans " + plans
                        + " and no \"plan\" setting, so the filter never uses them.");
            }
            if (!definition.notifyAt().isEmpty()
                    && policy.callers().limitsFrom() == null
                    && !definition.hasWindowToNotice()) {
                warnings.add(
                        subject
                                + " has notify-at, which needs a calendar or a fixed window, and it has neither. Set algorithm=calendar, or add a monthly rate.");
            }
            CostSource source = definition.settleFrom();
            if (source != null
                    && source.kind() == CostSource.Kind.RESULT
                    && !policy.paths().isEmpty()
                    && !isAnnotated) {
                warnings.add(
                        subject
                                + " settles from a method's result, and no @RateLimited names it, so every call keeps its estimate. Settle from an attribute or a response header.");
            }
        }
        return warnings;
    }

    static List<String> onPathsOutOfReach(List<PolicySettings> policies, Settings.Fixed fixed) {
        List<String> warnings = new ArrayList<>();
        for (PolicySettings policy : policies) {
            for (PathPattern path : policy.paths()) {
                String subject = "the path " + Text.quote(path.text()) + " of policy "
                        + Text.quote(policy.definition().name());
                if (path.segments().contains("j_security_check")) {
                    warnings.add(subject + " is handled by the container before any filter, so it is not limited.");
                } else if (policy.stage() != Stage.EARLY && fixed.isWithinAdmin(path)) {
                    warnings.add(subject + " is the operator's page, which only a policy with stage=early can limit.");
                }
            }
        }
        return warnings;
    }

    private static boolean isChosenByClient(KeyExpression key) {
        return key.terms().anyMatch(term -> term.source().isChosenByClient());
    }

    private static boolean standsBehind(PolicySettings other, PolicySettings policy) {
        return other.definition().mode() == Policy.Mode.ENFORCE
                && !isChosenByClient(other.definition().key())
                && policy.paths().stream()
                        .allMatch(path -> other.paths().stream().anyMatch(wider -> wider.covers(path)));
    }
}
