package dev.weir.config.internal;

import dev.weir.internal.policy.Allowance;
import dev.weir.internal.policy.PlanNames;
import dev.weir.internal.policy.PolicyDefinition;
import dev.weir.internal.support.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The roles that {@code plan=role} asks for. */
final class PlanRoles {
    private PlanRoles() {}

    /**
     * The most generous plan comes first, since settings have no order, and a paying customer often keeps the role of the
     * free plan. A container cannot list a user's roles, so each plan is tried in its usual spellings.
     */
    static List<String> of(PolicyDefinition policy, List<String> plans) {
        return plans.stream()
                .sorted(Comparator.<String>comparingDouble(plan -> permitsEachSecond(policy, PlanNames.id(plan)))
                        .thenComparingLong(plan -> slots(policy, PlanNames.id(plan)))
                        .reversed()
                        .thenComparing(Comparator.naturalOrder()))
                .flatMap(plan -> Stream.of(plan, plan.replaceAll("[._]", "-"), plan.replaceAll("[.-]", "_")))
                .flatMap(plan -> Stream.of(plan, Text.lower(plan), plan.toUpperCase(Locale.ROOT)))
                .distinct()
                .toList();
    }

    private static double permitsEachSecond(PolicyDefinition policy, String plan) {
        return Stream.of(policy.compile(policy.plans().getOrDefault(plan, policy.rates())))
                .mapToDouble(rate -> 1e6 * (double) rate.permits / (double) rate.periodMicros)
                .min()
                .orElse(Double.MAX_VALUE);
    }

    private static long slots(PolicyDefinition policy, String plan) {
        int slots = policy.concurrency()
                .byPlan()
                .getOrDefault(plan, policy.concurrency().slots());
        return slots == Allowance.ANY_NUMBER ? Long.MAX_VALUE : slots;
    }
}
