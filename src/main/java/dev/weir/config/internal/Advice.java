package dev.weir.config.internal;

import dev.weir.Policy;
import dev.weir.internal.key.KeyExpression;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import java.util.ArrayList;
import java.util.List;

/** Warnings about settings that may be meant, and may as well do less than their author thinks. */
final class Advice {
    private Advice() {}

    static List<String> on(List<PolicySettings> policies) {
        List<String> warnings = new ArrayList<>();
        for (PolicySettings policy : policies) {
            PolicyDefinition definition = policy.definition();
            String subject = "policy " + Text.quote(definition.name());
            if (definition.urls().isEmpty()
                    && canBeMadeUp(definition.key())
                    && policies.stream().noneMatch(other -> standsBehind(other, policy))) {
                warnings.add(
                        subject + " counts by " + definition.key() + ", so a client gets a fresh budget with each value"
                                + " that it makes up. Unless the value is verified first, add a policy with key=ip beside it.");
            }
            if (policy.paths().isEmpty() && policy.stage() != Stage.FILTER) {
                warnings.add(
                        subject
                                + " has a stage and no paths. A stage says where paths apply; an annotation applies at its method.");
            }
            KeyExpression plan = policy.callers().plan();
            if (plan != null && plan.terms().anyMatch(term -> term.source().isChosenByClient())) {
                warnings.add(subject + " takes its plan from " + plan
                        + ", which a client can choose. Unless a gateway sets it, use a claim or an attribute.");
            }
            if (policy.callers().exempt().terms().anyMatch(term -> term.source().isChosenByClient())) {
                warnings.add(subject
                        + " exempts callers by a value that the client chooses. Unless it is a secret or a gateway"
                        + " sets it, use a claim or an attribute.");
            }
        }
        return warnings;
    }

    /** A made-up name gets a login's guesser nowhere. */
    private static boolean canBeMadeUp(KeyExpression key) {
        return key.terms().anyMatch(term -> term.source().isChosenByClient() && !term.namesAccount());
    }

    private static boolean standsBehind(PolicySettings other, PolicySettings policy) {
        return other.definition().mode() == Policy.Mode.ENFORCE
                && other.definition().urls().isEmpty()
                && other.definition()
                        .key()
                        .terms()
                        .noneMatch(term -> term.source().isChosenByClient())
                && policy.paths().stream()
                        .allMatch(path -> other.paths().stream().anyMatch(wider -> wider.covers(path)));
    }
}
