package dev.weir.admin.internal;

import dev.weir.internal.account.PolicyCaller;
import dev.weir.internal.key.CallerId;
import dev.weir.internal.policy.PolicyMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The decisions of some time, by policy and outcome, and the callers most refused in it. Not thread-safe. */
final class Tally {
    private static final int MOST_CALLERS_POSTED = 50;

    final TopRefused refused = new TopRefused();

    private final Map<String, Map<PolicyMetrics.Outcome, Long>> byPolicy = new HashMap<>();

    void add(String policyId, PolicyMetrics.Outcome outcome, long decisions) {
        if (decisions > 0) {
            byPolicy.computeIfAbsent(policyId, unused -> new EnumMap<>(PolicyMetrics.Outcome.class))
                    .merge(outcome, decisions, Long::sum);
        }
    }

    Tally add(Tally other) {
        other.byPolicy.forEach((id, counts) -> counts.forEach((outcome, count) -> add(id, outcome, count)));
        other.refused.rows().forEach(row -> refused.add(row.who(), row.refusals()));
        return this;
    }

    boolean isEmpty() {
        return byPolicy.isEmpty() && refused.rows().findAny().isEmpty();
    }

    /** For one policy, or with "" for all. */
    long count(String policyId, PolicyMetrics.Outcome outcome) {
        return (policyId.isEmpty() ? byPolicy.values().stream() : Stream.ofNullable(byPolicy.get(policyId)))
                .mapToLong(counts -> counts.getOrDefault(outcome, 0L))
                .sum();
    }

    /** Threes of a policy, an outcome or a caller, and a count. */
    List<Object> fields() {
        List<Object> fields = new ArrayList<>();
        byPolicy.forEach((id, counts) ->
                counts.forEach((outcome, count) -> Collections.addAll(fields, id, outcome.label(), count)));
        refused.rows()
                .limit(MOST_CALLERS_POSTED)
                .forEach(row -> Collections.addAll(
                        fields, row.who().policyId(), row.who().caller(), row.refusals()));
        return fields;
    }

    void addFields(List<String> fields) {
        for (int i = 0; i + 2 < fields.size(); i += 3) {
            String policyId = fields.get(i);
            String what = fields.get(i + 1);
            long count = Long.parseLong(fields.get(i + 2));
            Stream.of(PolicyMetrics.Outcome.values())
                    .filter(outcome -> outcome.label().equals(what))
                    .findFirst()
                    .ifPresentOrElse(
                            outcome -> add(policyId, outcome, count),
                            () -> refused.add(new PolicyCaller(policyId, CallerId.parse(what)), count));
        }
    }
}
